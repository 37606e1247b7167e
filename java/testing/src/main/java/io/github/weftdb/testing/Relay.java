package io.github.weftdb.testing;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** A proxy on loopback before the deployment, which lets a test meddle with one endpoint. */
public final class Relay implements AutoCloseable {
  /** What a client is sent. */
  public record Reply(int status, byte[] body) {}

  /** Passes a request on to Weft. */
  public interface Onward {
    Reply send() throws Exception;
  }

  /** Answers a request to the endpoint. */
  public interface Meddler {
    Reply answer(Onward onward) throws Exception;
  }

  private final HttpServer server;
  private final ExecutorService threads = Executors.newCachedThreadPool();

  public Relay(String endpoint, Meddler meddler) throws IOException {
    server = HttpServer.create(new InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0), 0);
    server.setExecutor(threads);
    server.createContext("/", exchange -> serve(exchange, Onward::send));
    server.createContext("/api/v0/" + endpoint, exchange -> serve(exchange, meddler));
    server.start();
  }

  public String url() {
    return "http://127.0.0.1:" + server.getAddress().getPort();
  }

  private static void serve(HttpExchange exchange, Meddler meddler) throws IOException {
    try (exchange) {
      byte[] body = exchange.getRequestBody().readAllBytes();
      Reply reply = meddler.answer(() -> forward(exchange, body));
      exchange.sendResponseHeaders(reply.status(), 0);
      exchange.getResponseBody().write(reply.body());
    } catch (Exception e) {
      throw new IOException(e);
    }
  }

  private static Reply forward(HttpExchange exchange, byte[] body) throws Exception {
    var request = HttpRequest.newBuilder(URI.create(App.url() + exchange.getRequestURI()));
    for (String name : List.of("X-Warp10-Token", "Content-Type")) {
      exchange
          .getRequestHeaders()
          .getOrDefault(name, List.of())
          .forEach(v -> request.header(name, v));
    }
    request.POST(HttpRequest.BodyPublishers.ofByteArray(body));
    var response = App.HTTP.send(request.build(), HttpResponse.BodyHandlers.ofByteArray());
    for (String name : List.of("X-Weft-Position", "X-Weft-More")) {
      response
          .headers()
          .firstValue(name)
          .ifPresent(v -> exchange.getResponseHeaders().set(name, v));
    }
    return new Reply(response.statusCode(), response.body());
  }

  @Override
  public void close() {
    server.stop(0);
    threads.shutdownNow();
  }
}
