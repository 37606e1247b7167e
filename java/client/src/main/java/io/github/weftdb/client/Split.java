package io.github.weftdb.client;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;

/**
 * A part of a read. Whoever has its bytes can read it until it expires, so {@link #toString} leaves
 * them out. It is immutable.
 */
public final class Split implements Serializable {
  private static final long serialVersionUID = 1L;

  private final String host;
  private final String region;
  private final String sealed;
  // Empty if there is none.
  private final String macro;

  Split(String host, String region, String sealed, String macro) {
    this.host = host;
    this.region = region;
    this.sealed = sealed;
    this.macro = macro;
  }

  /** Returns the host of the region server that has the newest rows of its series. */
  public String host() {
    return host;
  }

  String sealed() {
    return sealed;
  }

  /** Returns null if there is none. */
  String macro() {
    return macro.isEmpty() ? null : macro;
  }

  public void write(DataOutput out) throws IOException {
    for (String text : new String[] {host, region, sealed, macro}) {
      PointCodec.writeText(text, out);
    }
  }

  public static Split read(DataInput in) throws IOException {
    return new Split(
        PointCodec.readText(in),
        PointCodec.readText(in),
        PointCodec.readText(in),
        PointCodec.readText(in));
  }

  @Override
  public String toString() {
    return "a split of region " + region + " on " + host;
  }
}
