package io.github.weftdb.storm;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Query;
import io.github.weftdb.client.Split;
import io.github.weftdb.client.SplitFeed;
import java.util.List;
import java.util.Map;

/** Shares splits out among its tasks. A task that is started again reads all of its share again. */
final class StoredSpout extends WeftSpout {
  private static final long serialVersionUID = 1L;

  private final Split[] splits;

  StoredSpout(Query query, List<Split> splits) {
    super(query);
    this.splits = splits.toArray(Split[]::new);
  }

  @Override
  void openFeeds(Map<String, Object> config, Client client, int task, int tasks) {
    for (int i = task; i < splits.length; i += tasks) {
      addFeed(new SplitFeed(client, splits[i], null), position -> {});
    }
  }

  @Override
  boolean takesTurns() {
    return false;
  }
}
