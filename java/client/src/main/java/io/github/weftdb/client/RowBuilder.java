package io.github.weftdb.client;

import java.util.HashMap;
import java.util.Map;

/** Makes a point of one row of a table. */
public final class RowBuilder {
  private final Map<String, String> labels = new HashMap<>();
  private final Map<String, String> attributes = new HashMap<>();
  private String className;
  private Long time;
  private Double latitude;
  private Double longitude;
  private Long elevation;
  private Object value;
  private boolean isHistogram;

  /** Takes what the row has in a column, which is of the column's type or null. */
  public void set(Column column, String name, Object content) {
    if (content == null) {
      return;
    }
    switch (column) {
      case CLASS:
        className = (String) content;
        break;
      case LABELS:
        ((Map<?, ?>) content).forEach((k, v) -> labels.putIfAbsent(text(k), text(v)));
        break;
      case ATTRIBUTES:
        ((Map<?, ?>) content).forEach((k, v) -> attributes.put(text(k), text(v)));
        break;
      case LABEL:
        labels.put(name, (String) content);
        break;
      case TIME:
        time = (Long) content;
        break;
      case LATITUDE:
        latitude = (Double) content;
        break;
      case LONGITUDE:
        longitude = (Double) content;
        break;
      case ELEVATION:
        elevation = (Long) content;
        break;
      default:
        if (value != null) {
          throw new IllegalArgumentException("a row has a second value, in the column " + name);
        }
        value = content;
        isHistogram = column == Column.HISTOGRAM_VALUE;
    }
  }

  private static String text(Object content) {
    return content == null ? null : content.toString();
  }

  /** Returns the point, or null for a row without a value. */
  public Point build() {
    if (value == null) {
      return null;
    }
    if (className == null || time == null) {
      throw new IllegalArgumentException("a row has no " + (time == null ? "time" : "class"));
    }
    var series = new Series(className, labels, attributes);
    Point point =
        isHistogram
            ? Point.ofHistogram(series, time, (String) value)
            : Point.of(series, time, value);
    return point.at(latitude, longitude, elevation);
  }

  /** Refuses columns of which no row could make a point. */
  public static void check(Iterable<Column> columns) {
    boolean hasClass = false;
    boolean hasTime = false;
    boolean hasValue = false;
    for (Column column : columns) {
      hasClass |= column == Column.CLASS;
      hasTime |= column == Column.TIME;
      hasValue |= column.columnName().endsWith("value");
    }
    if (!hasClass || !hasTime || !hasValue) {
      throw new IllegalArgumentException(
          "points need the columns class, time, and value or some such as double_value");
    }
  }
}
