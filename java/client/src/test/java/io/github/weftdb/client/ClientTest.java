package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Fault;
import io.github.weftdb.testing.Relay;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ClientTest {
  private static final Series N = new Series("n", Map.of());

  private static Client client(App app, String... settings) throws IOException {
    return new Client(new Settings(app.settings(settings)));
  }

  private static Query query(String selector) {
    return Query.of(Settings.of("selector", selector));
  }

  private static List<Point> read(Map<String, String> values) throws IOException {
    var settings = new Settings(values);
    var client = new Client(settings);
    var points = new ArrayList<Point>();
    for (Split split : client.splits(Query.of(settings))) {
      try (PointReader reader = client.read(split)) {
        points.addAll(reader.next(Integer.MAX_VALUE));
      }
    }
    return points;
  }

  private static void assertFails(String phrase, Executable work) {
    String message = assertThrows(Exception.class, work).getMessage();
    assertTrue(message.contains(phrase), message);
  }

  @Test
  void copiesEveryPointThroughTheCodec() throws Exception {
    App source = App.source();
    App copy = App.empty();
    PointWriter writer = client(copy).writer();
    for (Point point : read(source.settings("selector", "~.*{}", "points", "3000"))) {
      var bytes = new ByteArrayOutputStream();
      PointCodec.write(point, new DataOutputStream(bytes));
      writer.write(
          PointCodec.read(new DataInputStream(new ByteArrayInputStream(bytes.toByteArray()))));
    }
    writer.flush();
    copy.assertCopyOf(source);
  }

  @ParameterizedTest
  @EnumSource
  void failsOn(Fault fault) throws Exception {
    fault.check(settings -> assertThrows(WeftException.class, () -> read(settings)));
  }

  @Test
  void takesNoStartOfAStreamForAllOfIt() throws Exception {
    var stream = new AtomicReference<byte[]>();
    Relay.Meddler recorder =
        onward -> {
          Relay.Reply reply = onward.send();
          stream.set(reply.body());
          return reply;
        };
    try (var relay = new Relay("sfetch", recorder)) {
      assertEquals(
          10, read(App.source().settings("url", relay.url(), "selector", "mixed{}")).size());
    }
    for (int length = 0; length < stream.get().length; length++) {
      var start = new ByteArrayInputStream(stream.get(), 0, length);
      assertFails("cut short", () -> new PointReader(start).next(Integer.MAX_VALUE));
    }
  }

  @Test
  void tellsWhyWeftCutAStream() throws Exception {
    App app = App.with(App.counting("n{i=a}", 20_000) + App.counting("n{i=b}", 20_000));
    String last = read(app.settings("selector", "n{}")).get(39_999).series().labels().get("i");
    String macro = "DUP LABELS 'i' GET '" + last + "' == <% 'too late' MSGFAIL %> IFT";
    var failure =
        assertThrows(
            WeftException.class, () -> read(app.settings("selector", "n{}", "macro", macro)));
    assertTrue(failure.getMessage().matches(".*cut short.*too late.*"), failure.getMessage());
  }

  @Test
  void sendsAgainOnlyWhatMayPass() throws Exception {
    App app = App.empty();
    var requests = new AtomicInteger();
    var refusal = new AtomicReference<>(new Relay.Reply(503, "busy".getBytes(UTF_8)));
    Relay.Meddler twiceRefused =
        onward -> requests.incrementAndGet() % 3 == 0 ? onward.send() : refusal.get();
    try (var relay = new Relay("update", twiceRefused)) {
      PointWriter writer = client(app, "url", relay.url()).writer();
      writer.write(Point.of(N, 1, 1));
      writer.flush();
      assertEquals("1// n{}{} 1\n", app.export());

      refusal.set(
          new Relay.Reply(429, ("Active Data Streams limit " + app.token()).getBytes(UTF_8)));
      writer.write(Point.of(N, 2, 2));
      assertFails("with 429: Active Data Streams limit (the token)", writer::flush);
      assertEquals(4, requests.get());
      assertFalse(writer.isFlushed());
    }
  }

  @Test
  void turnsToTheNextAddress() throws Exception {
    App app = App.with("1// n{} 1");
    Relay.Meddler hangingUp =
        onward -> {
          throw new IOException("no answer");
        };
    try (var broken = new Relay("", hangingUp)) {
      for (int i = 0; i < 8; i++) { // the first address is chosen at random
        String both = broken.url() + ", " + App.url() + "/";
        assertEquals(1, read(app.settings("url", both, "selector", "n{}")).size());
      }
      var alone = app.settings("url", broken.url(), "selector", "n{}", "retry-for", "PT0.1S");
      assertFails("no whole answer to /splits", () -> read(alone));
    }
  }

  @Test
  void namesTheRefusalOfALargeWrite() throws Exception {
    App app = App.empty();
    PointWriter writer = client(app, "retry-for", "PT0S").writer();
    app.revoke();
    assertFails("revoked", () -> writer.write(Point.of(N, 1, new byte[8 << 20])));
  }

  @Test
  void resumesASplitOnlyIfItsStartIsTheSame() throws Exception {
    App app = App.with(App.counting("n{}", 10_000));
    Client client = client(app);
    Split split = client.splits(query("n{}")).get(0);
    String position;
    try (var feed = new SplitFeed(client, split, null)) {
      position = feed.next().position();
    }
    try (var feed = new SplitFeed(client, split, position)) {
      assertEquals(10_000 - Feed.CHUNK_POINTS, feed.next().points().size());
      assertNull(feed.next());
    }
    app.post("delete?selector=n%7B%7D&start=9000&end=9000", "");
    try (var feed = new SplitFeed(client, split, position)) {
      assertEquals(Point.of(N, 9999, 9999), feed.next().points().get(0));
    }
  }

  @Test
  void givesAPositionOnlyAtTheEndOfAReply() throws Exception {
    App app = App.empty();
    Client client = client(app);
    String start = client.position(query("n{}"));
    app.write(App.counting("n{}", Feed.CHUNK_POINTS + 1));
    String next;
    try (Feed feed = client.follow(query("n{}"), start, 0, 1)) {
      assertNull(feed.next().position());
      Feed.Chunk last = feed.next();
      assertEquals(List.of(Point.of(N, Feed.CHUNK_POINTS, Feed.CHUNK_POINTS)), last.points());
      next = last.position();
    }
    app.write("-1// n{} 'late'");
    try (Feed feed = client.follow(query("n{}"), next, 0, 1)) {
      assertEquals(List.of(Point.of(N, -1, "late")), feed.next().points());
      app.revoke();
      assertFails("revoked", feed::next);
    }
  }

  @Test
  void aScriptKeepsTypesAndBits() throws Exception {
    App source = App.source();
    List<Point> points = read(source.settings("selector", "~double|mixed|place|long{}"));
    // Scripts have neither histograms nor Prometheus's stale markers.
    points.removeIf(p -> p.kind() == Kind.HISTOGRAM || p.bits() == 0x7ff0000000000002L);
    assertEquals(points, client(source, "macro", "NOOP").script().run(points));
    assertFails("must leave series", () -> client(source, "macro", "SIZE").script().run(points));
  }

  @Test
  void refusesMistakesByName() {
    assertFails("a token is no setting", () -> Settings.of("token", "secret"));
    assertFails("no setting 'selecter'", () -> Settings.of("selecter", "n{}"));
    assertFails("url is missing", () -> new Client(Settings.of()));
    assertFails("url wants addresses", () -> new Client(Settings.of("url", "file:///etc")));
    assertFails(
        "start is 'monday'", () -> Query.of(Settings.of("selector", "n{}", "start", "monday")));
    assertFails("surrogate", () -> Point.of(N, 1, "\ud83e").toString());
    assertFails("no histogram", () -> Point.ofHistogram(N, 1, "H:count=1\n1// other{} 1"));
    assertFails("does not fit a double", () -> Point.of(N, 1, (1L << 53) + 1).doubleValue());

    var settings = Settings.of("url", App.url());
    var failure =
        assertThrows(
            IOException.class, () -> new Client(settings, () -> "se\ncret").splits(query("n{}")));
    assertEquals("the token must be one word of ASCII", failure.getMessage());
  }
}
