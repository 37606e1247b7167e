package io.github.weftdb.flink;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.Settings;
import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Await;
import io.github.weftdb.testing.Example;
import io.github.weftdb.testing.Fault;
import java.nio.file.Path;
import java.time.Duration;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.streaming.api.functions.sink.v2.DiscardingSink;
import org.apache.flink.streaming.api.windowing.assigners.TumblingEventTimeWindows;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class StreamTest {
  private final StreamExecutionEnvironment flink = LocalFlink.environment();

  private DataStream<Point> stored(Settings settings) {
    return flink.fromSource(WeftSource.stored(settings), WatermarkStrategy.noWatermarks(), "weft");
  }

  @Test
  void copiesAnApp() throws Exception {
    App source = App.source();
    App copy = App.empty();
    stored(new Settings(source.settings("selector", "~.*{}", "parts", "5")))
        .keyBy(point -> point.series().toString())
        .sinkTo(WeftSink.of(new Settings(copy.settings())));
    String plan = flink.getExecutionPlan();
    assertTrue(plan.contains("weft"));
    assertFalse(plan.contains(source.token()) || plan.contains(copy.token()));
    flink.execute();
    copy.assertCopyOf(source);
  }

  @Test
  void runsScriptsOnASplitOnPointsAndOnWindows() throws Exception {
    App app = App.with("1// n{} 1\n=2// 2\n=5000000// 5");
    App result = App.empty();
    var addCount =
        new Settings(
            app.settings("macro", "0 GET DUP SIZE 'n' STORE [ SWAP $n mapper.add 0 0 0 ] MAP"));
    stored(
            new Settings(
                app.settings("selector", "n{}", "macro", "[ SWAP 10 mapper.mul 0 0 0 ] MAP")))
        .flatMap(WarpScript.onPoints(addCount))
        .keyBy(point -> point.series().toString())
        .window(TumblingEventTimeWindows.of(Duration.ofSeconds(1)))
        .apply(WarpScript.onWindows(addCount))
        .sinkTo(WeftSink.of(new Settings(result.settings())));
    flink.execute();
    assertEquals("5000000// n{}{} 52\n=2// 23\n=1// 13\n", result.export());
  }

  @Test
  void theManualsExampleWorks(@TempDir Path directory) throws Exception {
    var example = new Example("Flink");
    example.run(
        directory,
        StreamExecutionEnvironment.class,
        "env",
        flink,
        "io.github.weftdb.flink",
        "org.apache.flink.api.common.eventtime");
    JobClient job = flink.executeAsync();
    try {
      example.writeTemperatures();
      Await.until("both points are written", () -> example.to.export().lines().count() >= 2);
      assertEquals(
          "1767225660000000// kelvin{room=a}{} 295.15\n=1767225600000000// 294.15\n",
          example.to.export());
    } finally {
      job.cancel().get();
    }
  }

  @ParameterizedTest
  @EnumSource
  void failsOn(Fault fault) throws Exception {
    fault.check(
        settings -> {
          stored(new Settings(settings)).sinkTo(new DiscardingSink<>());
          return assertThrows(Exception.class, flink::execute);
        });
  }
}
