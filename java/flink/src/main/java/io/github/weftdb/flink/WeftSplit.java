package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Feed;
import io.github.weftdb.client.PointCodec;
import io.github.weftdb.client.Query;
import io.github.weftdb.client.Split;
import io.github.weftdb.client.SplitFeed;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import org.apache.flink.api.connector.source.SourceSplit;

/** One of the parts of a source, and how far it has been read. It is immutable. */
public final class WeftSplit implements SourceSplit {
  private final int part;
  private final int parts;
  // Null in a source of new points.
  private final Split stored;
  // Null at the start of a stored split.
  private final String position;

  WeftSplit(int part, int parts, Split stored, String position) {
    this.part = part;
    this.parts = parts;
    this.stored = stored;
    this.position = position;
  }

  @Override
  public String splitId() {
    return Integer.toString(part);
  }

  int part() {
    return part;
  }

  boolean isOn(String host) {
    return stored != null && stored.host().equalsIgnoreCase(host);
  }

  WeftSplit at(String later) {
    return new WeftSplit(part, parts, stored, later);
  }

  Feed open(Client client, Query query) {
    if (stored == null) {
      return client.follow(query, position, part, parts);
    }
    return new SplitFeed(client, stored, position);
  }

  void write(DataOutput out) throws IOException {
    out.writeInt(part);
    out.writeInt(parts);
    out.writeBoolean(stored != null);
    if (stored != null) {
      stored.write(out);
    }
    PointCodec.writeText(position == null ? "" : position, out);
  }

  static WeftSplit read(DataInput in) throws IOException {
    int part = in.readInt();
    int parts = in.readInt();
    Split stored = in.readBoolean() ? Split.read(in) : null;
    String position = PointCodec.readText(in);
    return new WeftSplit(part, parts, stored, position.isEmpty() ? null : position);
  }

  @Override
  public String toString() {
    return "part " + part + " of " + parts + (stored == null ? "" : ", " + stored);
  }
}
