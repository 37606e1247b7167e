package io.github.weftdb.client;

import java.io.Serializable;
import java.util.Arrays;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * A value of a series at a time, with an optional position and elevation. It is immutable.
 *
 * <p>A double is kept as its bits, so that no serializer can change those of a NaN.
 */
public final class Point implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final Pattern HISTOGRAM = Pattern.compile("H:[!-z]+");

  private final Series series;
  private final long time;
  private final Kind kind;
  // A long, a double or a boolean is in bits, and anything else in content.
  private final long bits;
  private final Serializable content;
  // Each is null if the point has none.
  private final Double latitude;
  private final Double longitude;
  private final Long elevation;

  Point(
      Series series,
      long time,
      Kind kind,
      long bits,
      Serializable content,
      Double latitude,
      Double longitude,
      Long elevation) {
    this.series = Objects.requireNonNull(series, "a point needs a series");
    this.time = time;
    this.kind = kind;
    this.bits = bits;
    this.content = content;
    this.latitude = latitude;
    this.longitude = longitude;
    this.elevation = elevation;
  }

  /**
   * Returns a point without a place. The time is in microseconds since 1970. The value is a Long or
   * Integer, a Double or Float, a Boolean, a String, or bytes, which must not change afterwards.
   */
  public static Point of(Series series, long time, Object value) {
    if (value instanceof Long || value instanceof Integer) {
      return of(series, time, Kind.LONG, ((Number) value).longValue(), null);
    }
    if (value instanceof Double || value instanceof Float) {
      long bits = Double.doubleToRawLongBits(((Number) value).doubleValue());
      return of(series, time, Kind.DOUBLE, bits, null);
    }
    if (value instanceof Boolean) {
      return of(series, time, Kind.BOOLEAN, (Boolean) value ? 1 : 0, null);
    }
    if (value instanceof String) {
      return of(series, time, Kind.STRING, 0, (String) value);
    }
    if (value instanceof byte[]) {
      return of(series, time, Kind.BINARY, 0, (byte[]) value);
    }
    String type = value == null ? "null" : "a " + value.getClass().getName();
    throw new IllegalArgumentException(
        "a value of " + series + " is " + type + ", not a long, double, boolean, text or bytes");
  }

  private static Point of(Series series, long time, Kind kind, long bits, Serializable content) {
    return new Point(series, time, kind, bits, content, null, null, null);
  }

  /** Returns a point whose value is a native histogram, such as {@code H:count=1;positive=0(1)}. */
  public static Point ofHistogram(Series series, long time, String text) {
    if (!HISTOGRAM.matcher(text).matches()) {
      throw new IllegalArgumentException(
          "a value of " + series + " is no histogram, such as H:count=1;positive=0(1)");
    }
    return of(series, time, Kind.HISTOGRAM, 0, text);
  }

  /** Returns the point at a place, in degrees and millimetres. Null stands for none. */
  public Point at(Double latitude, Double longitude, Long elevation) {
    if ((latitude == null) != (longitude == null)) {
      throw new IllegalArgumentException(
          "a point of " + series + " has only one of latitude and longitude");
    }
    return new Point(series, time, kind, bits, content, latitude, longitude, elevation);
  }

  /** Returns the point in another series. */
  public Point in(Series other) {
    return new Point(other, time, kind, bits, content, latitude, longitude, elevation);
  }

  public Series series() {
    return series;
  }

  /** Returns microseconds since 1970. */
  public long time() {
    return time;
  }

  public Kind kind() {
    return kind;
  }

  /** Returns a Long, Double, Boolean, String or byte[], which must not be changed. */
  public Object value() {
    switch (kind) {
      case LONG:
        return bits;
      case DOUBLE:
        return Double.longBitsToDouble(bits);
      case BOOLEAN:
        return bits != 0;
      default:
        return content;
    }
  }

  /** Returns a double, or a long that a double holds exactly. It throws for any other value. */
  public double doubleValue() {
    if (kind == Kind.DOUBLE) {
      return Double.longBitsToDouble(bits);
    }
    // The cast back saturates, so the greatest long would pass for exact.
    if (kind == Kind.LONG && (long) (double) bits == bits && bits != Long.MAX_VALUE) {
      return bits;
    }
    throw new IllegalArgumentException(
        "the " + kind + " of " + series + " at " + time + " does not fit a double");
  }

  long bits() {
    return bits;
  }

  /** Returns degrees, or null. */
  public Double latitude() {
    return latitude;
  }

  /** Returns degrees, or null. */
  public Double longitude() {
    return longitude;
  }

  /** Returns millimetres, or null. */
  public Long elevation() {
    return elevation;
  }

  /** Returns the point as a line of input. */
  @Override
  public String toString() {
    var lines = new Lines();
    lines.add(this);
    return lines.toString().strip();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Point && Arrays.deepEquals(parts(), ((Point) other).parts());
  }

  @Override
  public int hashCode() {
    return Arrays.deepHashCode(parts());
  }

  private Object[] parts() {
    return new Object[] {
      series, time, kind.ordinal(), bits, content, latitude, longitude, elevation
    };
  }
}
