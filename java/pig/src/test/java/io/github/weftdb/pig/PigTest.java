package io.github.weftdb.pig;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Await;
import io.github.weftdb.testing.Example;
import io.github.weftdb.testing.Fault;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.log4j.Logger;
import org.apache.log4j.SimpleLayout;
import org.apache.log4j.WriterAppender;
import org.apache.pig.ExecType;
import org.apache.pig.PigServer;
import org.apache.pig.backend.executionengine.ExecJob;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class PigTest {
  @TempDir private Path directory;
  private PigServer pig;

  @BeforeEach
  void start() throws IOException {
    var properties = new Properties();
    properties.setProperty("pig.temp.dir", directory.toString());
    properties.setProperty("hadoop.tmp.dir", directory.toString());
    properties.setProperty("mapreduce.jobtracker.staging.root.dir", directory + "/staging");
    properties.setProperty("mapreduce.task.io.sort.mb", "8");
    properties.setProperty("pig.jobcontrol.sleep", "20");
    pig = new PigServer(ExecType.LOCAL, properties);
    pig.setBatchOn();
  }

  @AfterEach
  void stop() {
    pig.shutdown();
  }

  private static String function(String name, Map<String, String> settings) {
    return settings.entrySet().stream()
        .map(setting -> "'" + setting.toString().replace("'", "\\'") + "'")
        .collect(joining(", ", "io.github.weftdb.pig." + name + "(", ")"));
  }

  private static String load(String selector, Map<String, String> settings) {
    return "LOAD '" + selector + "' USING " + function("WeftLoader", settings) + ";\n";
  }

  private static String store(String alias, App app) {
    return "STORE "
        + alias
        + " INTO '"
        + alias
        + "' USING "
        + function("WeftStorer", app.settings())
        + ";\n";
  }

  private List<ExecJob.JOB_STATUS> run(String script) throws IOException {
    pig.registerScript(new ByteArrayInputStream(script.getBytes(UTF_8)));
    return pig.executeBatch().stream().map(ExecJob::getStatus).distinct().toList();
  }

  @Test
  void copiesAnApp() throws Exception {
    App source = App.source();
    App copy = App.empty();
    String script =
        "points = " + load("~.*{}", source.settings("parts", "3")) + store("points", copy);
    assertEquals(List.of(ExecJob.JOB_STATUS.COMPLETED), run(script));
    copy.assertCopyOf(source);
  }

  @Test
  void runsScriptsAndKeepsLoadersAndStorersApart() throws Exception {
    App first = App.with("1// n{i=a} 1\n=2// 2");
    App second = App.with("1// m{i=b,j=c} 5");
    App ofBags = App.empty();
    App ofRecords = App.empty();
    String addCount = "0 GET DUP SIZE 'n' STORE [ SWAP 'n' LOAD mapper.add 0 0 0 ] MAP";
    String script =
        "DEFINE add "
            + function("WarpScript", first.settings("macro", addCount))
            + ";\n"
            + ("a = " + load("n{}", first.settings("macro", "[ SWAP 10 mapper.mul 0 0 0 ] MAP")))
            + ("b = " + load("m{i=b,j=c}", second.settings()))
            + """
            points = UNION a, b;
            bags = FOREACH (GROUP points BY class) GENERATE FLATTEN(add(points));
            each = FOREACH points GENERATE FLATTEN(add(*));
            records = FOREACH each GENERATE class, time, (int) long_value AS value, labels#'i' AS k;
            """
            + store("bags", ofBags)
            + store("records", ofRecords);
    assertEquals(List.of(ExecJob.JOB_STATUS.COMPLETED), run(script));
    assertEquals("1// m{i=b,j=c}{} 6\n2// n{i=a}{} 22\n=1// 12\n", ofBags.export());
    assertEquals("1// m{k=b}{} 6\n2// n{k=a}{} 21\n=1// 11\n", ofRecords.export());
  }

  @Test
  void theManualsExampleWorks() throws Exception {
    var example = new Example("Pig");
    example.writeTemperatures();
    assertEquals(List.of(ExecJob.JOB_STATUS.COMPLETED), run(example.text));
    assertEquals("1767225660000000// peak{room=a}{} 22.0\n", example.to.export());
  }

  @Test
  void refusesARelationThatHoldsNoPoints() throws Exception {
    App app = App.empty();
    String script =
        "a = "
            + load("n{}", app.settings())
            + "b = FOREACH a GENERATE class, time, 1.5 AS speed;\n"
            + store("b", app);
    Throwable failure = assertThrows(Exception.class, () -> run(script));
    while (failure.getCause() != null) {
      failure = failure.getCause();
    }
    assertTrue(
        failure.getMessage().contains("the column speed, as a label,"), failure.getMessage());
  }

  @ParameterizedTest
  @EnumSource
  void failsOn(Fault fault) throws Exception {
    var log = new StringWriter();
    var appender = new WriterAppender(new SimpleLayout(), log);
    Logger.getRootLogger().addAppender(appender);
    try {
      fault.check(
          settings -> {
            String script = "points = " + load("n{}", settings) + store("points", App.empty());
            assertEquals(List.of(ExecJob.JOB_STATUS.FAILED), run(script));
            // The local runner only logs why, and after it has marked the job as failed.
            Await.until(
                "the cause is logged", () -> log.toString().contains("at io.github.weftdb.client"));
            return new Exception(log.toString());
          });
    } finally {
      Logger.getRootLogger().removeAppender(appender);
    }
  }
}
