package io.github.weftdb.hadoop;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.sun.management.OperatingSystemMXBean;
import io.github.weftdb.client.Settings;
import io.github.weftdb.testing.App;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.HttpURLConnection;
import java.net.URI;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.hadoop.io.NullWritable;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.InputSplit;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.Mapper;
import org.apache.hadoop.mapreduce.TaskAttemptID;
import org.apache.hadoop.mapreduce.lib.output.NullOutputFormat;
import org.apache.hadoop.mapreduce.task.TaskAttemptContextImpl;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/**
 * Reads what BenchmarkJava has stored, one split at a time, in three ways. For each it writes a
 * line with the name, the seconds and this JVM's processor seconds of the median round.
 */
class ReadBenchmark {
  private static final int ROUNDS = 5;
  private static final String SELECTOR = "~sensor.*{}";

  @TempDir private Path directory;

  private interface Way {
    void read(App app) throws Exception;
  }

  private record Cost(double seconds, double cpuSeconds) {}

  /** Counts the points, and sums their values in quarters. */
  static final class Summer extends Mapper<Text, PointWritable, NullWritable, NullWritable> {
    private long quarters;
    private long points;

    @Override
    protected void map(Text series, PointWritable point, Context context) {
      quarters += (long) (4 * point.get().doubleValue());
      points++;
    }

    @Override
    protected void cleanup(Context context) {
      context.getCounter("weft", "quarters").increment(quarters);
      context.getCounter("weft", "points").increment(points);
    }
  }

  @Test
  void measure() throws Exception {
    App app = App.named("bench");
    String[] names = {"bare", "inputformat", "job"};
    Way[] ways = {this::readBareStream, this::readThroughFormat, this::runJob};
    var costs = new Cost[ways.length][ROUNDS];
    var system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
    for (int round = 0; round < ROUNDS; round++) {
      for (int way = 0; way < ways.length; way++) {
        long began = System.nanoTime();
        long cpu = system.getProcessCpuTime();
        ways[way].read(app);
        costs[way][round] =
            new Cost((System.nanoTime() - began) / 1e9, (system.getProcessCpuTime() - cpu) / 1e9);
      }
    }
    var report = new StringBuilder();
    for (int way = 0; way < ways.length; way++) {
      Cost median =
          Stream.of(costs[way])
              .sorted(Comparator.comparing(Cost::seconds))
              .toList()
              .get(ROUNDS / 2);
      report.append(
          String.format(Locale.ROOT, "%s %f %f%n", names[way], median.seconds, median.cpuSeconds));
    }
    Files.writeString(Path.of(System.getProperty("weft.report")), report);
  }

  /** Takes the bytes of each split's Arrow stream, and does nothing with them. */
  private void readBareStream(App app) throws Exception {
    byte[] buffer = new byte[1 << 18];
    long bytes = 0;
    String splits = app.post("splits?selector=~sensor.*%7B%7D&start=" + Long.MIN_VALUE, "");
    for (String split : splits.split("\n")) {
      var address = URI.create(App.url() + "/api/v0/sfetch?format=arrow");
      var connection = (HttpURLConnection) address.toURL().openConnection();
      connection.setDoOutput(true);
      connection.getOutputStream().write(split.getBytes(StandardCharsets.US_ASCII));
      try (InputStream in = connection.getInputStream()) {
        for (int read = 0; read >= 0; read = in.read(buffer)) {
          bytes += read;
        }
      }
    }
    assertTrue(bytes >= 16 * Long.getLong("weft.points"));
  }

  private Job job(App app) throws Exception {
    Job job = Job.getInstance(HadoopTest.local(directory));
    Side.INPUT.set(job.getConfiguration(), new Settings(app.settings("selector", SELECTOR)));
    return job;
  }

  private void readThroughFormat(App app) throws Exception {
    Job job = job(app);
    var format = new WeftInputFormat();
    var task = new TaskAttemptContextImpl(job.getConfiguration(), new TaskAttemptID());
    long points = 0;
    long quarters = 0;
    for (InputSplit split : format.getSplits(job)) {
      try (var records = format.createRecordReader(split, task)) {
        records.initialize(split, task);
        while (records.nextKeyValue()) {
          quarters += (long) (4 * records.getCurrentValue().get().doubleValue());
          points++;
        }
      }
    }
    check(points, quarters);
  }

  private void runJob(App app) throws Exception {
    Job job = job(app);
    job.setInputFormatClass(WeftInputFormat.class);
    job.setMapperClass(Summer.class);
    job.setNumReduceTasks(0);
    job.setOutputFormatClass(NullOutputFormat.class);
    assertTrue(job.waitForCompletion(false));
    var counters = job.getCounters().getGroup("weft");
    check(counters.findCounter("points").getValue(), counters.findCounter("quarters").getValue());
  }

  private static void check(long points, long quarters) {
    assertEquals(Long.getLong("weft.points"), points);
    assertEquals(Long.getLong("weft.quarters"), quarters);
  }
}
