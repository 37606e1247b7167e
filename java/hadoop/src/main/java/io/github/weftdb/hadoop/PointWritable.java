package io.github.weftdb.hadoop;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.PointCodec;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;

/** Holds a point. Hadoop uses the holder again, but the point is immutable and may be kept. */
public final class PointWritable implements Writable {
  private Point point;

  public PointWritable() {}

  public PointWritable(Point point) {
    this.point = point;
  }

  public Point get() {
    return point;
  }

  public void set(Point point) {
    this.point = point;
  }

  @Override
  public void write(DataOutput out) throws IOException {
    PointCodec.write(point, out);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    point = PointCodec.read(in);
  }

  @Override
  public String toString() {
    return String.valueOf(point);
  }
}
