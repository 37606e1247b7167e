package io.github.weftdb.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.github.weftdb.testing.Await;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import org.apache.storm.spout.SpoutOutputCollector;

/** Calls a spout as its only task would. */
final class SpoutDriver implements AutoCloseable {
  final WeftSpout spout;
  // Each point, and its message id.
  private final Deque<Map.Entry<Object, Object>> emitted = new ArrayDeque<>();

  SpoutDriver(WeftSpout spout, Map<String, Object> config) {
    this.spout = spout;
    spout.open(
        config,
        0,
        1,
        new SpoutOutputCollector(null) {
          @Override
          public List<Integer> emit(List<Object> tuple, Object id) {
            emitted.add(Map.entry(tuple.get(1), id));
            return List.of();
          }
        });
  }

  /** Waits for the next point, which must be the line, and returns its message id. */
  Object next(String line) throws Exception {
    Await.until(
        "the spout emits " + line,
        () -> {
          spout.nextTuple();
          return !emitted.isEmpty();
        });
    assertEquals(line, emitted.getFirst().getKey().toString());
    return emitted.removeFirst().getValue();
  }

  @Override
  public void close() {
    spout.close();
  }
}
