package io.github.weftdb.client;

import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The feed of the points that are written after a position. It never ends. */
final class Follower implements Feed {
  private static final System.Logger LOG = System.getLogger(Follower.class.getName());

  private final Transport transport;
  private final String selector;
  private final int part;
  private final int parts;
  private final Duration interval;

  // What the reply that is being read leads to, or the last one did. Null stands for the present.
  private String position;
  // Null between two replies.
  private PointReader reply;
  // When to ask again, by System.nanoTime.
  private long due = System.nanoTime();

  Follower(Transport transport, Query query, String position, int part, int parts) {
    for (String name : List.of("start", "end", "macro", "points", "ttl")) {
      if (query.settings().get(name) != null) {
        throw new IllegalArgumentException("the setting " + name + " is not for new points");
      }
    }
    this.transport = transport;
    this.selector = query.selector();
    this.position = position;
    this.part = part;
    this.parts = parts;
    this.interval = query.settings().duration("poll-interval", Duration.ofMillis(500));
  }

  @Override
  public Chunk next() throws IOException {
    if (reply == null) {
      Transport.sleep(Math.max(0, (due - System.nanoTime()) / 1_000_000));
      ask();
    }
    List<Point> points = reply.next(CHUNK_POINTS);
    if (points.size() == CHUNK_POINTS) {
      return new Chunk(points, null);
    }
    close();
    return new Chunk(points, position);
  }

  private void ask() throws IOException {
    Request request =
        new Request("follow")
            .with("selector", selector)
            .with("after", position)
            .with("part", part)
            .with("parts", parts)
            .with("format", "arrow");
    reply =
        transport.send(
            request,
            answer -> {
              var reader = new PointReader(answer.getInputStream());
              position = answer.getHeaderField("X-Weft-Position");
              if (position == null) {
                reader.close();
                throw WeftException.cutShort("it lacks the header X-Weft-Position", null);
              }
              boolean more = Boolean.parseBoolean(answer.getHeaderField("X-Weft-More"));
              due = System.nanoTime() + (more ? 0 : interval.toNanos());
              if (Boolean.parseBoolean(answer.getHeaderField("X-Weft-Repeats"))) {
                LOG.log(
                    System.Logger.Level.WARNING,
                    "Weft's log no longer reaches back to the position, so some points come again");
              }
              return reader;
            });
  }

  @Override
  public void close() throws IOException {
    if (reply != null) {
      reply.close();
      reply = null;
    }
  }
}
