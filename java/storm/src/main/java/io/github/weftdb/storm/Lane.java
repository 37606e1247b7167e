package io.github.weftdb.storm;

import io.github.weftdb.client.Feed;
import io.github.weftdb.client.Point;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Consumer;

/**
 * One feed of a spout. It reads a chunk ahead on another thread, so that the spout never waits, and
 * reports a position once every point before it has been acknowledged. It is for one thread.
 */
final class Lane {
  // So many chunks may wait for acknowledgements, which bounds the points kept for a replay.
  private static final int OPEN_CHUNKS = 4;

  private final Feed feed;
  private final ExecutorService reading;
  private final Consumer<String> reached;
  // Oldest first. The last is the one that unsent belongs to.
  private final Deque<OpenChunk> open = new ArrayDeque<>();
  private Iterator<Point> unsent = Collections.emptyIterator();
  // Null before the first chunk is asked for.
  private Future<Feed.Chunk> ahead;
  private boolean ended;

  private static final class OpenChunk {
    final String position;
    int unacknowledged;

    OpenChunk(Feed.Chunk chunk) {
      position = chunk.position();
      unacknowledged = chunk.points().size();
    }
  }

  /** A point on its way, and its tuple's message id. */
  final class Message {
    final Point point;
    private final OpenChunk chunk;

    private Message(Point point, OpenChunk chunk) {
      this.point = point;
      this.chunk = chunk;
    }

    void acknowledge() {
      chunk.unacknowledged--;
      closeChunks();
    }
  }

  Lane(Feed feed, ExecutorService reading, Consumer<String> reached) {
    this.feed = feed;
    this.reading = reading;
    this.reached = reached;
  }

  /** Returns null if no point is at hand. */
  Message poll() {
    if (!unsent.hasNext() && !ended && open.size() < OPEN_CHUNKS) {
      takeChunk();
    }
    return unsent.hasNext() ? new Message(unsent.next(), open.getLast()) : null;
  }

  /** Reports whether every point has been given out. */
  boolean hasEnded() {
    return ended;
  }

  private void takeChunk() {
    if (ahead == null) {
      ahead = reading.submit(feed::next);
    }
    if (!ahead.isDone()) {
      return;
    }
    Feed.Chunk chunk;
    try {
      chunk = ahead.get();
    } catch (ExecutionException | InterruptedException e) {
      throw new IllegalStateException("cannot read from Weft: " + e.getMessage(), e);
    }
    if (chunk == null) {
      ended = true;
      close();
      return;
    }
    ahead = reading.submit(feed::next);
    open.add(new OpenChunk(chunk));
    unsent = chunk.points().iterator();
    closeChunks();
  }

  private void closeChunks() {
    while (!open.isEmpty() && open.getFirst().unacknowledged == 0) {
      String position = open.removeFirst().position;
      if (position != null) {
        reached.accept(position);
      }
    }
  }

  /** Closes the feed once the chunk that is being read has come. */
  void close() {
    reading.submit(
        () -> {
          feed.close();
          return null;
        });
  }
}
