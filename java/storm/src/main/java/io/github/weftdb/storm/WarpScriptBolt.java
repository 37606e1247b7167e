package io.github.weftdb.storm;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.Script;
import io.github.weftdb.client.Settings;
import io.github.weftdb.client.WeftException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import org.apache.storm.task.TopologyContext;
import org.apache.storm.topology.BasicOutputCollector;
import org.apache.storm.topology.OutputFieldsDeclarer;
import org.apache.storm.topology.ReportedFailedException;
import org.apache.storm.topology.base.BaseBasicBolt;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.utils.TupleUtils;

/**
 * Runs the setting {@code macro} on the field {@code point} of each tuple, which holds a point or a
 * collection of them. It emits what the macro leaves as {@link WeftSpout} would, anchored.
 */
public final class WarpScriptBolt extends BaseBasicBolt {
  private static final long serialVersionUID = 1L;

  private final Settings settings;
  private transient Script script;

  public WarpScriptBolt(Settings settings) {
    this.settings = settings;
  }

  @Override
  public void prepare(Map<String, Object> config, TopologyContext context) {
    try {
      script = new Client(settings).script();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void execute(Tuple tuple, BasicOutputCollector collector) {
    if (TupleUtils.isTick(tuple)) {
      return;
    }
    try {
      for (Point point : script.run(Tuples.points(tuple))) {
        collector.emit(Tuples.of(point));
      }
    } catch (IOException e) {
      if (e instanceof WeftException failure && failure.mayPass()) {
        throw new ReportedFailedException(e);
      }
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void declareOutputFields(OutputFieldsDeclarer declarer) {
    declarer.declare(Tuples.fields());
  }

  @Override
  public Map<String, Object> getComponentConfiguration() {
    return PointSerializer.registration();
  }
}
