package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Feed;
import io.github.weftdb.client.Query;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import org.apache.flink.connector.base.source.reader.RecordsBySplits;
import org.apache.flink.connector.base.source.reader.RecordsWithSplitIds;
import org.apache.flink.connector.base.source.reader.splitreader.SplitReader;
import org.apache.flink.connector.base.source.reader.splitreader.SplitsChange;

/** Takes a chunk from each of a reader's splits in turn, on the reader's fetching thread. */
final class ChunkReader implements SplitReader<Feed.Chunk, WeftSplit> {
  private final Client client;
  private final Query query;
  // By the ids of their splits. The first is the next to be read.
  private final Deque<Map.Entry<String, Feed>> feeds = new ArrayDeque<>();

  ChunkReader(Client client, Query query) {
    this.client = client;
    this.query = query;
  }

  @Override
  public void handleSplitsChanges(SplitsChange<WeftSplit> added) {
    for (WeftSplit split : added.splits()) {
      feeds.add(Map.entry(split.splitId(), split.open(client, query)));
    }
  }

  @Override
  public RecordsWithSplitIds<Feed.Chunk> fetch() throws IOException {
    var records = new RecordsBySplits.Builder<Feed.Chunk>();
    if (feeds.isEmpty()) {
      return records.build();
    }
    String id = feeds.getFirst().getKey();
    Feed.Chunk chunk = feeds.getFirst().getValue().next();
    var read = feeds.removeFirst();
    if (chunk == null) {
      read.getValue().close();
      records.addFinishedSplit(id);
    } else {
      feeds.addLast(read);
      records.add(id, chunk);
    }
    return records.build();
  }

  // A fetch returns by itself, within the settings poll-interval, timeout and retry-for.
  @Override
  public void wakeUp() {}

  @Override
  public void close() throws IOException {
    for (var feed : feeds) {
      feed.getValue().close();
    }
  }
}
