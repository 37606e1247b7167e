package io.github.weftdb.flink;

import io.github.weftdb.client.Settings;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.sink.DynamicTableSink;
import org.apache.flink.table.connector.sink.SinkV2Provider;

/** A table that takes points. It takes no updates, since it could not retract a point. */
final class WeftTableSink implements DynamicTableSink {
  private final Settings settings;
  private final Rows rows;

  WeftTableSink(Settings settings, Rows rows) {
    this.settings = settings;
    this.rows = rows;
  }

  @Override
  public ChangelogMode getChangelogMode(ChangelogMode requested) {
    return ChangelogMode.insertOnly();
  }

  @Override
  public SinkRuntimeProvider getSinkRuntimeProvider(Context context) {
    return SinkV2Provider.of(new WeftSink<>(settings, rows::point));
  }

  @Override
  public DynamicTableSink copy() {
    return new WeftTableSink(settings, rows);
  }

  @Override
  public String asSummaryString() {
    return "Weft";
  }
}
