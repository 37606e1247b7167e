package io.github.weftdb.testing;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;

import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/**
 * An app of the deployment that e2e/java_test.go has started, with a token of its own. It calls
 * Weft without the client, so that a fault there cannot hide itself.
 */
public final class App {
  static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  private final String name;
  private final String token;
  private final Path tokenFile;

  private App(String name) throws Exception {
    this.name = name;
    token = weft("token", "create", "--app", name, "--scope", "read,write,delete,admin");
    tokenFile = Files.createTempFile("weft", ".token");
    tokenFile.toFile().deleteOnExit();
    Files.writeString(tokenFile, token + "\n");
  }

  /** Returns the app that has every-type.txt, and the real series if they are at hand. */
  public static App source() throws Exception {
    return new App("source");
  }

  public static App named(String name) throws Exception {
    return new App(name);
  }

  public static App empty() throws Exception {
    return new App("a" + UUID.randomUUID());
  }

  public static App with(String lines) throws Exception {
    App app = empty();
    app.write(lines);
    return app;
  }

  /** Returns lines of a series with the values 0, 1, … at those times. */
  public static String counting(String series, int points) {
    var lines = new StringBuilder("0// " + series + " 0\n");
    for (int i = 1; i < points; i++) {
      lines.append('=').append(i).append("// ").append(i).append('\n');
    }
    return lines.toString();
  }

  public static String url() {
    return property("weft.url");
  }

  private static String property(String name) {
    String value = System.getProperty(name);
    assertNotNull(value, "these tests need a server, which make java starts");
    return value;
  }

  private static String weft(String... arguments) throws Exception {
    var command = new ArrayList<>(List.of(property("weft.binary"), "--dir", property("weft.dir")));
    command.addAll(List.of(arguments));
    Process process = new ProcessBuilder(command).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
    assertEquals(0, process.waitFor(), errors);
    return output.strip();
  }

  public String token() {
    return token;
  }

  /** Returns the settings that reach the app, and some more: a name, its value, and so on. */
  public Map<String, String> settings(String... more) {
    var settings = new HashMap<>(Map.of("url", url(), "token-file", tokenFile.toString()));
    for (int i = 0; i < more.length; i += 2) {
      settings.put(more[i], more[i + 1]);
    }
    return settings;
  }

  /** Returns the answer to a POST, which must succeed. */
  public String post(String endpoint, String body) throws IOException, InterruptedException {
    var request =
        HttpRequest.newBuilder(URI.create(url() + "/api/v0/" + endpoint))
            .header("X-Warp10-Token", token)
            .header("X-Weft-Token-Variable", "token")
            .POST(HttpRequest.BodyPublishers.ofString(body));
    var response = HTTP.send(request.build(), HttpResponse.BodyHandlers.ofString());
    assertEquals(2, response.statusCode() / 100, response.body());
    return response.body();
  }

  public void write(String lines) throws IOException, InterruptedException {
    post("update", lines);
  }

  /** Flushes every head and trims the log, for all apps. */
  public void compact() throws IOException, InterruptedException {
    post("compact", "");
  }

  public void revoke() throws IOException, InterruptedException {
    post("tokens/revoke", "{\"token\":\"" + token + "\"}");
  }

  /** Returns all that it stores, bit for bit: the series in order, each newest point first. */
  public String export() throws IOException, InterruptedException {
    String all = URLEncoder.encode("~(?s).*{}", UTF_8);
    String range = "&start=" + Long.MIN_VALUE + "&end=" + Long.MAX_VALUE;
    String text = post("fetch?format=exact&showattr&selector=" + all + range, "");
    // No name has a space, a brace or a comma, since those are escaped.
    String[] series = text.replaceAll("\\.app=" + name + ",?", "").split("(?m)^(?!=)");
    Arrays.sort(series, (a, b) -> nameOf(a).compareTo(nameOf(b)));
    return String.join("", series);
  }

  private static String nameOf(String lines) {
    return lines.split(" ", 3)[1];
  }

  /** Checks that it stores what another app does, which must be something. */
  public void assertCopyOf(App original) throws IOException, InterruptedException {
    List<String> expected = original.export().lines().toList();
    List<String> actual = export().lines().toList();
    assertFalse(expected.isEmpty());
    for (int i = 0; i < Math.min(expected.size(), actual.size()); i++) {
      assertEquals(expected.get(i), actual.get(i), "line " + (i + 1));
    }
    assertEquals(expected.size(), actual.size(), "points");
    System.out.println("The exports are equal, with " + actual.size() + " points.");
  }
}
