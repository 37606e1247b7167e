package io.github.weftdb.flink;

import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AND;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.AT;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.EQUALS;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.GREATER_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.LESS_THAN_OR_EQUAL;
import static org.apache.flink.table.functions.BuiltInFunctionDefinitions.OR;

import io.github.weftdb.client.Column;
import io.github.weftdb.client.Query;
import io.github.weftdb.client.Times;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.apache.flink.table.expressions.CallExpression;
import org.apache.flink.table.expressions.FieldReferenceExpression;
import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.expressions.ValueLiteralExpression;
import org.apache.flink.table.functions.FunctionDefinition;

/**
 * Narrows a query by a condition of SQL. The result has every point that meets the condition, and
 * may have others, so Flink must still check it.
 */
final class Pushdown {
  private Pushdown() {}

  /** Returns the query itself for a condition that Weft cannot use. */
  static Query narrow(Query query, ResolvedExpression condition, boolean byTime) {
    if (calls(condition, AND)) {
      Query narrowed = query;
      for (ResolvedExpression part : condition.getResolvedChildren()) {
        narrowed = narrow(narrowed, part, byTime);
      }
      return narrowed;
    }
    if (byTime && condition instanceof CallExpression) {
      Query narrowed = byTime(query, (CallExpression) condition);
      if (narrowed != query) {
        return narrowed;
      }
    }
    var subjects = new ArrayList<ResolvedExpression>();
    var values = new ArrayList<String>();
    if (!gatherEqualities(condition, subjects, values)
        || subjects.stream().distinct().count() > 1) {
      return query;
    }
    if (columnOf(subjects.get(0)) == Column.CLASS) {
      return query.preferringClass(values);
    }
    String key = labelOf(subjects.get(0));
    return key == null || key.isEmpty() ? query : query.preferringLabel(key, values);
  }

  private static Query byTime(Query query, CallExpression comparison) {
    List<ResolvedExpression> sides = comparison.getResolvedChildren();
    if (sides.size() != 2) {
      return query;
    }
    boolean timeIsLeft = columnOf(sides.get(0)) == Column.TIME;
    ResolvedExpression bound = sides.get(timeIsLeft ? 1 : 0);
    // A time without a zone may stand for any between these two.
    Long earliest = timeOf(bound, ZoneOffset.MAX);
    Long latest = timeOf(bound, ZoneOffset.MIN);
    if (earliest == null || (!timeIsLeft && columnOf(sides.get(1)) != Column.TIME)) {
      return query;
    }
    FunctionDefinition sign = comparison.getFunctionDefinition();
    if (sign == EQUALS) {
      return query.within(earliest, latest);
    }
    boolean less = sign == LESS_THAN || sign == LESS_THAN_OR_EQUAL;
    if (!less && sign != GREATER_THAN && sign != GREATER_THAN_OR_EQUAL) {
      return query;
    }
    return less == timeIsLeft
        ? query.within(Long.MIN_VALUE, latest)
        : query.within(earliest, Long.MAX_VALUE);
  }

  /** Reports whether a condition is {@code a = 'x' OR b = 'y' …}, and adds its two sides. */
  private static boolean gatherEqualities(
      ResolvedExpression condition, List<ResolvedExpression> subjects, List<String> values) {
    List<ResolvedExpression> parts = condition.getResolvedChildren();
    if (calls(condition, OR)) {
      return parts.stream().allMatch(part -> gatherEqualities(part, subjects, values));
    }
    if (!calls(condition, EQUALS)) {
      return false;
    }
    int literal = parts.get(0) instanceof ValueLiteralExpression ? 0 : 1;
    String value = literal(parts.get(literal), String.class);
    subjects.add(parts.get(1 - literal));
    values.add(value);
    return value != null && !value.isEmpty(); // an empty value would ask for no such label
  }

  /** Returns the key of a label's column or of {@code labels['key']}, or else null. */
  private static String labelOf(ResolvedExpression subject) {
    if (columnOf(subject) == Column.LABEL) {
      return ((FieldReferenceExpression) subject).getName();
    }
    List<ResolvedExpression> parts = subject.getResolvedChildren();
    if (calls(subject, AT) && columnOf(parts.get(0)) == Column.LABELS) {
      return literal(parts.get(1), String.class);
    }
    return null;
  }

  private static Long timeOf(ResolvedExpression expression, ZoneOffset zone) {
    switch (expression.getOutputDataType().getLogicalType().getTypeRoot()) {
      case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
        Instant time = literal(expression, Instant.class);
        return time == null ? null : Times.micros(time);
      case TIMESTAMP_WITHOUT_TIME_ZONE:
        LocalDateTime local = literal(expression, LocalDateTime.class);
        return local == null ? null : Times.micros(local.toInstant(zone));
      case INTEGER:
      case BIGINT:
        Number micros = literal(expression, Number.class);
        return micros == null ? null : micros.longValue();
      default:
        return null;
    }
  }

  private static boolean calls(ResolvedExpression expression, FunctionDefinition function) {
    return expression instanceof CallExpression
        && ((CallExpression) expression).getFunctionDefinition() == function;
  }

  private static Column columnOf(ResolvedExpression expression) {
    if (expression instanceof FieldReferenceExpression) {
      return Column.named(((FieldReferenceExpression) expression).getName());
    }
    return null;
  }

  private static <T> T literal(ResolvedExpression expression, Class<T> type) {
    if (expression instanceof ValueLiteralExpression) {
      return ((ValueLiteralExpression) expression).getValueAs(type).orElse(null);
    }
    return null;
  }
}
