package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.IOException;
import java.io.InputStream;
import java.net.HttpURLConnection;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Calls one deployment with one token. It holds no connection, and is safe for concurrent use. */
public final class Client {
  private final Settings settings;
  private final Transport transport;

  /** Takes the token from where the settings say. */
  public Client(Settings settings) throws IOException {
    this(settings, Token.of(settings));
  }

  public Client(Settings settings, Token token) throws IOException {
    this.settings = settings;
    transport = new Transport(settings, token);
  }

  /** Cuts a read into splits, which come grouped by region server. */
  public List<Split> splits(Query query) throws IOException {
    return splits(query, 1);
  }

  /** Asks for about that many splits or more, unless the setting {@code parts} says otherwise. */
  public List<Split> splits(Query query, int parts) throws IOException {
    if (query.start() > query.end()) {
      return List.of();
    }
    Settings asked = query.settings();
    String macro = Objects.requireNonNullElse(asked.get("macro"), "");
    Request request =
        new Request("splits")
            .with("selector", query.selector())
            .with("start", query.start())
            .with("end", query.end())
            .with("whole", !macro.isEmpty())
            .with("points", asked.get("points"))
            .with("parts", asked.parts(parts))
            .with("ttl", asked.get("ttl"));
    String text = transport.send(request, Client::wholeText);
    var splits = new ArrayList<Split>();
    for (String line : (Iterable<String>) text.lines()::iterator) {
      String[] fields = line.split(" ");
      if (fields.length != 3) {
        throw new IOException("line " + (splits.size() + 1) + " from /splits is no split");
      }
      splits.add(new Split(fields[0], fields[1], fields[2], macro));
    }
    return splits;
  }

  private static String wholeText(HttpURLConnection reply) throws IOException {
    try (InputStream in = reply.getInputStream()) {
      byte[] bytes = in.readAllBytes();
      if (bytes.length < reply.getContentLengthLong()) { // which older JDKs do not notice
        throw WeftException.cutShort("it is shorter than its header says", null);
      }
      return new String(bytes, US_ASCII);
    }
  }

  /** Opens a split, whose series come newest point first. Only one with a macro needs a token. */
  public PointReader read(Split split) throws IOException {
    Request request =
        new Request("sfetch")
            .with("format", "arrow")
            .with("macro", split.macro())
            .withBody(split.sealed().getBytes(US_ASCII))
            .needingToken(split.macro() != null);
    return transport.send(request, reply -> new PointReader(reply.getInputStream()));
  }

  /** Returns the position after which {@link #follow} gives the points written from now on. */
  public String position(Query query) throws IOException {
    try (Follower follower = new Follower(transport, query, null, 0, 1)) {
      return follower.next().position();
    }
  }

  /** Follows one of some parts of a query's series, whatever the times of their points. */
  public Feed follow(Query query, String position, int part, int parts) {
    return new Follower(transport, query, Objects.requireNonNull(position), part, parts);
  }

  /** Returns a writer, which must be flushed. */
  public PointWriter writer() {
    return new PointWriter(transport);
  }

  /** Returns the script of the setting {@code macro}. */
  public Script script() {
    return new Script(transport, settings.required("macro"));
  }
}
