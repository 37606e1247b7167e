package io.github.weftdb.flink;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.core.io.SimpleVersionedSerializer;
import org.apache.flink.core.memory.DataInputDeserializer;
import org.apache.flink.core.memory.DataOutputSerializer;

/** What a source keeps in checkpoints and savepoints. A change needs a new version. */
abstract class StateSerializer<T> implements SimpleVersionedSerializer<T> {
  private static final int VERSION = 1;

  abstract void write(T state, DataOutput out) throws IOException;

  abstract T read(DataInput in) throws IOException;

  @Override
  public int getVersion() {
    return VERSION;
  }

  @Override
  public byte[] serialize(T state) throws IOException {
    var out = new DataOutputSerializer(256);
    write(state, out);
    return out.getCopyOfBuffer();
  }

  @Override
  public T deserialize(int version, byte[] bytes) throws IOException {
    if (version != VERSION) {
      throw new IOException(
          "the state of Weft's source is in version " + version + ", a later one");
    }
    return read(new DataInputDeserializer(bytes));
  }

  /** For a reader's split. */
  static final class OfSplit extends StateSerializer<WeftSplit> {
    @Override
    void write(WeftSplit split, DataOutput out) throws IOException {
      split.write(out);
    }

    @Override
    WeftSplit read(DataInput in) throws IOException {
      return WeftSplit.read(in);
    }
  }

  /** For the splits that the enumerator has not handed out. */
  static final class OfPending extends StateSerializer<List<WeftSplit>> {
    @Override
    void write(List<WeftSplit> splits, DataOutput out) throws IOException {
      out.writeInt(splits.size());
      for (WeftSplit split : splits) {
        split.write(out);
      }
    }

    @Override
    List<WeftSplit> read(DataInput in) throws IOException {
      var splits = new ArrayList<WeftSplit>();
      for (int left = in.readInt(); left > 0; left--) {
        splits.add(WeftSplit.read(in));
      }
      return splits;
    }
  }
}
