package dev.tideway.spanner;

import com.google.api.gax.rpc.StatusCode;
import com.google.common.collect.Lists;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Versions through stale reads. */
public final class SpannerVersions implements Versions {
  /** Below Spanner's limits on a query's parameters and on its nested conditions. */
  private static final int MAX_CONDITIONS = 500;

  private static final int MAX_ROWS_PER_QUERY = 50;

  private final SpannerDatabase spanner;

  public SpannerVersions(SpannerDatabase spanner) {
    this.spanner = spanner;
  }

  @Override
  public Instant now() {
    return spanner.now();
  }

  @Override
  public List<SpannerTable> tables() {
    return SchemaReader.read(spanner);
  }

  public boolean isKept(Instant time) {
    try {
      return !spanner.readAt(time, reads -> reads.query(new Query("SELECT 1"))).isEmpty();
    } catch (SpannerException e) {
      if (e.code() != StatusCode.Code.FAILED_PRECONDITION) {
        throw e;
      }
      return false;
    }
  }

  @Override
  public Optional<List<Row>> byKey(Instant time, SpannerTable table, List<Row> keys) {
    List<SpannerColumn> keyColumns = table.key().stream().map(table::column).toList();
    Function<Row, List<?>> keyOf =
        row -> Wire.normalize(keyColumns, row.only(table.key()).values());
    return like(time, table, keys)
        .map(found -> {
          Map<List<?>, Row> byKey = new HashMap<>();
          found.forEach(row -> byKey.put(keyOf.apply(row), row));
          return keys.stream().map(key -> byKey.getOrDefault(keyOf.apply(key), Row.EMPTY)).toList();
        });
  }

  @Override
  public Optional<List<Row>> like(Instant time, SpannerTable table, List<Row> patterns) {
    int widest = patterns.stream().mapToInt(pattern -> pattern.columns().size()).max().orElse(1);
    Set<Row> found = new LinkedHashSet<>();
    try {
      for (List<Row> some :
          Lists.partition(
              patterns, Math.clamp(MAX_CONDITIONS / Math.max(1, widest), 1, MAX_ROWS_PER_QUERY))) {
        found.addAll(spanner.readAt(time, reads -> reads.queryRows(query(table, some))));
      }
    } catch (SpannerException e) {
      if (e.code() != StatusCode.Code.FAILED_PRECONDITION) {
        throw e;
      }
      return Optional.empty();
    }
    return Optional.of(List.copyOf(found));
  }

  /**
   * A query sees the columns that the table had at that time, generated ones too, which a read
   * might not.
   */
  private Query query(SpannerTable table, List<Row> patterns) {
    Dialect dialect = spanner.dialect();
    List<Query.Parameter> parameters = new ArrayList<>();
    StringJoiner any = new StringJoiner(" OR ");
    for (Row pattern : patterns) {
      StringJoiner all = new StringJoiner(" AND ", "(", ")").setEmptyValue("TRUE");
      for (SpannerColumn column : table.columns()) {
        Object value = pattern.get(column.name());
        if (!pattern.has(column.name())
            || !isComparable(column, value)
            || parameters.size() >= MAX_CONDITIONS) {
          continue;
        }
        if (value == null) {
          all.add(dialect.quote(column.name()) + " IS NULL");
        } else {
          parameters.add(new Query.Parameter(column.type(), value));
          all.add(dialect.quote(column.name()) + " = " + dialect.parameter(parameters.size()));
        }
      }
      any.add(all.toString());
    }
    return new Query("SELECT * FROM " + dialect.quote(table.name()) + " WHERE " + any, parameters);
  }

  private static boolean isComparable(SpannerColumn column, @Nullable Object value) {
    return switch (column.type()) {
      case JSON, PG_JSONB, ARRAY, OTHER -> false;
      case FLOAT32, FLOAT64 -> !"NaN".equals(value);
      case INT64, BYTES -> !column.typeName().contains("<");
      case NUMERIC, PG_NUMERIC, BOOL, STRING, DATE, TIMESTAMP, UUID -> true;
    };
  }
}
