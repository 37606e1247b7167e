package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.util.StringJoiner;

/** A POST to an endpoint under /api/v0. */
final class Request {
  final String endpoint;
  private final StringJoiner parameters = new StringJoiner("&");
  // If it is null, the parameters are the body.
  private byte[] body;
  private boolean needsToken = true;

  Request(String endpoint) {
    this.endpoint = endpoint;
  }

  /** Adds a parameter, unless its value is null. */
  Request with(String name, Object value) {
    if (value != null) {
      parameters.add(name + "=" + Escapes.escape(value.toString()));
    }
    return this;
  }

  Request withBody(byte[] bytes) {
    body = bytes;
    return this;
  }

  Request needingToken(boolean needed) {
    needsToken = needed;
    return this;
  }

  boolean needsToken() {
    return needsToken;
  }

  String path() {
    boolean inAddress = body != null && parameters.length() > 0;
    return "/api/v0/" + endpoint + (inAddress ? "?" + parameters : "");
  }

  String contentType() {
    return body == null ? "application/x-www-form-urlencoded" : "text/plain";
  }

  byte[] body() {
    return body == null ? parameters.toString().getBytes(US_ASCII) : body;
  }
}
