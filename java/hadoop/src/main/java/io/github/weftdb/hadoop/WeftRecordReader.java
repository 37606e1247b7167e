package io.github.weftdb.hadoop;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.PointReader;
import io.github.weftdb.client.Series;
import java.io.IOException;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/** The records of one split. */
final class WeftRecordReader extends RecordReader<Text, PointWritable> {
  private final Text key = new Text();
  private final PointWritable value = new PointWritable();
  // The name of the last point's series. The key is set from it each time, as a mapper may change
  // it.
  private final Text name = new Text();
  private Series series;
  private PointReader points;
  private boolean ended;

  @Override
  public void initialize(InputSplit split, TaskAttemptContext task) throws IOException {
    points = Side.INPUT.client(task).read(((WeftInputSplit) split).split());
  }

  @Override
  public boolean nextKeyValue() throws IOException {
    Point point = points.next();
    if (point == null) {
      ended = true;
      return false;
    }
    if (point.series() != series) {
      series = point.series();
      name.set(series.toString());
    }
    key.set(name);
    value.set(point);
    return true;
  }

  @Override
  public Text getCurrentKey() {
    return key;
  }

  @Override
  public PointWritable getCurrentValue() {
    return value;
  }

  @Override
  public float getProgress() {
    return ended ? 1 : 0;
  }

  @Override
  public void close() throws IOException {
    if (points != null) {
      points.close();
    }
  }
}
