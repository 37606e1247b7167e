package io.github.weftdb.flink;

import io.github.weftdb.client.Query;
import io.github.weftdb.client.Settings;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSinkFactory;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

/**
 * The tables with {@code 'connector' = 'weft'}. Their options are the settings, and {@code follow}.
 */
public final class WeftTableFactory implements DynamicTableSourceFactory, DynamicTableSinkFactory {
  private static final ConfigOption<Boolean> FOLLOW =
      ConfigOptions.key("follow").booleanType().defaultValue(false);

  @Override
  public String factoryIdentifier() {
    return "weft";
  }

  @Override
  public Set<ConfigOption<?>> requiredOptions() {
    return Set.of(option("url"));
  }

  @Override
  public Set<ConfigOption<?>> optionalOptions() {
    var options = new HashSet<ConfigOption<?>>(Set.of(FOLLOW));
    for (List<String> names : List.of(Settings.OF_CLIENTS, Settings.OF_READS)) {
      names.forEach(name -> options.add(option(name)));
    }
    options.removeAll(requiredOptions());
    return options;
  }

  private static ConfigOption<String> option(String name) {
    return ConfigOptions.key(name).stringType().noDefaultValue();
  }

  @Override
  public DynamicTableSource createDynamicTableSource(Context context) {
    Settings settings = settings(context);
    if (settings.get("selector") == null) {
      settings = settings.with("selector", "~.*{}");
    }
    new Rows(context.getPhysicalRowDataType()); // which checks the columns that a query leaves out
    boolean follows = Configuration.fromMap(context.getCatalogTable().getOptions()).get(FOLLOW);
    return new WeftTableSource(Query.of(settings), follows, context.getPhysicalRowDataType());
  }

  @Override
  public DynamicTableSink createDynamicTableSink(Context context) {
    var rows = new Rows(context.getPhysicalRowDataType());
    rows.checkWritable();
    return new WeftTableSink(settings(context), rows);
  }

  private Settings settings(Context context) {
    var options = new HashMap<>(context.getCatalogTable().getOptions());
    options.remove(FactoryUtil.CONNECTOR.key());
    options.remove(FOLLOW.key());
    var settings = new Settings(options);
    FactoryUtil.createTableFactoryHelper(this, context).validate();
    return settings;
  }
}
