package io.github.weftdb.hadoop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.weftdb.client.Settings;
import io.github.weftdb.client.WeftException;
import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Example;
import io.github.weftdb.testing.Fault;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class HadoopTest {
  @TempDir private Path directory;

  /** Returns a configuration for the local runner, which keeps its files in a directory. */
  static Configuration local(Path directory) {
    var configuration = new Configuration();
    configuration.set("hadoop.tmp.dir", directory.toString());
    configuration.set("mapreduce.jobtracker.staging.root.dir", directory + "/staging");
    configuration.setInt("mapreduce.client.completion.pollinterval", 20);
    configuration.setInt("mapreduce.task.io.sort.mb", 8);
    return configuration;
  }

  /** Returns a job that shuffles points by series. */
  private Job job(Map<String, String> input, Map<String, String> output) throws IOException {
    Job job = Job.getInstance(local(directory));
    Side.INPUT.set(job.getConfiguration(), new Settings(input));
    Side.OUTPUT.set(job.getConfiguration(), new Settings(output));
    job.setInputFormatClass(WeftInputFormat.class);
    job.setOutputFormatClass(WeftOutputFormat.class);
    job.setOutputKeyClass(Text.class);
    job.setOutputValueClass(PointWritable.class);
    return job;
  }

  @Test
  void copiesAnAppWithTokensAmongTheCredentials() throws Exception {
    App source = App.source();
    App copy = App.empty();
    Job job =
        job(Map.of("url", App.url(), "selector", "~.*{}", "parts", "4"), Map.of("url", App.url()));
    Side.INPUT.setToken(job, source.token());
    Side.OUTPUT.setToken(job, copy.token());
    assertTrue(job.waitForCompletion(false));
    copy.assertCopyOf(source);

    var dump = new StringWriter();
    job.getConfiguration().writeXml(dump);
    assertFalse(dump.toString().contains(source.token()) || dump.toString().contains(copy.token()));
  }

  @Test
  void theManualsExampleWorks() throws Exception {
    var example = new Example("Hadoop");
    Job job = Job.getInstance(local(directory));
    example.run(directory, Job.class, "job", job, "io.github.weftdb.hadoop");
    example.writeTemperatures();
    assertTrue(job.waitForCompletion(false));
    example.to.assertCopyOf(example.from);
  }

  @Test
  void splitsReportTheirHosts() throws Exception {
    App app = App.with(App.counting("n{i=a}", 3000) + App.counting("n{i=b}", 3000));
    Job job = job(app.settings("selector", "n{}", "points", "4000"), app.settings());
    List<InputSplit> splits = new WeftInputFormat().getSplits(job);
    List<String> lines = app.post("splits?selector=n%7B%7D&points=4000", "").lines().toList();
    assertEquals(2, splits.size());
    for (int i = 0; i < splits.size(); i++) {
      String[] fields = lines.get(i).split(" ");
      assertEquals(List.of(fields[0]), List.of(splits.get(i).getLocations()));
      assertEquals("a split of region " + fields[1] + " on " + fields[0], splits.get(i).toString());
    }
  }

  @Test
  void runsScriptsOnASplitOnPointsAndOnBatches() throws Exception {
    App app = App.with("1// n{i=a} 1\n=2// 2\n1// n{i=b} 5");
    App result = App.empty();
    String onSplit = "[ SWAP 10 mapper.mul 0 0 0 ] MAP '${user.name}' RENAME";
    Job job = job(app.settings("selector", "n{}", "macro", onSplit), result.settings());
    String addCount = "0 GET DUP SIZE 'n' STORE [ SWAP $n mapper.add 0 0 0 ] MAP";
    Side.SCRIPT.set(job.getConfiguration(), new Settings(app.settings("macro", addCount)));
    job.setMapperClass(ScriptMapper.class);
    job.setReducerClass(ScriptReducer.class);
    assertTrue(job.waitForCompletion(false));
    assertEquals(
        """
        2// %24%7Buser.name%7D{i=a}{} 23
        =1// 13
        1// %24%7Buser.name%7D{i=b}{} 52
        """,
        result.export());
  }

  @ParameterizedTest
  @EnumSource
  void failsOn(Fault fault) throws Exception {
    App copy = App.empty();
    fault.check(
        settings -> {
          Job job = job(settings, copy.settings());
          InputSplit split = new WeftInputFormat().getSplits(job).get(0);
          var task = new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
          assertFalse(job.waitForCompletion(false));
          // The local runner only logs why, so the split is read once more.
          return assertThrows(WeftException.class, () -> readToEnd(split, task));
        });
  }

  private static void readToEnd(InputSplit split, TaskAttemptContext task) throws Exception {
    try (var records = new WeftInputFormat().createRecordReader(split, task)) {
      records.initialize(split, task);
      while (records.nextKeyValue()) {
        assertEquals("n{}", records.getCurrentKey().toString());
      }
    }
  }
}
