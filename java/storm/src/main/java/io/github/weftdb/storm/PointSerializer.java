package io.github.weftdb.storm;

import com.esotericsoftware.kryo.Kryo;
import com.esotericsoftware.kryo.Serializer;
import com.esotericsoftware.kryo.io.Input;
import com.esotericsoftware.kryo.io.Output;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.PointCodec;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import org.apache.storm.Config;

/** Points between workers. Each of Weft's components registers it for its topology. */
public final class PointSerializer extends Serializer<Point> {
  /** Returns a component's configuration that registers it. */
  static Config registration() {
    var config = new Config();
    config.registerSerialization(Point.class, PointSerializer.class);
    return config;
  }

  @Override
  public void write(Kryo kryo, Output out, Point point) {
    try {
      PointCodec.write(point, new DataOutputStream(out));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public Point read(Kryo kryo, Input in, Class<? extends Point> type) {
    try {
      return PointCodec.read(new DataInputStream(in));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
