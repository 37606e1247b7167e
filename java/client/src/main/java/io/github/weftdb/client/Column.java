package io.github.weftdb.client;

import java.util.List;
import java.util.Locale;

/**
 * What a column of a table holds of a point, by its name. The engines that have tables share this,
 * and {@link RowBuilder} for the way back.
 */
public enum Column {
  CLASS(Type.TEXT, null),
  LABELS(Type.PAIRS, null),
  ATTRIBUTES(Type.PAIRS, null),
  TIME(Type.LONG, null),
  LATITUDE(Type.DOUBLE, null),
  LONGITUDE(Type.DOUBLE, null),
  ELEVATION(Type.LONG, null),
  LONG_VALUE(Type.LONG, Kind.LONG),
  DOUBLE_VALUE(Type.DOUBLE, Kind.DOUBLE),
  BOOLEAN_VALUE(Type.BOOLEAN, Kind.BOOLEAN),
  STRING_VALUE(Type.TEXT, Kind.STRING),
  BINARY_VALUE(Type.BYTES, Kind.BINARY),
  HISTOGRAM_VALUE(Type.TEXT, Kind.HISTOGRAM),
  /** The value, in a table where all are of one type. */
  VALUE(null, null),
  /** A column with any other name, which is the key of a label. */
  LABEL(Type.TEXT, null);

  /** The types of columns. In Java they are String, Map, Long, Double, Boolean and byte[]. */
  public enum Type {
    TEXT,
    PAIRS,
    LONG,
    DOUBLE,
    BOOLEAN,
    BYTES
  }

  /** The columns that together hold all of any point. */
  public static final List<Column> WHOLE = List.of(values()).subList(0, VALUE.ordinal());

  private final Type type;
  private final Kind kind;

  Column(Type type, Kind kind) {
    this.type = type;
    this.kind = kind;
  }

  /** Returns the column with a name. It refuses a type that does not suit it, and null. */
  public static Column of(String name, Type type) {
    Column column = named(name);
    if (column == VALUE && (type == null || type == Type.PAIRS)) {
      throw new IllegalArgumentException(
          "the column value must hold longs, doubles, booleans, text or bytes");
    }
    if (column != VALUE && column.type != type) {
      String role = column == LABEL ? ", as a label," : "";
      throw new IllegalArgumentException(
          "the column " + name + role + " must be of type " + lower(column.type));
    }
    return column;
  }

  public static Column named(String name) {
    for (Column column : values()) {
      if (column.columnName().equals(name)) {
        return column;
      }
    }
    return LABEL;
  }

  public String columnName() {
    return lower(this);
  }

  /** Returns null for {@link #VALUE}, which may have several. */
  public Type type() {
    return type;
  }

  /**
   * Returns what a point has in the column with a name and a type, or null. It throws for a value
   * that does not fit the column {@code value}.
   */
  public Object get(Point point, String name, Type declared) {
    switch (this) {
      case CLASS:
        return point.series().className();
      case LABELS:
        return point.series().labels();
      case ATTRIBUTES:
        return point.series().attributes();
      case LABEL:
        return point.series().labels().get(name);
      case TIME:
        return point.time();
      case LATITUDE:
        return point.latitude();
      case LONGITUDE:
        return point.longitude();
      case ELEVATION:
        return point.elevation();
      case VALUE:
        return valueAs(point, declared);
      default:
        return point.kind() == kind ? point.value() : null;
    }
  }

  private static Object valueAs(Point point, Type declared) {
    if (declared == Type.DOUBLE) {
      return point.doubleValue();
    }
    for (Column column : WHOLE) {
      if (column.kind == point.kind() && column.type == declared && column != HISTOGRAM_VALUE) {
        return point.value();
      }
    }
    throw new IllegalArgumentException(
        String.format(
            "%s has a %s at %d, and the column value is of type %s; use the columns *_value",
            point.series(), lower(point.kind()), point.time(), lower(declared)));
  }

  private static String lower(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }
}
