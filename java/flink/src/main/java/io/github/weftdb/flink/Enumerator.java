package io.github.weftdb.flink;

import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.connector.source.SplitEnumerator;
import org.apache.flink.api.connector.source.SplitEnumeratorContext;

/**
 * Hands splits out. Stored ones go one at a time to the reader that asks, by preference from its
 * own host. Those of new points never end, so they are all shared out at once.
 */
final class Enumerator implements SplitEnumerator<WeftSplit, List<WeftSplit>> {
  private final SplitEnumeratorContext<WeftSplit> context;
  private final boolean bounded;
  private final List<WeftSplit> pending;

  Enumerator(SplitEnumeratorContext<WeftSplit> context, boolean bounded, List<WeftSplit> pending) {
    this.context = context;
    this.bounded = bounded;
    this.pending = new ArrayList<>(pending);
  }

  @Override
  public void start() {}

  @Override
  public void addReader(int reader) {
    if (bounded) {
      return;
    }
    for (WeftSplit split : List.copyOf(pending)) {
      if (split.part() % context.currentParallelism() == reader) {
        assign(split, reader);
      }
    }
  }

  @Override
  public void handleSplitRequest(int reader, String host) {
    if (!context.registeredReaders().containsKey(reader)) { // it has failed since it asked
      return;
    }
    if (pending.isEmpty()) {
      context.signalNoMoreSplits(reader);
      return;
    }
    assign(pending.stream().filter(s -> s.isOn(host)).findFirst().orElse(pending.get(0)), reader);
  }

  private void assign(WeftSplit split, int reader) {
    pending.remove(split);
    context.assignSplit(split, reader);
  }

  @Override
  public void addSplitsBack(List<WeftSplit> splits, int reader) {
    pending.addAll(splits);
  }

  @Override
  public List<WeftSplit> snapshotState(long checkpoint) {
    return List.copyOf(pending);
  }

  @Override
  public void close() {}
}
