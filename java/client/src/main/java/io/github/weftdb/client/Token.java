package io.github.weftdb.client;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Where a token is kept. It is read for each request, so a long job can be given a new one. */
public interface Token {
  /** Returns null if there is none. */
  String read() throws IOException;

  /** Returns the one in {@code token-file}, or else in the variable {@code token-env}. */
  static Token of(Settings settings) {
    String file = settings.get("token-file");
    if (file == null) {
      String variable = settings.get("token-env");
      return () -> System.getenv(variable == null ? "WEFT_TOKEN" : variable);
    }
    return () -> {
      try {
        return Files.readString(Path.of(file));
      } catch (IOException e) {
        // Without the path, which may be a token that was given by mistake.
        throw new IOException("cannot read the token-file: " + e.getClass().getSimpleName());
      }
    };
  }
}
