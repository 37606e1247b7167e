package io.github.weftdb.flink;

import io.github.weftdb.client.Column;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.RowBuilder;
import io.github.weftdb.client.Times;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.apache.flink.table.data.ArrayData;
import org.apache.flink.table.data.GenericMapData;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.MapData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

/** Points as the rows of one table, and back, by the names of its columns. */
final class Rows implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ArrayList<Field> fields = new ArrayList<>();

  /** Refuses a column whose type does not suit its name. */
  Rows(DataType rowType) {
    for (RowType.RowField field : ((RowType) rowType.getLogicalType()).getFields()) {
      fields.add(new Field(field.getName(), field.getType(), fields.size()));
    }
  }

  /** Refuses a table whose rows are no points. */
  void checkWritable() {
    RowBuilder.check(fields.stream().map(field -> field.column)::iterator);
  }

  RowData row(Point point) {
    var row = new GenericRowData(fields.size());
    for (int i = 0; i < fields.size(); i++) {
      Field field = fields.get(i);
      row.setField(i, field.toFlink(field.column.get(point, field.name, field.type)));
    }
    return row;
  }

  /** Returns null for a row without a value. */
  Point point(RowData row) {
    var builder = new RowBuilder();
    for (Field field : fields) {
      builder.set(field.column, field.name, fromFlink(field.getter.getFieldOrNull(row)));
    }
    return builder.build();
  }

  private static Object fromFlink(Object content) {
    if (content instanceof StringData) {
      return content.toString();
    }
    if (content instanceof TimestampData) {
      return Times.micros(((TimestampData) content).toInstant());
    }
    if (content instanceof MapData) {
      ArrayData keys = ((MapData) content).keyArray();
      ArrayData values = ((MapData) content).valueArray();
      var pairs = new HashMap<StringData, StringData>();
      for (int i = 0; i < keys.size(); i++) {
        if (keys.isNullAt(i)) {
          throw new IllegalArgumentException("a row has a label or an attribute whose key is null");
        }
        pairs.put(keys.getString(i), values.isNullAt(i) ? null : values.getString(i));
      }
      return pairs;
    }
    return content;
  }

  private static final class Field implements Serializable {
    private static final long serialVersionUID = 1L;

    final String name;
    final Column.Type type;
    final Column column;
    final RowData.FieldGetter getter;
    private final boolean isTimestamp;

    Field(String name, LogicalType declared, int index) {
      this.name = name;
      isTimestamp =
          Column.named(name) == Column.TIME
              && new LocalZonedTimestampType(6).equals(declared.copy(true));
      type = isTimestamp ? Column.Type.LONG : typeOf(declared);
      if (Column.named(name) == Column.TIME && type != Column.Type.LONG) {
        throw new IllegalArgumentException("the column time must be TIMESTAMP_LTZ(6) or BIGINT");
      }
      column = Column.of(name, type);
      getter = RowData.createFieldGetter(declared, index);
    }

    /** Returns null for a type that no column has. */
    private static Column.Type typeOf(LogicalType declared) {
      switch (declared.getTypeRoot()) {
        case VARCHAR:
          return Column.Type.TEXT;
        case BIGINT:
          return Column.Type.LONG;
        case DOUBLE:
          return Column.Type.DOUBLE;
        case BOOLEAN:
          return Column.Type.BOOLEAN;
        case VARBINARY:
          return Column.Type.BYTES;
        case MAP:
          boolean ofText =
              declared.getChildren().stream().allMatch(part -> part.is(LogicalTypeRoot.VARCHAR));
          return ofText ? Column.Type.PAIRS : null;
        default:
          return null;
      }
    }

    Object toFlink(Object content) {
      if (isTimestamp) {
        return TimestampData.fromInstant(Times.instant((Long) content));
      }
      if (content instanceof String) {
        return StringData.fromString((String) content);
      }
      if (content instanceof Map) {
        var pairs = new HashMap<Object, Object>();
        ((Map<?, ?>) content).forEach((key, value) -> pairs.put(toFlink(key), toFlink(value)));
        return new GenericMapData(pairs);
      }
      return content;
    }
  }
}
