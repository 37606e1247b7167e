package io.github.weftdb.flink;

import static java.util.stream.Collectors.joining;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.github.weftdb.client.Times;
import io.github.weftdb.testing.App;
import io.github.weftdb.testing.Await;
import io.github.weftdb.testing.Example;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.flink.table.api.TableResult;
import org.apache.flink.table.api.bridge.java.StreamTableEnvironment;
import org.apache.flink.types.Row;
import org.apache.flink.util.ExceptionUtils;
import org.junit.jupiter.api.Test;

class SqlTest {
  private static final String WHOLE =
      """
      class STRING, labels MAP<STRING, STRING>, attributes MAP<STRING, STRING>,
      `time` TIMESTAMP_LTZ(6), latitude DOUBLE, longitude DOUBLE, elevation BIGINT,
      long_value BIGINT, double_value DOUBLE, boolean_value BOOLEAN, string_value STRING,
      binary_value BYTES, histogram_value STRING
      """;
  private static final String BY_HOST =
      "class STRING, host STRING, `time` TIMESTAMP_LTZ(6), `value` DOUBLE";

  private TableEnvironment tables = environment("batch");

  private static TableEnvironment environment(String mode) {
    var tables =
        StreamTableEnvironment.create(LocalFlink.environment("execution.runtime-mode", mode));
    tables.getConfig().setLocalTimeZone(ZoneId.of("UTC"));
    return tables;
  }

  private void create(String name, String columns, Map<String, String> settings) {
    String options =
        settings.entrySet().stream()
            .map(setting -> "'%s' = '%s'".formatted(setting.getKey(), setting.getValue()))
            .collect(joining(", "));
    tables.executeSql(
        "CREATE TABLE %s (%s) WITH ('connector' = 'weft', %s)".formatted(name, columns, options));
  }

  private List<Row> select(String query) throws Exception {
    var rows = new ArrayList<Row>();
    try (var results = tables.executeSql(query).collect()) {
      results.forEachRemaining(rows::add);
    }
    return rows;
  }

  @Test
  void copiesAnApp() throws Exception {
    App source = App.source();
    App copy = App.empty();
    create("weft", WHOLE, source.settings());
    create("copied", WHOLE, copy.settings());
    tables.executeSql("INSERT INTO copied SELECT * FROM weft").await();
    copy.assertCopyOf(source);
  }

  /** The values are quarters, so that their sums are exact in any order. */
  @Test
  void hourlyMeansByLabelAreWarpScripts() throws Exception {
    var random = new Random(19);
    var lines = new StringBuilder();
    for (int i = 0; i < 5000; i++) {
      long time = 1767225600_000000L + random.nextInt(24 * 60) * 60_000_000L;
      lines.append(
          "%d// cpu{host=h%d,core=%d} %s\n"
              .formatted(time, random.nextInt(3), random.nextInt(4), random.nextInt(400) / 4.0));
    }
    App app = App.with(lines + "1767225600000000// other{host=h0} 'text'");
    create("weft", BY_HOST, app.settings());
    assertMeansAgree(app, "cpu", "host", "class = 'cpu'", 0);
  }

  @Test
  void hourlyMeansOfRealSeriesAreWarpScripts() throws Exception {
    App source = App.source();
    assumeFalse(
        source.post("find?selector=~nab.*%7B%7D", "").isEmpty(), "no real series are at hand");
    create("weft", BY_HOST.replace("host", "kind"), source.settings("selector", "~nab.*{}"));
    assertMeansAgree(source, "~nab.*", "kind", "TRUE", 1e-12); // sums depend on their order
  }

  private void assertMeansAgree(
      App app, String className, String label, String condition, double error) throws Exception {
    // A bucket is named by its last microsecond.
    String script =
        """
        [ $token '%1$s' {} NOW NOW ] FETCH [ SWAP mapper.todouble 0 0 0 ] MAP [ '%2$s' ] PARTITION
        <%%
          MERGE 'series' STORE '%2$s' GET 'key' STORE
          [ $series bucketizer.mean $series LASTTICK 1 h / 1 + 1 h * 1 - 1 h 0 ] BUCKETIZE 0 GET
          <%% 'mean' STORE [ $key $mean 0 GET 1 + 1 h - $mean 4 GET ] %%> FOREACH
        %%> FOREACH
        """
            .formatted(className, label);
    var expected = new TreeMap<String, Double>();
    Matcher mean = Pattern.compile("\\[\"(.*?)\",(\\d+),(.*?)]").matcher(app.post("exec", script));
    while (mean.find()) {
      Instant hour = Times.instant(Long.parseLong(mean.group(2)));
      expected.put(mean.group(1) + " " + hour, Double.valueOf(mean.group(3)));
    }
    List<Row> rows =
        select(
            """
            SELECT %1$s, FLOOR(`time` TO HOUR), AVG(`value`) FROM weft WHERE %2$s
            GROUP BY %1$s, FLOOR(`time` TO HOUR)
            """
                .formatted(label, condition));
    assertTrue(expected.size() >= 72);
    assertEquals(expected.size(), rows.size());
    for (Row row : rows) {
      String key = row.getField(0) + " " + row.getField(1);
      assertEquals(expected.get(key), row.<Double>getFieldAs(2), error * expected.get(key), key);
    }
    System.out.println(rows.size() + " hourly means of " + className + " agree.");
  }

