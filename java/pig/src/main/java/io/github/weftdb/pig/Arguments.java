package io.github.weftdb.pig;

import io.github.weftdb.client.Settings;
import java.util.HashMap;

/** The arguments of a function in Pig Latin, each of which is a setting: {@code 'name=value'}. */
final class Arguments {
  private Arguments() {}

  static Settings settings(String... arguments) {
    var values = new HashMap<String, String>();
    for (int i = 0; i < arguments.length; i++) {
      String[] pair = arguments[i].split("=", 2);
      if (pair.length < 2) {
        throw new IllegalArgumentException("argument " + (i + 1) + " is not 'name=value'");
      }
      values.put(pair[0], pair[1]);
    }
    return new Settings(values);
  }
}
