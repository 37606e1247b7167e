package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import org.apache.arrow.flatbuf.RecordBatch;

/** One column of an Arrow batch, read where it lies in the batch's body. */
final class ArrowColumn {
  private final ByteBuffer body;
  private final long nulls;
  private final long rows;
  // Where its buffers start. In a column of text or bytes, values holds the offsets into content.
  private final int validity;
  private final int values;
  private final int content;

  /** Takes the column with an index, whose buffers start at another. */
  ArrowColumn(RecordBatch batch, ByteBuffer body, int index, int buffer, boolean variable) {
    this.body = body;
    nulls = batch.nodes(index).nullCount();
    rows = batch.length();
    validity = Math.toIntExact(batch.buffers(buffer).offset());
    values = Math.toIntExact(batch.buffers(buffer + 1).offset());
    content = variable ? Math.toIntExact(batch.buffers(buffer + 2).offset()) : 0;
  }

  boolean has(int row) {
    return nulls == 0 || (nulls < rows && bit(validity, row));
  }

  private boolean bit(int start, int row) {
    return (body.get(start + row / 8) >> (row % 8) & 1) != 0;
  }

  boolean booleanAt(int row) {
    return bit(values, row);
  }

  int intAt(int row) {
    return body.getInt(values + 4 * row);
  }

  long longAt(int row) {
    return body.getLong(values + 8 * row);
  }

  double doubleAt(int row) {
    return body.getDouble(values + 8 * row);
  }

  byte[] bytesAt(int row) {
    ByteBuffer value = body.duplicate();
    value.limit(content + intAt(row + 1)).position(content + intAt(row));
    byte[] bytes = new byte[value.remaining()];
    value.get(bytes);
    return bytes;
  }

  String textAt(int row) {
    return new String(bytesAt(row), UTF_8);
  }
}
