package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

/** Points as lines of input, which keep each value's type and bits. It is for one thread. */
final class Lines {
  private final StringBuilder text = new StringBuilder();
  // That of the last line, which the next one may continue.
  private Series series;

  /** Adds a point, or throws and adds nothing. */
  void add(Point point) {
    int before = text.length();
    try {
      append(point);
    } catch (IllegalArgumentException e) {
      text.setLength(before);
      throw e;
    }
    series = point.series();
  }

  private void append(Point point) {
    boolean continues = point.series().equals(series);
    text.append(continues ? "=" : "").append(point.time()).append('/');
    if (point.latitude() != null) {
      text.append(point.latitude()).append(':').append(point.longitude());
    }
    text.append('/').append(point.elevation() == null ? "" : point.elevation()).append(' ');
    if (!continues) {
      text.append(point.series());
      if (!point.series().attributes().isEmpty()) {
        Series.appendPairs(text, point.series().attributes());
      }
      text.append(' ');
    }
    appendValue(point);
    text.append('\n');
  }

  private void appendValue(Point point) {
    switch (point.kind()) {
      case DOUBLE:
        text.append(point.doubleValue());
        if (Double.isNaN(point.doubleValue())) {
          text.append('(').append(Long.toHexString(point.bits())).append(')');
        }
        break;
      case STRING:
        Escapes.append(text.append('\''), (String) point.value()).append('\'');
        break;
      case BINARY:
        text.append("hex:");
        for (byte b : (byte[]) point.value()) {
          Escapes.appendHex(text, b);
        }
        break;
      default:
        text.append(point.value());
    }
  }

  int length() {
    return text.length();
  }

  byte[] bytes() {
    return text.toString().getBytes(US_ASCII);
  }

  void clear() {
    text.setLength(0);
    series = null;
  }

  @Override
  public String toString() {
    return text.toString();
  }
}
