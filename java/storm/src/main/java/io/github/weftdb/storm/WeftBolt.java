package io.github.weftdb.storm;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.PointWriter;
import io.github.weftdb.client.Settings;
import io.github.weftdb.client.WeftException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.storm.task.OutputCollector;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.base.BaseRichBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/**
 * Writes the field {@code point} of each tuple, and acknowledges the tuple once that is durable.
 * While Weft is away it fails its tuples. A refusal ends the worker.
 */
public final class WeftBolt extends BaseRichBolt {
  private static final long serialVersionUID = 1L;
  // It flushes at so many tuples, and once a second.
  private static final int BATCH_TUPLES = 4096;

  private final Settings settings;

  private transient OutputCollector collector;
  private transient Client client;
  private transient PointWriter writer;
  // The tuples whose points have been given to the writer, and may not be durable.
  private transient List<Tuple> waiting;

  public WeftBolt(Settings settings) {
    this.settings = settings;
  }

  @Override
  public void prepare(Map<String, Object> config, TopologyContext context, OutputCollector output) {
    collector = output;
    waiting = new ArrayList<>();
    try {
      client = new Client(settings);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    writer = client.writer();
  }

  @Override
  public void execute(Tuple tuple) {
    try {
      if (TupleUtils.isTick(tuple)) {
        writer.flush();
      } else {
        write(tuple);
      }
    } catch (IOException e) {
      failWaiting(e);
    }
    if (writer.isFlushed()) {
      waiting.forEach(collector::ack);
      waiting.clear();
    }
  }

  private void write(Tuple tuple) throws IOException {
    waiting.add(tuple);
    for (Point point : Tuples.points(tuple)) {
      writer.write(point);
    }
    if (waiting.size() >= BATCH_TUPLES) {
      writer.flush();
    }
  }

  private void failWaiting(IOException failure) {
    waiting.forEach(collector::fail);
    waiting.clear();
    writer = client.writer(); // the spout sends the points again
    if (!(failure instanceof WeftException refusal && refusal.mayPass())) {
      throw new UncheckedIOException(failure);
    }
    collector.reportError(failure);
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {}

  @Override
  public Map<String, Object> getComponentConfiguration() {
    return TupleUtils.putTickFrequencyIntoComponentConfig(PointSerializer.registration(), 1);
  }
}
