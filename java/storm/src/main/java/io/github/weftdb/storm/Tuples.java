package io.github.weftdb.storm;

import io.github.weftdb.client.Point;
import java.util.ArrayList;
import java.util.List;
import org.apache.storm.tuple.Fields;
import org.apache.storm.tuple.Tuple;
import org.apache.storm.tuple.Values;

/** The tuples of Weft's components: the field {@code series}, to group by, and {@code point}. */
final class Tuples {
  private Tuples() {}

  static Fields fields() {
    return new Fields("series", "point");
  }

  static Values of(Point point) {
    return new Values(point.series().toString(), point);
  }

  /** Returns what is in the field {@code point}, which may also be a collection of points. */
  static List<Point> points(Tuple tuple) {
    Object field = tuple.getValueByField("point");
    if (field instanceof Iterable<?> batch) {
      var points = new ArrayList<Point>();
      batch.forEach(point -> points.add((Point) point));
      return points;
    }
    return List.of((Point) field);
  }
}
