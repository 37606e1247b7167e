package io.github.weftdb.storm;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Query;
import java.util.Map;
import org.apache.storm.trident.topology.state.TransactionalState;

/**
 * Shares the setting {@code parts} out among its tasks. The node of a part in ZooKeeper holds the
 * number of parts, a space and its position.
 */
final class FollowingSpout extends WeftSpout {
  private static final long serialVersionUID = 1L;

  private final String name;
  private final String firstPosition;
  private transient TransactionalState positions;

  FollowingSpout(Query query, String name, String firstPosition) {
    super(query);
    if (!name.matches("\\w[\\w.-]*")) {
      throw new IllegalArgumentException("a spout's name must be of letters, digits and ._-");
    }
    this.name = name;
    this.firstPosition = firstPosition;
  }

  @Override
  void openFeeds(Map<String, Object> config, Client client, int task, int tasks) {
    positions = TransactionalState.newUserState(config, "weft-" + name);
    int parts = query.settings().parts(1);
    String prefix = parts + " ";
    for (int part = task; part < parts; part += tasks) {
      String node = "part" + part;
      String kept = (String) positions.getData(node);
      if (kept == null) {
        kept = prefix + firstPosition;
        positions.setData(node, kept);
      }
      if (!kept.startsWith(prefix)) {
        throw new IllegalStateException(
            "the positions named " + name + " are of another number of parts; use a new name");
      }
      addFeed(
          client.follow(query, kept.substring(prefix.length()), part, parts),
          position -> positions.setData(node, prefix + position));
    }
  }

  @Override
  boolean takesTurns() {
    return true;
  }

  @Override
  public void close() {
    super.close();
    if (positions != null) {
      positions.close();
    }
  }
}
