package io.github.weftdb.client;

import java.io.IOException;
import java.util.List;

/**
 * The feed of one split. A position is how many points have been given, and a digest of their
 * series and times. If the split no longer begins with those, a resumed feed gives all of it again,
 * since passing over that many could miss some.
 */
public final class SplitFeed implements Feed {
  private final Client client;
  private final Split split;
  private final String resumeAt;

  // Null until the first chunk.
  private PointReader reader;
  private long count;
  private long digest;

  /** Resumes at a position, unless that is null. */
  public SplitFeed(Client client, Split split, String position) {
    this.client = client;
    this.split = split;
    this.resumeAt = position;
  }

  @Override
  public Chunk next() throws IOException {
    if (reader == null) {
      open();
      if (resumeAt != null && !skipTo(resumeAt)) {
        reader.close();
        open();
      }
    }
    List<Point> points = read(CHUNK_POINTS);
    return points.isEmpty() ? null : new Chunk(points, position());
  }

  private void open() throws IOException {
    reader = client.read(split);
    count = 0;
    digest = 0;
  }

  /** Reports whether the points that it has passed over are those of the position. */
  private boolean skipTo(String position) throws IOException {
    long wanted = Long.parseLong(position.substring(0, position.indexOf(':')));
    while (count < wanted) {
      if (read((int) Math.min(wanted - count, CHUNK_POINTS)).isEmpty()) {
        return false;
      }
    }
    return position().equals(position);
  }

  private List<Point> read(int most) throws IOException {
    List<Point> points = reader.next(most);
    for (Point point : points) {
      digest = mix(mix(digest ^ point.series().hashCode()) ^ point.time());
    }
    count += points.size();
    return points;
  }

  private static long mix(long bits) {
    return Long.rotateLeft(bits * 0x9e3779b97f4a7c15L, 31);
  }

  private String position() {
    return count + ":" + digest;
  }

  @Override
  public void close() throws IOException {
    if (reader != null) {
      reader.close();
    }
  }
}
