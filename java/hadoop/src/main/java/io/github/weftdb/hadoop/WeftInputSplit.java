package io.github.weftdb.hadoop;

import io.github.weftdb.client.Split;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.hadoop.io.Writable;
import org.apache.hadoop.mapreduce.InputSplit;

/** A split of Weft's, located on its region server. */
public final class WeftInputSplit extends InputSplit implements Writable {
  // Weft makes splits even and does not tell their size. This is that of a full one as Arrow, and
  // more than a block of HDFS, so Pig does not combine them.
  private static final long NOMINAL_BYTES = 160L << 20;

  private Split split;

  public WeftInputSplit() {}

  WeftInputSplit(Split split) {
    this.split = split;
  }

  Split split() {
    return split;
  }

  @Override
  public long getLength() {
    return NOMINAL_BYTES;
  }

  @Override
  public String[] getLocations() {
    return new String[] {split.host()};
  }

  @Override
  public void write(DataOutput out) throws IOException {
    split.write(out);
  }

  @Override
  public void readFields(DataInput in) throws IOException {
    split = Split.read(in);
  }

  @Override
  public String toString() {
    return String.valueOf(split);
  }
}
