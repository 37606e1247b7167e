package io.github.weftdb.client;

import java.io.IOException;
import java.util.List;

/** WarpScript that an Egress runs on some points. It is safe for concurrent use. */
public final class Script {
  private final Transport transport;
  private final String macro;

  Script(Transport transport, String macro) {
    this.transport = transport;
    this.macro = macro;
  }

  /**
   * Runs it with the points' series on the stack, as one list, and returns the points of the series
   * that it leaves. After a failure it may be run again.
   */
  public List<Point> run(Iterable<Point> points) throws IOException {
    var lines = new Lines();
    points.forEach(lines::add);
    Request request =
        new Request("apply").with("format", "arrow").with("macro", macro).withBody(lines.bytes());
    return transport.send(
        request,
        reply -> {
          try (var reader = new PointReader(reply.getInputStream())) {
            return reader.next(Integer.MAX_VALUE);
          }
        });
  }
}
