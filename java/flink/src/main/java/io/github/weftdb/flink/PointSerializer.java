package io.github.weftdb.flink;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.PointCodec;
import java.io.IOException;
import org.apache.flink.api.common.typeutils.SimpleTypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.TypeSerializerSnapshot;
import org.apache.flink.api.common.typeutils.base.TypeSerializerSingleton;
import org.apache.flink.core.memory.DataInputView;
import org.apache.flink.core.memory.DataOutputView;

/** Points between tasks and in state. */
public final class PointSerializer extends TypeSerializerSingleton<Point> {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean isImmutableType() {
    return true;
  }

  @Override
  public Point createInstance() {
    return null;
  }

  @Override
  public Point copy(Point point) {
    return point;
  }

  @Override
  public Point copy(Point point, Point reuse) {
    return point;
  }

  @Override
  public void copy(DataInputView in, DataOutputView out) throws IOException {
    serialize(deserialize(in), out);
  }

  @Override
  public int getLength() {
    return -1;
  }

  @Override
  public void serialize(Point point, DataOutputView out) throws IOException {
    PointCodec.write(point, out);
  }

  @Override
  public Point deserialize(DataInputView in) throws IOException {
    return PointCodec.read(in);
  }

  @Override
  public Point deserialize(Point reuse, DataInputView in) throws IOException {
    return deserialize(in);
  }

  @Override
  public TypeSerializerSnapshot<Point> snapshotConfiguration() {
    return new Snapshot();
  }

  /** What a savepoint records of the serializer. */
  public static final class Snapshot extends SimpleTypeSerializerSnapshot<Point> {
    public Snapshot() {
      super(PointSerializer::new);
    }
  }
}
