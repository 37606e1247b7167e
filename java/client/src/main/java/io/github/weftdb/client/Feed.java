package io.github.weftdb.client;

import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Points, a bounded number at a time, for the engines that poll. It is for one thread. */
public interface Feed extends Closeable {
  /** The most points in a chunk. */
  int CHUNK_POINTS = 8192;

  /** Returns the next points, which may be none, or null at the end. It may wait. */
  Chunk next() throws IOException;

  /** Some points of a feed. */
  final class Chunk {
    private final List<Point> points;
    private final String position;

    public Chunk(List<Point> points, String position) {
      this.points = points;
      this.position = position;
    }

    public List<Point> points() {
      return points;
    }

    /** Returns where to resume once this chunk and all before it are dealt with, or null. */
    public String position() {
      return position;
    }
  }
}
