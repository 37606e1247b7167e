package io.github.weftdb.client;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;

/**
 * The points of one reply. It reports the end only once Weft has marked it, and otherwise throws.
 * It is for one thread.
 */
public final class PointReader implements Closeable {
  private final InputStream in;
  private final ArrowStream stream;
  private PointBatch batch;
  // The rows of the batch, or -1 at the end, and the next of them.
  private int rows;
  private int row;

  PointReader(InputStream reply) throws IOException {
    in = new Spool(reply, Spool.PATIENCE);
    try {
      stream = new ArrowStream(in);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  /** Returns the next point, or null at the end. It must not be called again once it has thrown. */
  public Point next() throws IOException {
    while (row == rows) {
      rows = stream.nextBatch();
      row = 0;
      batch = rows > 0 ? new PointBatch(stream) : null;
    }
    return rows < 0 ? null : batch.point(row++);
  }

  /** Returns that many points, or fewer at the end. */
  public List<Point> next(int most) throws IOException {
    var points = new ArrayList<Point>();
    while (points.size() < most) {
      Point point = next();
      if (point == null) {
        break;
      }
      points.add(point);
    }
    return points;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
