package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Point;
import io.github.weftdb.client.Query;
import io.github.weftdb.client.Settings;
import io.github.weftdb.client.Split;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.api.connector.source.Boundedness;
import org.apache.flink.api.connector.source.Source;
import org.apache.flink.api.connector.source.SourceReader;
import org.apache.flink.api.connector.source.SourceReaderContext;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;
import org.apache.flink.api.java.typeutils.ResultTypeQueryable;
import org.apache.flink.core.io.SimpleVersionedSerializer;

/** Stored points or new ones. A record's timestamp is its point's, in milliseconds. */
public final class WeftSource<T>
    implements Source<T, WeftSplit, List<WeftSplit>>, ResultTypeQueryable<T> {
  private static final long serialVersionUID = 1L;

  private final Query query;
  // Null in a source of stored points.
  private final String firstPosition;
  private final Conversion<Point, T> convert;
  private final TypeInformation<T> type;

  /** Returns a bounded source of the points that are stored. */
  public static WeftSource<Point> stored(Settings settings) {
    return new WeftSource<>(Query.of(settings), null, point -> point, new PointType());
  }

  /**
   * Returns an unbounded source of the points that are written after this call. It asks Weft for
   * the position here, so that a job that fails before its first checkpoint misses none either.
   */
  public static WeftSource<Point> following(Settings settings) throws IOException {
    Query query = Query.of(settings);
    String now = new Client(settings).position(query);
    return new WeftSource<>(query, now, point -> point, new PointType());
  }

  WeftSource(
      Query query, String firstPosition, Conversion<Point, T> convert, TypeInformation<T> type) {
    this.query = query;
    this.firstPosition = firstPosition;
    this.convert = convert;
    this.type = type;
  }

  private boolean isBounded() {
    return firstPosition == null;
  }

  @Override
  public Boundedness getBoundedness() {
    return isBounded() ? Boundedness.BOUNDED : Boundedness.CONTINUOUS_UNBOUNDED;
  }

  @Override
  public TypeInformation<T> getProducedType() {
    return type;
  }

  @Override
  public SplitEnumerator<WeftSplit, List<WeftSplit>> createEnumerator(
      SplitEnumeratorContext<WeftSplit> context) throws IOException {
    var splits = new ArrayList<WeftSplit>();
    if (isBounded()) {
      List<Split> stored = new Client(query.settings()).splits(query, context.currentParallelism());
      for (Split split : stored) {
        splits.add(new WeftSplit(splits.size(), stored.size(), split, null));
      }
    } else {
      int parts = query.settings().parts(context.currentParallelism());
      for (int part = 0; part < parts; part++) {
        splits.add(new WeftSplit(part, parts, null, firstPosition));
      }
    }
    return restoreEnumerator(context, splits);
  }

  @Override
  public SplitEnumerator<WeftSplit, List<WeftSplit>> restoreEnumerator(
      SplitEnumeratorContext<WeftSplit> context, List<WeftSplit> pending) {
    return new Enumerator(context, isBounded(), pending);
  }

  @Override
  public SourceReader<T, WeftSplit> createReader(SourceReaderContext context) throws IOException {
    return new WeftSourceReader<>(
        context, new Client(query.settings()), query, isBounded(), convert);
  }

  @Override
  public SimpleVersionedSerializer<WeftSplit> getSplitSerializer() {
    return new StateSerializer.OfSplit();
  }

  @Override
  public SimpleVersionedSerializer<List<WeftSplit>> getEnumeratorCheckpointSerializer() {
    return new StateSerializer.OfPending();
  }
}
