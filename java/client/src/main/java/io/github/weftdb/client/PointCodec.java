package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.Map;

/** Points as bytes, between an engine's tasks. Flink's savepoints hold them, so they must stay. */
public final class PointCodec {
  // The first byte is the kind, and these flags.
  private static final int POSITION = 0x10;
  private static final int ELEVATION = 0x20;
  private static final int KIND = 0x0f;

  private PointCodec() {}

  public static void write(Point point, DataOutput out) throws IOException {
    int position = point.latitude() == null ? 0 : POSITION;
    int elevation = point.elevation() == null ? 0 : ELEVATION;
    out.writeByte(point.kind().ordinal() | position | elevation);
    writeText(point.series().className(), out);
    writePairs(point.series().labels(), out);
    writePairs(point.series().attributes(), out);
    out.writeLong(point.time());
    if (position != 0) {
      out.writeDouble(point.latitude());
      out.writeDouble(point.longitude());
    }
    if (elevation != 0) {
      out.writeLong(point.elevation());
    }
    switch (point.kind()) {
      case STRING:
      case HISTOGRAM:
        writeText((String) point.value(), out);
        break;
      case BINARY:
        writeBytes((byte[]) point.value(), out);
        break;
      default:
        out.writeLong(point.bits());
    }
  }

  public static Point read(DataInput in) throws IOException {
    int shape = in.readUnsignedByte();
    Kind kind = Kind.values()[shape & KIND];
    var series = new Series(readText(in), readPairs(in), readPairs(in));
    long time = in.readLong();
    Double latitude = (shape & POSITION) == 0 ? null : in.readDouble();
    Double longitude = (shape & POSITION) == 0 ? null : in.readDouble();
    Long elevation = (shape & ELEVATION) == 0 ? null : in.readLong();
    long bits = 0;
    Serializable content = null;
    switch (kind) {
      case STRING:
      case HISTOGRAM:
        content = readText(in);
        break;
      case BINARY:
        content = readBytes(in);
        break;
      default:
        bits = in.readLong();
    }
    return new Point(series, time, kind, bits, content, latitude, longitude, elevation);
  }

  /** Unlike {@link DataOutput#writeUTF}, takes text of any length. */
  public static void writeText(String text, DataOutput out) throws IOException {
    writeBytes(Escapes.utf8(text), out);
  }

  public static String readText(DataInput in) throws IOException {
    return new String(readBytes(in), UTF_8);
  }

  private static void writeBytes(byte[] bytes, DataOutput out) throws IOException {
    out.writeInt(bytes.length);
    out.write(bytes);
  }

  private static byte[] readBytes(DataInput in) throws IOException {
    byte[] bytes = new byte[in.readInt()];
    in.readFully(bytes);
    return bytes;
  }

  private static void writePairs(Map<String, String> pairs, DataOutput out) throws IOException {
    out.writeInt(pairs.size());
    for (var pair : pairs.entrySet()) {
      writeText(pair.getKey(), out);
      writeText(pair.getValue(), out);
    }
  }

  private static Map<String, String> readPairs(DataInput in) throws IOException {
    var pairs = new HashMap<String, String>();
    for (int left = in.readInt(); left > 0; left--) {
      pairs.put(readText(in), readText(in));
    }
    return pairs;
  }
}
