package io.github.weftdb.flink;

import io.github.weftdb.client.Client;
import io.github.weftdb.client.Query;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsFilterPushDown;
import org.apache.flink.table.connector.source.abilities.SupportsProjectionPushDown;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.DataType;

/** A table of stored points, or of new ones. */
final class WeftTableSource
    implements ScanTableSource, SupportsFilterPushDown, SupportsProjectionPushDown {
  private final boolean follows;
  private Query query;
  private DataType rowType;

  WeftTableSource(Query query, boolean follows, DataType rowType) {
    this.query = query;
    this.follows = follows;
    this.rowType = rowType;
  }

  @Override
  public ChangelogMode getChangelogMode() {
    return ChangelogMode.insertOnly();
  }

  @Override
  public Result applyFilters(List<ResolvedExpression> conditions) {
    var used = new ArrayList<ResolvedExpression>();
    if (query.settings().get("macro") != null) { // the conditions are on what it makes
      return Result.of(used, conditions);
    }
    for (ResolvedExpression condition : conditions) {
      Query narrowed = Pushdown.narrow(query, condition, !follows);
      if (narrowed != query) {
        used.add(condition);
        query = narrowed;
      }
    }
    return Result.of(used, conditions);
  }

  @Override
  public boolean supportsNestedProjection() {
    return false;
  }

  @Override
  public void applyProjection(int[][] columns, DataType projected) {
    rowType = projected;
  }

  @Override
  public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
    String position = null;
    if (follows) {
      try {
        position = new Client(query.settings()).position(query);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
    TypeInformation<RowData> type = context.createTypeInformation(rowType);
    return SourceProvider.of(new WeftSource<>(query, position, new Rows(rowType)::row, type));
  }

  @Override
  public DynamicTableSource copy() {
    return new WeftTableSource(query, follows, rowType);
  }

  @Override
  public String asSummaryString() {
    return "Weft " + query;
  }
}
