package io.github.weftdb.testing;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/** The first block under a heading of docs/engines.md, with the addresses and tokens of a test. */
public final class Example {
  public final App from = App.empty();
  public final App to = App.empty();
  public final String text;

  public Example(String heading) throws Exception {
    String page = Files.readString(Path.of("../../docs/engines.md"));
    Matcher block = Pattern.compile("(?s)# " + heading + "\n.*?```\\w+\n(.*?)```").matcher(page);
    assertTrue(block.find(), heading);
    text =
        block
            .group(1)
            .replace("http://127.0.0.1:8080", App.url())
            .replace("/etc/weft/read.token", from.settings().get("token-file"))
            .replace("/etc/weft/write.token", to.settings().get("token-file"));
  }

  /** Stores what the examples read. */
  public void writeTemperatures() throws Exception {
    from.write("1767225600000000// temperature{room=a} 21.0\n=1767225660000000// 22.0");
  }

  /** Compiles Java statements in a directory, and runs them with one variable and some packages. */
  public <T> void run(Path directory, Class<T> type, String variable, T value, String... packages)
      throws Exception {
    var source = new StringBuilder("import io.github.weftdb.client.*;\n");
    for (String name : packages) {
      source.append("import ").append(name).append(".*;\n");
    }
    source.append(
        "public class Manual { public static void run(%s %s) throws Exception {\n%s}}"
            .formatted(type.getName(), variable, text));
    Path file = Files.writeString(directory.resolve("Manual.java"), source);
    assertEquals(
        0,
        ToolProvider.getSystemJavaCompiler().run(null, null, null, "-proc:none", file.toString()));
    try (var loader = new URLClassLoader(new URL[] {directory.toUri().toURL()})) {
      loader.loadClass("Manual").getMethod("run", type).invoke(null, value);
    }
  }
}
