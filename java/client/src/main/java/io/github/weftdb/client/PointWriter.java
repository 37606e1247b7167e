package io.github.weftdb.client;

import java.io.IOException;

/**
 * Writes points in batches, in order. A point is durable once a later {@link #flush} has returned.
 * Sending a batch again does no harm, since each point has its time. It is for one thread.
 */
public final class PointWriter {
  private static final int BATCH_BYTES = 1 << 20;

  private final Transport transport;
  private final Lines lines = new Lines();

  PointWriter(Transport transport) {
    this.transport = transport;
  }

  /** Adds a point, and flushes if that fills the batch. */
  public void write(Point point) throws IOException {
    lines.add(point);
    if (lines.length() >= BATCH_BYTES) {
      flush();
    }
  }

  /** Reports whether every point that was written is durable. */
  public boolean isFlushed() {
    return lines.length() == 0;
  }

  /** Makes the points durable. If it throws, they stay for the next flush. */
  public void flush() throws IOException {
    if (isFlushed()) {
      return;
    }
    Request request = new Request("update").withBody(lines.bytes());
    transport.send(
        request,
        reply -> {
          reply.getInputStream().close();
          return null;
        });
    lines.clear();
  }
}
