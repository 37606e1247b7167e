package io.github.weftdb.client;

import java.time.Instant;

/** Weft's times are microseconds since 1970. */
public final class Times {
  private static final long PER_SECOND = 1_000_000;

  private Times() {}

  /** Rounds down. It throws an ArithmeticException if the result does not fit. */
  public static long micros(Instant time) {
    long seconds = time.getEpochSecond();
    long micros = time.getNano() / 1000;
    if (seconds < 0) { // or the earliest times would overflow on the way
      seconds++;
      micros -= PER_SECOND;
    }
    return Math.addExact(Math.multiplyExact(seconds, PER_SECOND), micros);
  }

  public static Instant instant(long micros) {
    return Instant.ofEpochSecond(
        Math.floorDiv(micros, PER_SECOND), Math.floorMod(micros, PER_SECOND) * 1000);
  }
}
