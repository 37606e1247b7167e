package io.github.weftdb.client;

import java.io.Serializable;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;

/** The class, labels and attributes of some points. It is immutable. */
public final class Series implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String className;
  private final TreeMap<String, String> labels;
  private final TreeMap<String, String> attributes;
  // Made when it is first asked for.
  private transient String text;

  public Series(String className, Map<String, String> labels) {
    this(className, labels, Map.of());
  }

  /** Entries whose value is null are left out. */
  public Series(String className, Map<String, String> labels, Map<String, String> attributes) {
    this.className = Objects.requireNonNull(className, "a series needs a class");
    this.labels = sorted(labels);
    this.attributes = sorted(attributes);
  }

  private static TreeMap<String, String> sorted(Map<String, String> pairs) {
    var sorted = new TreeMap<>(pairs);
    sorted.values().removeIf(Objects::isNull);
    return sorted;
  }

  public String className() {
    return className;
  }

  public Map<String, String> labels() {
    return Collections.unmodifiableMap(labels);
  }

  public Map<String, String> attributes() {
    return Collections.unmodifiableMap(attributes);
  }

  /** Returns {@code class{labels}}, escaped as in a line of input. It identifies the series. */
  @Override
  public String toString() {
    String known = text;
    if (known == null) {
      known = appendPairs(Escapes.append(new StringBuilder(), className), labels).toString();
      text = known;
    }
    return known;
  }

  static StringBuilder appendPairs(StringBuilder to, Map<String, String> pairs) {
    String separator = "";
    to.append('{');
    for (var pair : pairs.entrySet()) {
      Escapes.append(to.append(separator), pair.getKey());
      Escapes.append(to.append('='), pair.getValue());
      separator = ",";
    }
    return to.append('}');
  }

  @Override
  public boolean equals(Object other) {
    if (this == other) {
      return true;
    }
    if (!(other instanceof Series)) {
      return false;
    }
    Series o = (Series) other;
    return className.equals(o.className)
        && labels.equals(o.labels)
        && attributes.equals(o.attributes);
  }

  /** Is the same in every JVM. */
  @Override
  public int hashCode() {
    return toString().hashCode();
  }
}
