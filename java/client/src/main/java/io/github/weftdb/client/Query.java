package io.github.weftdb.client;

import java.io.Serializable;
import java.util.Collection;
import java.util.StringJoiner;
import java.util.function.UnaryOperator;

/** What to read: the settings of a read, and what an engine has narrowed them to. Immutable. */
public final class Query implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String ANY_CLASS = "~.*";

  private final Settings settings;
  private final String selector;
  private final long start;
  private final long end;

  private Query(Settings settings, String selector, long start, long end) {
    this.settings = settings;
    this.selector = selector;
    this.start = start;
    this.end = end;
  }

  public static Query of(Settings settings) {
    long start = settings.time("start", Long.MIN_VALUE);
    long end = settings.time("end", Long.MAX_VALUE);
    if (start > end) {
      throw new IllegalArgumentException("the setting start is after end");
    }
    return new Query(settings, settings.required("selector").strip(), start, end);
  }

  public Settings settings() {
    return settings;
  }

  /** Returns the query within some times, both included. */
  public Query within(long first, long last) {
    return new Query(settings, selector, Math.max(start, first), Math.min(end, last));
  }

  /**
   * Returns a query that leaves out some of the series whose label has none of some values, which
   * must not be empty. The caller must still check the label: an attribute can stand in for it.
   */
  public Query preferringLabel(String key, Collection<String> values) {
    String condition = Escapes.escape(key) + test(values) + ",";
    // Of two conditions on one key the last counts, so this one goes first, or it could widen.
    return changing(
        one -> {
          int conditions = one.indexOf('{') + 1;
          return one.substring(0, conditions) + condition + one.substring(conditions);
        });
  }

  /** Is {@link #preferringLabel} for the class. It narrows the selectors that take any class. */
  public Query preferringClass(Collection<String> values) {
    return changing(
        one ->
            one.startsWith(ANY_CLASS + "{")
                ? test(values) + one.substring(ANY_CLASS.length())
                : one);
  }

  private Query changing(UnaryOperator<String> change) {
    var selectors = new StringJoiner(" ");
    for (String one : selector.split("\\s+")) {
      selectors.add(change.apply(one));
    }
    return new Query(settings, selectors.toString(), start, end);
  }

  private static String test(Collection<String> values) {
    if (values.size() == 1) {
      return "=" + Escapes.escape(values.iterator().next());
    }
    var pattern = new StringJoiner("|");
    for (String value : values) {
      pattern.add(value.replaceAll("\\p{Punct}", "\\\\$0"));
    }
    return "~" + Escapes.escape(pattern.toString());
  }

  String selector() {
    return selector;
  }

  long start() {
    return start;
  }

  long end() {
    return end;
  }

  @Override
  public String toString() {
    String from = start == Long.MIN_VALUE ? "" : " from " + Times.instant(start);
    String to = end == Long.MAX_VALUE ? "" : " to " + Times.instant(end);
    return selector + from + to;
  }
}