  @Test
  void conditionsNarrowTheReadAndStayText() throws Exception {
    App app =
        App.with(
            """
            1// n{host=a%2Cb%3D.%2A%7D%20,dc=x} 1
            =2000000// 2
            =3000000// 3
            2000000// n{host=c%7Cd,dc=x} 4
            2000000// n{host=c,dc=x} 5
            2000000// n{dc=x}{host=c%7Cd} 6
            2000000// n{host=c%7Cd,dc=y} 7
            2000000// m{host=c%7Cd,dc=x} 8
            """);
    String columns = BY_HOST + ", labels MAP<STRING, STRING>";
    create("weft", columns, app.settings("selector", "~.*{dc=x}"));
    tables.getConfig().setLocalTimeZone(ZoneId.of("Asia/Tokyo"));
    String where =
        """
         WHERE host IN ('a,b=.*} ', 'c|d') AND class = 'n' AND labels['dc'] IN ('x', 'y')
        AND `time` > CAST(TIMESTAMP '1970-01-01 09:00:01' AS TIMESTAMP_LTZ(6))
        AND TO_TIMESTAMP_LTZ(2, 0) >= `time`
        """;
    assertEquals(List.of(2.0, 4.0), values("weft" + where));
    app.write("200000000000// n{dc=x} 'two days late'");
    String local =
        "`time` BETWEEN TIMESTAMP '1970-01-01 09:00:02.5' AND TIMESTAMP '1970-01-01 09:00:03'";
    assertEquals(List.of(3.0), values("weft WHERE " + local));

    // What is left out does not reach Flink: its values would not fit the column.
    app.write(
        """
        2000000// n{host=c,dc=x} 'another label'
        2000000// m{host=c%7Cd,dc=x} 'another class'
        999999// n{host=c%7Cd,dc=x} 'too early'
        =2000001// 'too late'
        """);
    assertEquals(List.of(2.0, 4.0), values("weft" + where));
    assertFalse(tables.explainSql("SELECT * FROM weft" + where).contains(app.token()));
  }

  private List<Double> values(String from) throws Exception {
    return select("SELECT `value` FROM " + from).stream()
        .map(row -> row.<Double>getFieldAs(0))
        .sorted()
        .toList();
  }

  @Test
  void conditionsOnWhatAMacroMakesAreLeftToFlink() throws Exception {
    App app = App.with("1// n{host=a} 1");
    String macro = "{ ''host'' ''b'' } RELABEL 10 TIMESHIFT";
    create("weft", "host STRING, `time` BIGINT, `value` DOUBLE", app.settings("macro", macro));
    assertEquals(List.of(1.0), values("weft WHERE host = 'b' AND `time` >= 5"));
  }

  @Test
  void followsNewPoints() throws Exception {
    tables = environment("streaming");
    App app = App.with("1// n{host=a} 1.5");
    App copy = App.empty();
    create("weft", BY_HOST, app.settings("follow", "true"));
    create("copied", BY_HOST, copy.settings());
    TableResult job = tables.executeSql("INSERT INTO copied SELECT * FROM weft WHERE host = 'a'");
    try {
      app.write("2// n{host=b} 2.5\n0// n{host=a} 3.5");
      Await.until("a point is copied", () -> !copy.export().isEmpty());
      assertEquals("0// n{host=a}{} 3.5\n", copy.export());
    } finally {
      job.getJobClient().orElseThrow().cancel().get();
    }
  }

  @Test
  void theManualsExampleWorks() throws Exception {
    var example = new Example("SQL");
    example.writeTemperatures();
    String[] statements = example.text.split(";");
    tables.executeSql(statements[0]);
    assertEquals("[+I[a, 2026-01-01T00:00:00Z, 21.5]]", select(statements[1]).toString());
  }

  @Test
  void refusesATableThatCannotBe() throws Exception {
    App app = App.empty();
    create("coarse", "`time` TIMESTAMP(3)", app.settings());
    create("secret", BY_HOST, app.settings("token", app.token()));
    for (var table :
        Map.of("coarse", "TIMESTAMP_LTZ(6) or BIGINT", "secret", "a token is no setting")
            .entrySet()) {
      var failure = assertThrows(Exception.class, () -> select("SELECT * FROM " + table.getKey()));
      String trace = ExceptionUtils.stringifyException(failure);
      assertTrue(trace.contains(table.getValue()), trace);
      assertFalse(trace.contains(app.token()));
    }
  }
}
