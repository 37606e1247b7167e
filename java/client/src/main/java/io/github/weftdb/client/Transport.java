package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.OutputStream;
import java.net.HttpURLConnection;
import java.net.URI;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import javax.net.ssl.HttpsURLConnection;
import javax.net.ssl.SSLSocketFactory;

/**
 * Sends requests, and sends them again while their failure may pass, each time to the next address.
 * It is safe for concurrent use.
 *
 * <p>It uses HttpURLConnection because java.net.http has no timeout for a body that stalls.
 */
final class Transport {
  private static final long FIRST_PAUSE_MILLIS = 50;
  private static final long LONGEST_PAUSE_MILLIS = 5000;
  private static final int MESSAGE_BYTES = 4096;

  /** Takes a reply whose status is 200. If it throws, the request may be sent again. */
  interface Handler<T> {
    T handle(HttpURLConnection reply) throws IOException;
  }

  private final List<String> urls = new ArrayList<>();
  private final Token token;
  private final SSLSocketFactory sockets;
  private final int timeoutMillis;
  private final Duration retryFor;
  // The index of the address in use. It begins anywhere, so that tasks spread over the servers.
  private final AtomicInteger turn = new AtomicInteger(ThreadLocalRandom.current().nextInt());

  Transport(Settings settings, Token token) throws IOException {
    for (String given : settings.required("url").split(",")) {
      String url = given.strip().replaceAll("/+$", "");
      if (!url.matches("https?://[^/?#@\\s]+(/[^?#\\s]*)?")) {
        throw new IllegalArgumentException(
            "the setting url wants addresses such as http://host:8080, separated by commas");
      }
      urls.add(url);
    }
    this.token = token;
    String authorities = settings.get("ca-file");
    sockets = authorities == null ? null : Authorities.trusting(authorities);
    Duration timeout = settings.duration("timeout", Duration.ofMinutes(5));
    timeoutMillis = (int) Math.min(timeout.toMillis(), Integer.MAX_VALUE);
    retryFor = settings.duration("retry-for", Duration.ofMinutes(2));
  }

  <T> T send(Request request, Handler<T> handler) throws IOException {
    long giveUp = 0;
    long pause = FIRST_PAUSE_MILLIS;
    for (int attempt = 0; ; attempt++) {
      String secret = request.needsToken() ? readToken() : null;
      String url = urls.get(Math.floorMod(turn.get(), urls.size()));
      var connection =
          (HttpURLConnection) URI.create(url + request.path()).toURL().openConnection();
      WeftException failure;
      try {
        exchange(connection, request, secret);
        return handler.handle(connection);
      } catch (WeftException e) {
        failure = e;
      } catch (IOException e) {
        String message = "no whole answer to /" + request.endpoint + " from " + url + ": " + e;
        if (e.getCause() instanceof CertificateException) {
          throw new IOException(message, e);
        }
        failure = new WeftException(0, message, e);
      }
      long asked = failure.status() == 0 ? 0 : connection.getHeaderFieldInt("Retry-After", 0);
      connection.disconnect();
      if (attempt == 0) {
        giveUp = System.nanoTime() + retryFor.toNanos();
      }
      long leftMillis = (giveUp - System.nanoTime()) / 1_000_000;
      if (!failure.mayPass() || leftMillis <= 0) {
        throw failure;
      }
      turn.incrementAndGet();
      long jitter = ThreadLocalRandom.current().nextLong(pause);
      sleep(Math.min(Math.max(pause, 1000 * asked) + jitter, leftMillis));
      pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS);
    }
  }

  private String readToken() throws IOException {
    String secret = token.read();
    if (secret == null || secret.isBlank()) {
      throw new IOException("there is no token: set token-file, token-env or WEFT_TOKEN");
    }
    // HttpURLConnection would refuse it too, with a message that quotes it.
    if (!secret.strip().matches("[!-~]+")) {
      throw new IOException("the token must be one word of ASCII");
    }
    return secret.strip();
  }

  /** Returns once the status has come and is 200. */
  private void exchange(HttpURLConnection connection, Request request, String secret)
      throws IOException {
    if (sockets != null && connection instanceof HttpsURLConnection) {
      ((HttpsURLConnection) connection).setSSLSocketFactory(sockets);
    }
    connection.setConnectTimeout(Math.min(timeoutMillis, 10_000));
    connection.setReadTimeout(timeoutMillis);
    connection.setInstanceFollowRedirects(false); // which would take the token along
    connection.setRequestProperty("Content-Type", request.contentType());
    if (secret != null) {
      connection.setRequestProperty("X-Warp10-Token", secret);
    }
    byte[] body = request.body();
    connection.setDoOutput(true);
    connection.setFixedLengthStreamingMode(body.length);
    try (OutputStream out = connection.getOutputStream()) {
      out.write(body);
    }
    int status = connection.getResponseCode();
    if (status == HttpURLConnection.HTTP_OK) {
      return;
    }
    String cause = "";
    try (InputStream in = connection.getErrorStream()) {
      if (in != null) {
        cause = new String(in.readNBytes(MESSAGE_BYTES), UTF_8).strip();
      }
    }
    if (secret != null) {
      cause = cause.replace(secret, "(the token)");
    }
    throw new WeftException(
        status, "Weft answered /" + request.endpoint + " with " + status + ": " + cause, null);
  }

  static void sleep(long millis) throws InterruptedIOException {
    try {
      Thread.sleep(millis);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new InterruptedIOException("interrupted between two requests to Weft");
    }
  }
}
