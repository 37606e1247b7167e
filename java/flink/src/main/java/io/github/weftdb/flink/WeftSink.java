package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.Settings;
import java.io.IOException;
import org.apache.flink.api.connector.sink2.Sink;
import org.apache.flink.api.connector.sink2.SinkWriter;
import org.apache.flink.api.connector.sink2.WriterInitContext;

/** Writes points. A checkpoint completes only once those before it are durable. */
public final class WeftSink<T> implements Sink<T> {
  private static final long serialVersionUID = 1L;

  private final Settings settings;
  private final Conversion<T, Point> convert;

  public static WeftSink<Point> of(Settings settings) {
    return new WeftSink<>(settings, point -> point);
  }

  /** A record that is converted to null is no point. */
  WeftSink(Settings settings, Conversion<T, Point> convert) {
    this.settings = settings;
    this.convert = convert;
  }

  @Override
  public SinkWriter<T> createWriter(WriterInitContext context) throws IOException {
    return new WeftSinkWriter<>(
        new Client(settings).writer(), convert, context.getProcessingTimeService());
  }
}
