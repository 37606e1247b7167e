package io.github.weftdb.client;

import java.io.IOException;

/** A request that Weft refused, or that got no whole answer. Its message holds no token. */
public final class WeftException extends IOException {
  private static final long serialVersionUID = 1L;

  private final int status;

  WeftException(int status, String message, Throwable cause) {
    super(message, cause);
    this.status = status;
  }

  static WeftException cutShort(String why, Throwable cause) {
    return new WeftException(0, "Weft's reply was cut short: " + why, cause);
  }

  /** Returns the HTTP status, or 0 if no whole answer came. */
  public int status() {
    return status;
  }

  /** Reports whether the same request may succeed later. */
  public boolean mayPass() {
    switch (status) {
      case 0:
      case 408:
      case 502:
      case 503:
      case 504:
        return true;
      case 429:
        return !getMessage().contains("Active Data Streams limit");
      default:
        return false;
    }
  }
}
