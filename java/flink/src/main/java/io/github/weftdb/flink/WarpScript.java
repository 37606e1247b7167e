package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.Script;
import io.github.weftdb.client.Settings;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import org.apache.flink.api.common.functions.FlatMapFunction;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.streaming.api.functions.windowing.WindowFunction;
import org.apache.flink.streaming.api.windowing.windows.Window;
import org.apache.flink.util.Collector;

/**
 * Functions that run the setting {@code macro} on an Egress, and emit the points that it leaves.
 */
public abstract class WarpScript implements ResultTypeQueryable<Point>, Serializable {
  private static final long serialVersionUID = 1L;

  private final Settings settings;
  // Made in the task.
  private transient Script script;

  private WarpScript(Settings settings) {
    this.settings = settings;
  }

  /** Returns a function for {@code flatMap}, which makes a request for each point. */
  public static FlatMapFunction<Point, Point> onPoints(Settings settings) {
    return new OnPoints(settings);
  }

  /** Returns a function for a window's {@code apply}, which makes a request for each window. */
  public static <K, W extends Window> WindowFunction<Point, Point, K, W> onWindows(
      Settings settings) {
    return new OnWindows<>(settings);
  }

  final void run(Iterable<Point> points, Collector<Point> out) throws IOException {
    if (script == null) {
      script = new Client(settings).script();
    }
    script.run(points).forEach(out::collect);
  }

  @Override
  public final TypeInformation<Point> getProducedType() {
    return new PointType();
  }

  private static final class OnPoints extends WarpScript implements FlatMapFunction<Point, Point> {
    private static final long serialVersionUID = 1L;

    OnPoints(Settings settings) {
      super(settings);
    }

    @Override
    public void flatMap(Point point, Collector<Point> out) throws IOException {
      run(List.of(point), out);
    }
  }

  private static final class OnWindows<K, W extends Window> extends WarpScript
      implements WindowFunction<Point, Point, K, W> {
    private static final long serialVersionUID = 1L;

    OnWindows(Settings settings) {
      super(settings);
    }

    @Override
    public void apply(K key, W window, Iterable<Point> points, Collector<Point> out)
        throws IOException {
      run(points, out);
    }
  }
}
