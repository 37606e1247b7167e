package io.github.weftdb.hadoop;

import io.github.weftdb.client.PointWriter;
import java.io.IOException;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.OutputCommitter;
import org.apache.hadoop.mapreduce.OutputFormat;
import org.apache.hadoop.mapreduce.RecordWriter;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;

/**
 * Writes points to where {@link Side#OUTPUT} says, and ignores the keys. A task succeeds only once
 * its points are durable. One that fails may leave some, which its next attempt overwrites.
 */
public final class WeftOutputFormat<K> extends OutputFormat<K, PointWritable> {
  @Override
  public void checkOutputSpecs(JobContext job) throws IOException {
    Side.OUTPUT.client(job); // which checks the settings
  }

  @Override
  public RecordWriter<K, PointWritable> getRecordWriter(TaskAttemptContext task)
      throws IOException {
    PointWriter writer = Side.OUTPUT.client(task).writer();
    return new RecordWriter<>() {
      @Override
      public void write(K key, PointWritable point) throws IOException {
        writer.write(point.get());
      }

      @Override
      public void close(TaskAttemptContext ending) throws IOException {
        writer.flush();
      }
    };
  }

  @Override
  public OutputCommitter getOutputCommitter(TaskAttemptContext task) {
    return new NullOutputFormat<>().getOutputCommitter(task);
  }
}
