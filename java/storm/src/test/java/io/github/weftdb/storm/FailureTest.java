package io.github.weftdb.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.weftdb.client.Point;
import io.github.weftdb.client.Series;
import io.github.weftdb.client.Settings;
import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Fault;
import io.github.weftdb.testing.Relay;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.storm.Constants;
import org.apache.storm.Testing;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.testing.MkTupleParam;
import org.apache.storm.tuple.Tuple;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Calls the components itself, since the local cluster ends the JVM when one throws. */
class FailureTest {
  @ParameterizedTest
  @EnumSource
  void aSpoutFailsOn(Fault fault) throws Exception {
    fault.check(
        settings -> {
          try (var driver = new SpoutDriver(WeftSpout.stored(new Settings(settings)), Map.of())) {
            return assertThrows(
                IllegalStateException.class,
                () -> {
                  for (int time = 9999; time >= 0; time--) {
                    driver.next(time + "// n{} " + time);
                  }
                });
          }
        });
  }

  private static Tuple tuple(String component, String stream, Object point) {
    var origin = new MkTupleParam();
    origin.setComponent(component);
    origin.setStream(stream);
    origin.setFields("point");
    return Testing.testTuple(List.of(point), origin);
  }

  @Test
  void aBoltAcknowledgesOnlyWhatIsDurable() throws Exception {
    App app = App.empty();
    var events = new ArrayList<String>();
    var collector =
        new OutputCollector(null) {
          @Override
          public void ack(Tuple tuple) {
            events.add("ack");
          }

          @Override
          public void fail(Tuple tuple) {
            events.add("fail");
          }

          @Override
          public void reportError(Throwable error) {}
        };
    var series = new Series("n", Map.of());
    Tuple tick = tuple(Constants.SYSTEM_COMPONENT_ID, Constants.SYSTEM_TICK_STREAM_ID, 1);
    var away = new AtomicBoolean(true);
    try (var relay =
        new Relay(
            "update", onward -> away.get() ? new Relay.Reply(503, new byte[0]) : onward.send())) {
      var bolt = new WeftBolt(new Settings(app.settings("url", relay.url(), "retry-for", "PT0S")));
      bolt.prepare(Map.of(), null, collector);
      bolt.execute(tuple("up", "default", Point.of(series, 1, 1)));
      assertEquals(List.of(), events);
      bolt.execute(tick);
      assertEquals(List.of("fail"), events);

      away.set(false);
      bolt.execute(tuple("up", "default", List.of(Point.of(series, 2, 2), Point.of(series, 3, 3))));
      assertEquals(List.of("fail"), events);
      bolt.execute(tick);
      assertEquals(List.of("fail", "ack"), events);
      assertEquals("3// n{}{} 3\n=2// 2\n", app.export());

      app.revoke();
      bolt.execute(tuple("up", "default", Point.of(series, 4, 4)));
      assertThrows(UncheckedIOException.class, () -> bolt.execute(tick));
      assertEquals(List.of("fail", "ack", "fail"), events);
    }
  }
}
