package io.github.weftdb.flink;

import io.github.weftdb.client.Point;
import org.apache.flink.api.common.serialization.SerializerConfig;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.common.typeutils.TypeSerializer;

/** The type of points. Give it to {@code returns}, or Flink falls back on Kryo, which is slower. */
public final class PointType extends TypeInformation<Point> {
  private static final long serialVersionUID = 1L;

  @Override
  public boolean isBasicType() {
    return false;
  }

  @Override
  public boolean isTupleType() {
    return false;
  }

  @Override
  public int getArity() {
    return 1;
  }

  @Override
  public int getTotalFields() {
    return 1;
  }

  @Override
  public Class<Point> getTypeClass() {
    return Point.class;
  }

  @Override
  public boolean isKeyType() {
    return false;
  }

  @Override
  public TypeSerializer<Point> createSerializer(SerializerConfig config) {
    return new PointSerializer();
  }

  @Override
  public String toString() {
    return "Point";
  }

  @Override
  public boolean equals(Object other) {
    return canEqual(other);
  }

  @Override
  public int hashCode() {
    return toString().hashCode();
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof PointType;
  }
}
