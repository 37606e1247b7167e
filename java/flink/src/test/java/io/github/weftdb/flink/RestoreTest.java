package io.github.weftdb.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.Settings;
import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.Callable;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.api.common.functions.OpenContext;
import org.apache.flink.api.common.functions.RichMapFunction;
import org.apache.flink.api.common.state.CheckpointListener;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A job copies new points to another app. It is failed and restored while they arrive. */
class RestoreTest {
  @TempDir private Path directory;
  private final Random random = new Random(19);
  private App source;
  private App copy;
  private int written;

  /**
   * Passes points on. The test steers it through files: it fails once for each file {@code fail},
   * starts only while there is no {@code hold}, and leaves {@code checkpoint} after each.
   */
  private static final class Saboteur extends RichMapFunction<Point, Point>
      implements CheckpointListener {
    private static final long serialVersionUID = 1L;
    private final String directory;

    Saboteur(Path directory) {
      this.directory = directory.toString();
    }

    @Override
    public void open(OpenContext context) throws Exception {
      Await.until("the job may go on", () -> !Files.exists(Path.of(directory, "hold")));
    }

    @Override
    public Point map(Point point) throws IOException {
      if (Files.deleteIfExists(Path.of(directory, "fail"))) {
        throw new IOException("the test fails the job");
      }
      return point;
    }

    @Override
    public void notifyCheckpointComplete(long checkpoint) throws IOException {
      Files.writeString(Path.of(directory, "checkpoint"), "");
    }
  }

  private JobClient start(int parallelism, String... options) throws Exception {
    StreamExecutionEnvironment flink = LocalFlink.environment(options);
    flink.setParallelism(parallelism);
    flink.enableCheckpointing(100);
    var settings = new Settings(source.settings("selector", "n{}", "poll-interval", "PT0.05S"));
    var points = WeftSource.following(settings);
    arrive(); // before the job runs
    flink
        .fromSource(points, WatermarkStrategy.noWatermarks(), "weft")
        .uid("source")
        .map(new Saboteur(directory))
        .returns(new PointType())
        .sinkTo(WeftSink.of(new Settings(copy.settings())));
    return flink.executeAsync();
  }

  /** Writes points at times of their own, in no order, over years. */
  private void arrive() throws Exception {
    var lines = new StringBuilder();
    for (int i = 0; i < 20; i++) {
      long time = random.nextInt(100) * 1_000_000_000_000L + written;
      lines
          .append(time)
          .append("// n{i=")
          .append(random.nextInt(12))
          .append("} ")
          .append(written++)
          .append('\n');
    }
    source.write(lines.toString());
  }

  private void arriveUntil(String what, Callable<Boolean> condition) throws Exception {
    Await.until(
        what,
        () -> {
          arrive();
          return condition.call();
        });
  }

  private void arriveUntilACheckpoint() throws Exception {
    Files.deleteIfExists(directory.resolve("checkpoint"));
    arriveUntil("a checkpoint is complete", () -> Files.exists(directory.resolve("checkpoint")));
  }

  private void arriveUntilAFailure() throws Exception {
    Path order = Files.createFile(directory.resolve("fail"));
    arriveUntil("the job has failed", () -> !Files.exists(order));
  }

  private void awaitCopy() throws Exception {
    String expected = source.export();
    assertEquals(written, expected.lines().count());
    Await.until("the copy is whole", () -> copy.export().equals(expected));
  }

  @Test
  void missesNoPoint() throws Exception {
    source = App.empty();
    copy = App.empty();
    Files.createFile(directory.resolve("fail")); // at the first point, before any checkpoint has it
    JobClient job =
        start(
            2,
            "restart-strategy.type",
            "fixed-delay",
            "restart-strategy.fixed-delay.attempts",
            "3",
            "restart-strategy.fixed-delay.delay",
            "100 ms");
    String savepoint;
    try {
      arriveUntil("the job has failed", () -> !Files.exists(directory.resolve("fail")));
      arriveUntilACheckpoint();
      arriveUntilAFailure();
      arriveUntilACheckpoint();
      awaitCopy(); // now, since the points that come again below would make up for a loss

      // This time the log is trimmed past the checkpoint before the job is back.
      Path hold = Files.createFile(directory.resolve("hold"));
      arriveUntilAFailure();
      arrive();
      source.compact();
      arrive();
      Files.delete(hold);
      arriveUntilACheckpoint();
      awaitCopy();
      savepoint =
          job.triggerSavepoint(directory.toUri().toString(), SavepointFormatType.CANONICAL).get();
    } finally {
      job.cancel().get();
    }

    // Another job, with fewer tasks, goes on from the savepoint and not from its own start.
    arrive();
    source.compact();
    job = start(1, "execution.state-recovery.path", savepoint);
    try {
      awaitCopy();
    } finally {
      job.cancel().get();
    }
    copy.assertCopyOf(source);
  }
}
