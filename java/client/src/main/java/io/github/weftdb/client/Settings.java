package io.github.weftdb.client;

import java.io.Serializable;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;

/**
 * The settings that all engines share, by the names in docs/engines.md. It is immutable. A token is
 * never one of them, since engines log their settings and show them in plans.
 */
public final class Settings implements Serializable {
  /** Those that say how to reach Weft. */
  public static final List<String> OF_CLIENTS =
      List.of("url", "token-file", "token-env", "ca-file", "timeout", "retry-for");

  /** Those that say what to read, and how. */
  public static final List<String> OF_READS =
      List.of("selector", "start", "end", "macro", "points", "parts", "ttl", "poll-interval");

  private static final long serialVersionUID = 1L;

  private final TreeMap<String, String> values;

  /** Refuses a name that it does not know. */
  public Settings(Map<String, String> values) {
    for (String name : values.keySet()) {
      if (name.equals("token")) {
        throw new IllegalArgumentException(
            "a token is no setting, since it would be logged: give token-file or token-env");
      }
      if (!OF_CLIENTS.contains(name) && !OF_READS.contains(name)) {
        throw new IllegalArgumentException(
            "there is no setting '" + name + "', only " + OF_CLIENTS + " and " + OF_READS);
      }
    }
    this.values = new TreeMap<>(values);
  }

  /** Takes a name, its value, the next name, and so on. */
  public static Settings of(String... pairs) {
    return new Settings(Map.of()).with(pairs);
  }

  /** Returns these settings with some more, which are given as to {@link #of}. */
  public Settings with(String... pairs) {
    if (pairs.length % 2 != 0) {
      throw new IllegalArgumentException("the last setting has no value");
    }
    var all = new HashMap<>(values);
    for (int i = 0; i < pairs.length; i += 2) {
      all.put(pairs[i], pairs[i + 1]);
    }
    return new Settings(all);
  }

  public Map<String, String> toMap() {
    return new TreeMap<>(values);
  }

  /** Returns null for one that is not set. */
  public String get(String name) {
    return values.get(name);
  }

  /** Returns the setting {@code parts}. */
  public int parts(int absent) {
    int parts = parsed("parts", absent, Integer::valueOf, "a whole number");
    if (parts < 1) {
      throw new IllegalArgumentException("the setting parts is " + parts + "; want 1 or more");
    }
    return parts;
  }

  String required(String name) {
    String value = values.get(name);
    if (value == null || value.isBlank()) {
      throw new IllegalArgumentException("the setting " + name + " is missing");
    }
    return value;
  }

  Duration duration(String name, Duration absent) {
    Duration duration = parsed(name, absent, Duration::parse, "a duration such as PT30S");
    if (duration.isNegative()) {
      throw new IllegalArgumentException("the setting " + name + " is negative");
    }
    return duration;
  }

  long time(String name, long absent) {
    return parsed(
        name, absent, Settings::parseTime, "microseconds, or a date such as 2026-01-31T12:00:00Z");
  }

  private static long parseTime(String text) {
    if (text.matches("-?\\d+")) {
      return Long.parseLong(text);
    }
    return Times.micros(
        text.equals("now") ? Instant.now() : OffsetDateTime.parse(text).toInstant());
  }

  private <T> T parsed(String name, T absent, Function<String, T> parse, String wanted) {
    String text = values.get(name);
    try {
      return text == null ? absent : parse.apply(text);
    } catch (DateTimeParseException | NumberFormatException | ArithmeticException e) {
      throw new IllegalArgumentException(
          "the setting " + name + " is '" + text + "'; want " + wanted, e);
    }
  }

  @Override
  public String toString() {
    return values.toString();
  }
}
