package io.github.weftdb.storm;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Feed;
import io.github.weftdb.client.Query;
import io.github.weftdb.client.Settings;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import org.apache.storm.spout.SpoutOutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichSpout;

/**
 * Emits a tuple of {@code series} and {@code point} for each point, and again if that fails. A read
 * that fails ends the worker, which Storm starts again.
 */
public abstract class WeftSpout extends BaseRichSpout {
  private static final long serialVersionUID = 1L;

  final Query query;

  private transient SpoutOutputCollector collector;
  private transient ExecutorService reading;
  // The first is the next to be polled.
  private transient Deque<Lane> lanes;
  private transient Deque<Lane.Message> failed;

  WeftSpout(Query query) {
    this.query = query;
  }

  /** Returns a spout of the points that are stored. It asks Weft for the splits here. */
  public static WeftSpout stored(Settings settings) throws IOException {
    Query query = Query.of(settings);
    return new StoredSpout(query, new Client(settings).splits(query));
  }

  /**
   * Returns a spout of the points that are written after this call. It keeps its positions under a
   * name in Storm's ZooKeeper, and goes on from those that it finds there.
   */
  public static WeftSpout following(String name, Settings settings) throws IOException {
    Query query = Query.of(settings);
    return new FollowingSpout(query, name, new Client(settings).position(query));
  }

  /** Calls {@link #addFeed} for the share of one of some tasks. */
  abstract void openFeeds(Map<String, Object> config, Client client, int task, int tasks);

  /** Reports whether its feeds are read together, or one after another. */
  abstract boolean takesTurns();

  final void addFeed(Feed feed, Consumer<String> reached) {
    lanes.add(new Lane(feed, reading, reached));
  }

  @Override
  public final void open(
      Map<String, Object> config, TopologyContext context, SpoutOutputCollector output) {
    int tasks = context.getComponentTasks(context.getThisComponentId()).size();
    open(config, context.getThisTaskIndex(), tasks, output);
  }

  final void open(Map<String, Object> config, int task, int tasks, SpoutOutputCollector output) {
    collector = output;
    lanes = new ArrayDeque<>();
    failed = new ArrayDeque<>();
    reading =
        Executors.newSingleThreadExecutor(
            work -> {
              var thread = new Thread(work, "weft-spout");
              thread.setDaemon(true);
              return thread;
            });
    try {
      openFeeds(config, new Client(query.settings()), task, tasks);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public final void nextTuple() {
    Lane.Message message = failed.isEmpty() ? poll() : failed.remove();
    if (message != null) {
      collector.emit(Tuples.of(message.point), message);
    }
  }

  private Lane.Message poll() {
    for (int left = lanes.size(); left > 0; left--) {
      Lane lane = lanes.getFirst();
      Lane.Message message = lane.poll();
      if (lane.hasEnded()) {
        lanes.removeFirst();
        continue;
      }
      if (!takesTurns()) {
        return message;
      }
      lanes.addLast(lanes.removeFirst());
      if (message != null) {
        return message;
      }
    }
    return null;
  }

  @Override
  public final void ack(Object message) {
    ((Lane.Message) message).acknowledge();
  }

  @Override
  public final void fail(Object message) {
    failed.add((Lane.Message) message);
  }

  @Override
  public void close() {
    if (reading != null) {
      lanes.forEach(Lane::close);
      reading.shutdown();
    }
  }

  @Override
  public final void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(Tuples.fields());
  }

  @Override
  public final Map<String, Object> getComponentConfiguration() {
    return PointSerializer.registration();
  }
}
