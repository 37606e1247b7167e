package io.github.weftdb.client;

/** The type of a point's value. The order is part of {@link PointCodec}'s bytes. */
public enum Kind {
  LONG,
  DOUBLE,
  BOOLEAN,
  STRING,
  BINARY,
  /** A native histogram, as its text. */
  HISTOGRAM
}
