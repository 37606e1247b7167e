package io.github.weftdb.pig;

import io.github.weftdb.client.Settings;
import io.github.weftdb.hadoop.PointWritable;
import io.github.weftdb.hadoop.Side;
import io.github.weftdb.hadoop.WeftInputFormat;
import java.io.IOException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.pig.Expression;
import org.apache.pig.LoadFunc;
import org.apache.pig.LoadMetadata;
import org.apache.pig.ResourceSchema;
import org.apache.pig.ResourceStatistics;
import org.apache.pig.backend.hadoop.executionengine.mapReduceLayer.PigSplit;
import org.apache.pig.data.Tuple;

/** {@code LOAD 'selector' USING WeftLoader('url=…', …)} gives a tuple for each point. */
public final class WeftLoader extends LoadFunc implements LoadMetadata {
  private final Settings settings;
  private RecordReader<?, ?> records;

  public WeftLoader(String... arguments) {
    settings = Arguments.settings(arguments);
  }

  @Override
  public String relativeToAbsolutePath(String selector, Path directory) {
    return selector;
  }

  @Override
  public void setLocation(String selector, Job job) {
    Side.INPUT.set(job.getConfiguration(), settings.with("selector", selector));
  }

  @Override
  public InputFormat<?, ?> getInputFormat() {
    return new WeftInputFormat();
  }

  @Override
  @SuppressWarnings("rawtypes") // as Pig declares it
  public void prepareToRead(RecordReader reader, PigSplit split) {
    records = reader;
  }

  @Override
  public Tuple getNext() throws IOException {
    try {
      if (!records.nextKeyValue()) {
        return null;
      }
      return Tuples.of(((PointWritable) records.getCurrentValue()).get());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IOException(e);
    }
  }

  @Override
  public ResourceSchema getSchema(String selector, Job job) throws IOException {
    return new ResourceSchema(Tuples.schema());
  }

  @Override
  public ResourceStatistics getStatistics(String selector, Job job) {
    return null;
  }

  @Override
  public String[] getPartitionKeys(String selector, Job job) {
    return null;
  }

  @Override
  public void setPartitionFilter(Expression filter) {}
}
