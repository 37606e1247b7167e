package io.github.weftdb.hadoop;

import io.github.weftdb.client.Query;
import io.github.weftdb.client.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputFormat;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.JobContext;
import org.apache.hadoop.mapreduce.RecordReader;
import org.apache.hadoop.mapreduce.TaskAttemptContext;

/**
 * Reads what {@link Side#INPUT} says: a record for each point, with {@code class{labels}} as key.
 */
public final class WeftInputFormat extends InputFormat<Text, PointWritable> {
  @Override
  public List<InputSplit> getSplits(JobContext job) throws IOException {
    var splits = new ArrayList<InputSplit>();
    for (Split split : Side.INPUT.client(job).splits(Query.of(Side.INPUT.settings(job)))) {
      splits.add(new WeftInputSplit(split));
    }
    return splits;
  }

  @Override
  public RecordReader<Text, PointWritable> createRecordReader(
      InputSplit split, TaskAttemptContext task) {
    return new WeftRecordReader();
  }
}
