package io.github.weftdb.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.util.Base64;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TlsTest {
  private static final String PASSWORD = "for-tests-only";

  private static KeyStore newKey(Path file) throws Exception {
    Process keytool =
        new ProcessBuilder(
                System.getProperty("java.home") + "/bin/keytool",
                "-genkeypair",
                "-alias",
                "server",
                "-keyalg",
                "EC",
                "-dname",
                "CN=weft",
                "-ext",
                "san=ip:127.0.0.1",
                "-storepass",
                PASSWORD,
                "-keystore",
                file.toString())
            .start();
    assertEquals(0, keytool.waitFor());
    return KeyStore.getInstance(file.toFile(), PASSWORD.toCharArray());
  }

  @Test
  void trustsAServerOnlyByItsAuthority(@TempDir Path directory) throws Exception {
    KeyStore key = newKey(directory.resolve("key"));
    String certificate =
        Base64.getMimeEncoder().encodeToString(key.getCertificate("server").getEncoded());
    Path authority = directory.resolve("ca.pem");
    Files.writeString(
        authority, "-----BEGIN CERTIFICATE-----\n" + certificate + "\n-----END CERTIFICATE-----\n");

    var keys = KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
    keys.init(key, PASSWORD.toCharArray());
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(keys.getKeyManagers(), null, null);
    HttpsServer server = HttpsServer.create(new InetSocketAddress("127.0.0.1", 0), 0);
    server.setHttpsConfigurator(new HttpsConfigurator(tls));
    server.createContext(
        "/",
        exchange -> {
          try (exchange) {
            exchange.getRequestBody().readAllBytes();
            exchange.sendResponseHeaders(200, -1);
          }
        });
    server.start();
    try {
      var settings = Settings.of("url", "https://127.0.0.1:" + server.getAddress().getPort());
      var query = Query.of(Settings.of("selector", "n{}"));
      var trusting = new Client(settings.with("ca-file", authority.toString()), () -> "token");
      assertEquals(List.of(), trusting.splits(query));

      var failure =
          assertThrows(IOException.class, () -> new Client(settings, () -> "token").splits(query));
      assertTrue(failure.getMessage().contains("certification path"), failure.getMessage());
      assertFalse(failure instanceof WeftException, "it must not be tried again");
    } finally {
      server.stop(0);
    }
  }
}
