package io.github.weftdb.storm;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import io.github.weftdb.client.Settings;
import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Await;
import io.github.weftdb.testing.Example;
import io.github.weftdb.testing.Relay;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.storm.Config;
import org.apache.storm.LocalCluster;
import org.apache.storm.shade.org.apache.zookeeper.server.ServerCnxnFactory;
import org.apache.storm.shade.org.apache.zookeeper.server.ZooKeeperServer;
import org.apache.storm.topology.TopologyBuilder;
import org.apache.storm.tuple.Fields;
import org.apache.storm.utils.Utils;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.io.TempDir;

/** Runs on Storm's local cluster, with a ZooKeeper on loopback. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class TopologyTest {
  private final Map<String, Object> config = new HashMap<>(Utils.readDefaultConfig());
  private ServerCnxnFactory zooKeeper;
  private LocalCluster storm;

  @BeforeAll
  void start(@TempDir Path directory) throws Exception {
    System.setProperty("zookeeper.forceSync", "no");
    zooKeeper = ServerCnxnFactory.createFactory(new InetSocketAddress("127.0.0.1", 0), 0);
    zooKeeper.startup(new ZooKeeperServer(directory.toFile(), directory.toFile(), 10_000));
    Map<String, Object> daemons =
        Map.of(
            Config.STORM_ZOOKEEPER_SERVERS,
            List.of("127.0.0.1"),
            Config.STORM_ZOOKEEPER_PORT,
            zooKeeper.getLocalPort(),
            Config.STORM_ZOOKEEPER_SESSION_TIMEOUT,
            200_000,
            "supervisor.monitor.frequency.secs",
            1);
    config.putAll(daemons);
    storm = new LocalCluster.Builder().withDaemonConf(daemons).withSupervisors(1).build();
  }

  @AfterAll
  void stop() throws Exception {
    storm.close();
    zooKeeper.shutdown();
  }

  private void submit(String name, TopologyBuilder topology) throws Exception {
    var settings = new Config();
    settings.put(Config.TOPOLOGY_TESTING_ALWAYS_TRY_SERIALIZE, true); // as between workers
    storm.submitTopology(name, settings, topology.createTopology());
  }

  @Test
  void copiesAnAppThoughWritesFail() throws Exception {
    App source = App.source();
    App copy = App.empty();
    var writes = new AtomicInteger();
    Relay.Meddler away =
        onward -> writes.incrementAndGet() <= 2 ? new Relay.Reply(503, new byte[0]) : onward.send();
    try (var relay = new Relay("update", away)) {
      var topology = new TopologyBuilder();
      topology.setSpout(
          "read",
          WeftSpout.stored(new Settings(source.settings("selector", "~.*{}", "parts", "3"))),
          2);
      topology
          .setBolt(
              "write",
              new WeftBolt(new Settings(copy.settings("url", relay.url(), "retry-for", "PT0S"))),
              2)
          .fieldsGrouping("read", new Fields("series"));
      submit("copy", topology);
      String expected = source.export();
      long points = expected.lines().count();
      Await.until("the copy is whole", () -> copy.export().lines().count() >= points);
      copy.assertCopyOf(source);
    }
  }

  @Test
  void runsAScriptOnNewPoints() throws Exception {
    App app = App.with("1// n{i=old} 1");
    App result = App.empty();
    var topology = new TopologyBuilder();
    topology.setSpout(
        "read",
        WeftSpout.following("script", new Settings(app.settings("selector", "n{}", "parts", "3"))),
        2);
    topology
        .setBolt(
            "script",
            new WarpScriptBolt(
                new Settings(app.settings("macro", "[ SWAP 10 mapper.mul 0 0 0 ] MAP"))))
        .shuffleGrouping("read");
    topology
        .setBolt("write", new WeftBolt(new Settings(result.settings())))
        .shuffleGrouping("script");
    app.write("2// n{i=a} 2\n3// n{i=b} 3");
    submit("script", topology);
    Await.until("both points are written", () -> result.export().lines().count() >= 2);
    assertEquals("2// n{i=a}{} 20\n3// n{i=b}{} 30\n", result.export());
  }

  @Test
  void theManualsExampleWorks(@TempDir Path directory) throws Exception {
    var example = new Example("Storm");
    var topology = new TopologyBuilder();
    example.run(
        directory,
        TopologyBuilder.class,
        "topology",
        topology,
        "io.github.weftdb.storm",
        "org.apache.storm.tuple");
    example.writeTemperatures();
    submit("manual", topology);
    Await.until("both points are written", () -> example.to.export().lines().count() >= 2);
    example.to.assertCopyOf(example.from);
  }

  @Test
  void aSpoutGoesOnFromWhatWasAcknowledged() throws Exception {
    App app = App.empty();
    var settings = new Settings(app.settings("selector", "n{}", "poll-interval", "PT0.02S"));
    try (var first = new SpoutDriver(WeftSpout.following("resumed", settings), config)) {
      app.write("1// n{} 1");
      first.spout.ack(first.next("1// n{} 1"));
      app.write("2// n{} 2");
      first.spout.fail(first.next("2// n{} 2"));
      first.next("2// n{} 2");
      app.write("3// n{} 3");
      first.spout.ack(first.next("3// n{} 3"));
    }
    app.write("4// n{} 4");
    try (var second = new SpoutDriver(WeftSpout.following("resumed", settings), config)) {
      for (String line : List.of("2// n{} 2", "3// n{} 3", "4// n{} 4")) {
        second.next(line);
      }
    }
    WeftSpout recut = WeftSpout.following("resumed", settings.with("parts", "2"));
    assertThrows(IllegalStateException.class, () -> new SpoutDriver(recut, config));
    recut.close();
  }
}
