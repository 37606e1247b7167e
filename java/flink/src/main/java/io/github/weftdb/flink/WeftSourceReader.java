package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Feed;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.Query;
import java.util.Map;
import org.apache.flink.api.connector.source.SourceOutput;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.connector.base.source.reader.SingleThreadMultiplexSourceReaderBase;

/** Emits whole chunks, so that a checkpoint falls between two, where the position is true. */
final class WeftSourceReader<T>
    extends SingleThreadMultiplexSourceReaderBase<
        Feed.Chunk, T, WeftSplit, WeftSourceReader.Progress> {

  /** A split as of the last chunk that was emitted with a position. */
  static final class Progress {
    private WeftSplit split;

    Progress(WeftSplit split) {
      this.split = split;
    }
  }

  private final boolean bounded;

  WeftSourceReader(
      SourceReaderContext context,
      Client client,
      Query query,
      boolean bounded,
      Conversion<Point, T> convert) {
    super(
        () -> new ChunkReader(client, query),
        (chunk, output, progress) -> emit(chunk, convert, output, progress),
        context.getConfiguration(),
        context);
    this.bounded = bounded;
  }

  private static <T> void emit(
      Feed.Chunk chunk, Conversion<Point, T> convert, SourceOutput<T> output, Progress progress) {
    for (Point point : chunk.points()) {
      output.collect(convert.apply(point), Math.floorDiv(point.time(), 1000));
    }
    if (chunk.position() != null) {
      progress.split = progress.split.at(chunk.position());
    }
  }

  @Override
  public void start() {
    askIfIdle();
  }

  @Override
  protected void onSplitFinished(Map<String, Progress> finished) {
    askIfIdle();
  }

  private void askIfIdle() {
    if (bounded && getNumberOfCurrentlyAssignedSplits() == 0) {
      context.sendSplitRequest();
    }
  }

  @Override
  protected Progress initializedState(WeftSplit split) {
    return new Progress(split);
  }

  @Override
  protected WeftSplit toSplitType(String id, Progress progress) {
    return progress.split;
  }
}
