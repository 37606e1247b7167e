package io.github.weftdb.testing;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;

/** What may happen between the making of a split and its end, and must fail the task. */
public enum Fault {
  EXPIRED_SPLIT("the split expired"),
  REVOKED_TOKEN("revoked"),
  CUT_STREAM("cut short");

  /** Reads with some settings, and returns the failure. */
  public interface Read {
    Throwable failure(Map<String, String> settings) throws Exception;
  }

  private final String phrase;

  Fault(String phrase) {
    this.phrase = phrase;
  }

  /** Checks that a read fails with the cause, and without the token. */
  public void check(Read read) throws Exception {
    App app = App.with(App.counting("n{}", 10_000));
    var revoked = new AtomicBoolean();
    Relay.Meddler meddler =
        onward -> {
          if (this == REVOKED_TOKEN && !revoked.getAndSet(true)) {
            app.revoke();
          }
          Relay.Reply whole = onward.send();
          if (this != CUT_STREAM) {
            return whole;
          }
          // After the first batch, and with no fault that HTTP could show.
          return new Relay.Reply(200, Arrays.copyOf(whole.body(), whole.body().length - 10_000));
        };
    try (var relay = new Relay("sfetch", meddler)) {
      String ttl = this == EXPIRED_SPLIT ? "1" : "P1D";
      var settings = app.settings("url", relay.url(), "selector", "n{}", "ttl", ttl, "parts", "1");
      var trace = new StringWriter();
      read.failure(settings).printStackTrace(new PrintWriter(trace));
      assertTrue(trace.toString().contains(phrase), trace.toString());
      assertFalse(trace.toString().contains(app.token()));
    }
  }
}
