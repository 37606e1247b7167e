package io.github.weftdb.pig;

import io.github.weftdb.client.Column;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.RowBuilder;
import java.io.IOException;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Map;
import org.apache.pig.data.DataByteArray;
import org.apache.pig.data.DataType;
import org.apache.pig.data.Tuple;
import org.apache.pig.data.TupleFactory;
import org.apache.pig.impl.logicalLayer.FrontendException;
import org.apache.pig.impl.logicalLayer.schema.Schema;
import org.apache.pig.impl.logicalLayer.schema.Schema.FieldSchema;

/** Points as tuples, and the tuples of one schema as points, by the names of their fields. */
final class Tuples implements Serializable {
  private static final long serialVersionUID = 1L;

  private final ArrayList<String> names = new ArrayList<>();
  private final ArrayList<Column> columns = new ArrayList<>();

  /** Refuses a schema whose tuples are no points. */
  Tuples(Schema schema) {
    for (FieldSchema field : schema.getFields()) {
      if (field.alias == null) {
        throw new IllegalArgumentException("field " + names.size() + " needs a name; use AS");
      }
      String name = field.alias.replaceFirst(".*::", ""); // as FLATTEN and JOIN leave it
      names.add(name);
      columns.add(Column.of(name, typeOf(field.type)));
    }
    RowBuilder.check(columns);
  }

  /** Returns null for a tuple without a value. */
  Point point(Tuple tuple) throws IOException {
    var row = new RowBuilder();
    for (int i = 0; i < columns.size(); i++) {
      Object content = tuple.get(i);
      if (content instanceof DataByteArray) {
        content = ((DataByteArray) content).get();
      } else if (content instanceof Integer) {
        content = ((Integer) content).longValue();
      } else if (content instanceof Float) {
        content = ((Float) content).doubleValue();
      }
      row.set(columns.get(i), names.get(i), content);
    }
    return row.build();
  }

  /** Returns a tuple of {@link #schema}. */
  static Tuple of(Point point) {
    var fields = new ArrayList<Object>(Column.WHOLE.size());
    for (Column column : Column.WHOLE) {
      Object content = column.get(point, null, column.type());
      if (content instanceof byte[]) {
        content = new DataByteArray((byte[]) content);
      } else if (content instanceof Map) {
        content = new HashMap<>((Map<?, ?>) content);
      }
      fields.add(content);
    }
    return TupleFactory.getInstance().newTupleNoCopy(fields);
  }

  static Schema schema() throws FrontendException {
    var schema = new Schema();
    for (Column column : Column.WHOLE) {
      Schema inner = null;
      if (column.type() == Column.Type.PAIRS) {
        inner = new Schema(new FieldSchema(null, DataType.CHARARRAY));
      }
      schema.add(new FieldSchema(column.columnName(), inner, pigType(column.type())));
    }
    return schema;
  }

  private static byte pigType(Column.Type type) {
    switch (type) {
      case TEXT:
        return DataType.CHARARRAY;
      case PAIRS:
        return DataType.MAP;
      case LONG:
        return DataType.LONG;
      case DOUBLE:
        return DataType.DOUBLE;
      case BOOLEAN:
        return DataType.BOOLEAN;
      default:
        return DataType.BYTEARRAY;
    }
  }

  /** Returns null for a type that no column has. */
  private static Column.Type typeOf(byte pigType) {
    if (pigType == DataType.INTEGER) {
      return Column.Type.LONG;
    }
    if (pigType == DataType.FLOAT) {
      return Column.Type.DOUBLE;
    }
    for (Column.Type type : Column.Type.values()) {
      if (pigType(type) == pigType) {
        return type;
      }
    }
    return null;
  }
}
