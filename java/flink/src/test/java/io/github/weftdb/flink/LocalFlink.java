package io.github.weftdb.flink;

import org.apache.flink.configuration.Configuration;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;

/** Flink in this process, on loopback. */
final class LocalFlink {
  private LocalFlink() {}

  /** Takes options beside those that all tests have: a name, its value, and so on. */
  static StreamExecutionEnvironment environment(String... options) {
    var configuration = new Configuration();
    for (String host :
        new String[] {"jobmanager.bind-host", "taskmanager.bind-host", "rest.bind-address"}) {
      configuration.setString(host, "127.0.0.1");
    }
    configuration.setString("rest.bind-port", "0");
    configuration.setString("restart-strategy.type", "none");
    configuration.setString("pekko.ask.timeout", "4 min");
    configuration.setString("heartbeat.timeout", "4 min");
    for (int i = 0; i < options.length; i += 2) {
      configuration.setString(options[i], options[i + 1]);
    }
    return StreamExecutionEnvironment.createLocalEnvironment(2, configuration);
  }
}
