package io.github.weftdb.flink;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.PointWriter;
import java.io.IOException;
import java.util.function.Function;
import org.apache.flink.api.common.operators.ProcessingTimeService;
import org.apache.flink.api.connector.sink2.SinkWriter;

/** Flushes at each checkpoint, at the end, and a second after a point that waits. */
final class WeftSinkWriter<T> implements SinkWriter<T> {
  private static final long LINGER_MILLIS = 1000;

  private final PointWriter writer;
  private final Function<T, Point> convert;
  // Its callbacks run on the task's own thread.
  private final ProcessingTimeService timers;
  private boolean timerIsSet;

  WeftSinkWriter(PointWriter writer, Function<T, Point> convert, ProcessingTimeService timers) {
    this.writer = writer;
    this.convert = convert;
    this.timers = timers;
  }

  @Override
  public void write(T record, Context context) throws IOException {
    Point point = convert.apply(record);
    if (point == null) {
      return;
    }
    writer.write(point);
    if (!timerIsSet) {
      timerIsSet = true;
      timers.registerTimer(timers.getCurrentProcessingTime() + LINGER_MILLIS, this::onTimer);
    }
  }

  private void onTimer(long time) throws IOException {
    timerIsSet = false;
    writer.flush();
  }

  @Override
  public void flush(boolean endOfInput) throws IOException {
    writer.flush();
  }

  // What is unflushed after a failure comes again from the last checkpoint.
  @Override
  public void close() {}
}
