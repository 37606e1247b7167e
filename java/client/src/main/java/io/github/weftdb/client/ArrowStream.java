package io.github.weftdb.client;

import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.HashMap;
import java.util.Map;
import org.apache.arrow.flatbuf.DictionaryBatch;
import org.apache.arrow.flatbuf.Field;
import org.apache.arrow.flatbuf.Message;
import org.apache.arrow.flatbuf.MessageHeader;
import org.apache.arrow.flatbuf.RecordBatch;
import org.apache.arrow.flatbuf.Schema;
import org.apache.arrow.flatbuf.Type;

/**
 * Goes through the batches of an Arrow IPC stream whose columns are flat, as Weft's are.
 *
 * <p>It takes only the messages' classes from Arrow. Arrow's vectors need {@code --add-opens} and
 * memory off the heap, which every JVM of an engine would have to be set up for.
 */
final class ArrowStream {
  private static final int CONTINUATION = -1;
  private static final int MAX_MESSAGE_BYTES = 1 << 28;

  private final DataInputStream in;
  private final Schema schema = new Schema();
  private final Map<String, ArrowColumn> columns = new HashMap<>();
  private final Map<Long, String[]> dictionariesById = new HashMap<>();
  private final Map<String, String[]> dictionaries = new HashMap<>();
  // That of the last message. Its memory is used again.
  private ByteBuffer body = ByteBuffer.allocate(0);

  /** Reads the schema. */
  ArrowStream(InputStream in) throws IOException {
    this.in = new DataInputStream(in);
    Message first = nextMessage();
    if (first == null || first.headerType() != MessageHeader.Schema) {
      throw new IOException("the Arrow stream does not begin with a schema");
    }
    first.header(schema);
  }

  /** Moves to the next batch and returns its number of rows, or -1 at the stream's end marker. */
  int nextBatch() throws IOException {
    for (Message message = nextMessage(); message != null; message = nextMessage()) {
      for (int i = 0; i < message.customMetadataLength(); i++) {
        if ("error".equals(message.customMetadata(i).key())) {
          throw WeftException.cutShort(message.customMetadata(i).value(), null);
        }
      }
      switch (message.headerType()) {
        case MessageHeader.DictionaryBatch:
          takeDictionary((DictionaryBatch) message.header(new DictionaryBatch()));
          break;
        case MessageHeader.RecordBatch:
          return takeColumns((RecordBatch) message.header(new RecordBatch()));
        default:
          throw new IOException("the Arrow stream has a message of type " + message.headerType());
      }
    }
    return -1;
  }

  /** Returns a column of the batch, which is valid until the next. */
  ArrowColumn column(String name) throws IOException {
    return required(columns, name);
  }

  /** Returns the texts that a column's values are the indexes of. */
  String[] dictionary(String name) throws IOException {
    return required(dictionaries, name);
  }

  private static <T> T required(Map<String, T> byColumn, String name) throws IOException {
    T found = byColumn.get(name);
    if (found == null) {
      throw new IOException("the Arrow stream lacks the column " + name + "; is Weft older?");
    }
    return found;
  }

  private void takeDictionary(DictionaryBatch dictionary) {
    var column = new ArrowColumn(dictionary.data(), body, 0, 0, true);
    var texts = new String[Math.toIntExact(dictionary.data().length())];
    for (int i = 0; i < texts.length; i++) {
      texts[i] = column.textAt(i);
    }
    dictionariesById.put(dictionary.id(), texts);
  }

  private int takeColumns(RecordBatch batch) {
    int buffer = 0;
    for (int i = 0; i < schema.fieldsLength(); i++) {
      Field field = schema.fields(i);
      boolean variable = field.typeType() == Type.Utf8 || field.typeType() == Type.Binary;
      if (field.dictionary() != null) {
        dictionaries.put(field.name(), dictionariesById.get(field.dictionary().id()));
        variable = false;
      }
      columns.put(field.name(), new ArrowColumn(batch, body, i, buffer, variable));
      buffer += variable ? 3 : 2;
    }
    return Math.toIntExact(batch.length());
  }

  /** Reads a message and its body. It returns null at the end marker. */
  private Message nextMessage() throws IOException {
    try {
      if (in.readInt() != CONTINUATION) {
        throw new IOException("it is no Arrow stream");
      }
      int length = checked(Integer.reverseBytes(in.readInt()));
      if (length == 0) {
        return null;
      }
      byte[] metadata = new byte[length];
      in.readFully(metadata);
      Message message = Message.getRootAsMessage(ByteBuffer.wrap(metadata));
      int bodyLength = checked(message.bodyLength());
      if (bodyLength > body.capacity()) {
        body = ByteBuffer.allocate(bodyLength).order(ByteOrder.LITTLE_ENDIAN);
      }
      body.limit(bodyLength);
      in.readFully(body.array(), 0, bodyLength);
      return message;
    } catch (EOFException e) {
      throw WeftException.cutShort("the Arrow stream lacks its end", e);
    } catch (IOException e) {
      throw WeftException.cutShort(e.toString(), e);
    }
  }

  private static int checked(long length) throws IOException {
    if (length < 0 || length > MAX_MESSAGE_BYTES) {
      throw new IOException("an Arrow message claims to have " + length + " bytes");
    }
    return (int) length;
  }
}
