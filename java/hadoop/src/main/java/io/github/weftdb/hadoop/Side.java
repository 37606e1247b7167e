package io.github.weftdb.hadoop;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Settings;
import io.github.weftdb.client.Token;
import java.io.IOException;
import java.util.Locale;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.JobContext;

/**
 * One of a job's uses of Weft, each of which has its own settings and token. The settings are the
 * properties {@code weft.input.NAME}, {@code weft.output.NAME} and {@code weft.script.NAME}.
 */
public enum Side {
  INPUT,
  OUTPUT,
  SCRIPT;

  private String prefix() {
    return "weft." + name().toLowerCase(Locale.ROOT) + ".";
  }

  /** Replaces the side's settings. */
  public void set(Configuration configuration, Settings settings) {
    configuration
        .getPropsWithPrefix(prefix())
        .keySet()
        .forEach(n -> configuration.unset(prefix() + n));
    settings.toMap().forEach((name, value) -> configuration.set(prefix() + name, value));
  }

  /** Puts a token among the job's credentials, which are no part of its configuration. */
  public void setToken(Job job, String token) {
    job.getCredentials().addSecretKey(new Text(prefix() + "token"), token.getBytes(UTF_8));
  }

  Settings settings(JobContext job) {
    Configuration configuration = job.getConfiguration();
    var values = configuration.getPropsWithPrefix(prefix());
    // Hadoop would replace ${…} inside a selector or a macro.
    values.replaceAll((name, expanded) -> configuration.getRaw(prefix() + name));
    return new Settings(values);
  }

  /** Returns a client with the token of the job's credentials, or else that of the settings. */
  Client client(JobContext job) throws IOException {
    Settings settings = settings(job);
    var credentials = job.getCredentials();
    byte[] secret =
        credentials == null ? null : credentials.getSecretKey(new Text(prefix() + "token"));
    Token token = secret == null ? Token.of(settings) : () -> new String(secret, UTF_8);
    return new Client(settings, token);
  }
}
