package io.github.weftdb.client;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Makes any text safe inside a name, a string value or a selector. */
final class Escapes {
  private static final String HEX = "0123456789ABCDEF";

  private Escapes() {}

  /** Appends text with each byte but those of letters, digits and {@code .-_} as {@code %XX}. */
  static StringBuilder append(StringBuilder to, String text) {
    for (byte b : utf8(text)) {
      if (isPlain(b)) {
        to.append((char) b);
      } else {
        appendHex(to.append('%'), b);
      }
    }
    return to;
  }

  /** Refuses half of a surrogate pair, which Java would turn into a question mark. */
  static byte[] utf8(String text) {
    if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
      throw new IllegalArgumentException("a text has half of a surrogate pair, which UTF-8 lacks");
    }
    return text.getBytes(UTF_8);
  }

  static String escape(String text) {
    return append(new StringBuilder(), text).toString();
  }

  static void appendHex(StringBuilder to, byte b) {
    to.append(HEX.charAt(b >> 4 & 15)).append(HEX.charAt(b & 15));
  }

  private static boolean isPlain(byte b) {
    return b > 0 && (Character.isLetterOrDigit(b) || ".-_".indexOf(b) >= 0);
  }
}
