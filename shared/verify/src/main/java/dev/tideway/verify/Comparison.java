package dev.tideway.verify;

import dev.tideway.core.PreflightException;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.Wire;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Compares every paired table while neither side changes. Source rows are looked up in Spanner a
 * page at a time, so memory is bounded and no collation is modelled.
 */
public final class Comparison {
  private static final int PAGE_ROWS = 500;

  private final Migration migration;

  private Comparison(Migration migration) {
    this.migration = migration;
  }

  public static Differences run(Migration migration) {
    Comparison comparison = new Comparison(migration);
    Map<String, Differences> byTable = new TreeMap<>();
    migration
        .mapEveryShard()
        .forEach(
            (shard, mapping) -> {
              for (TableMapping table : mapping.tables()) {
                byTable.merge(
                    table.spanner().name(),
                    comparison.compare(migration.shards().get(shard), table),
                    Differences::plus);
              }
            });
    byTable.replaceAll(
        (table, found) ->
            found.plus(
                new Differences(
                    0,
                    0,
                    Math.max(
                        0, comparison.countInSpanner(table) - found.equal() - found.different()),
                    0)));
    return byTable.values().stream().reduce(Differences.NONE, Differences::plus);
  }

  private Differences compare(Source source, TableMapping table) {
    if (!table.problems().isEmpty()) {
      throw new PreflightException(table.problems());
    }
    String shard = source.config().id();
    List<SpannerColumn> columns =
        new ArrayList<>(table.columns().stream().map(ColumnMapping::spanner).toList());
    table
        .shardColumn()
        .filter(column -> !shard.isEmpty() && !columns.contains(column))
        .ifPresent(columns::add);
    Differences total = Differences.NONE;
    List<List<@Nullable Object>> page = new ArrayList<>();
    try (RowCursor rows =
        source.read(
            table.source(),
            table.columns().stream().map(ColumnMapping::source).toList(),
            KeyRange.ALL)) {
      for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
        try {
          page.add(expected(table, row, columns.size(), shard));
        } catch (ValueException unfit) {
          total = total.plus(new Differences(0, 1, 0, 0));
        }
        if (page.size() == PAGE_ROWS) {
          total = total.plus(lookUp(table.spanner(), columns, page));
          page.clear();
        }
      }
    }
    return total.plus(lookUp(table.spanner(), columns, page));
  }

  private static List<@Nullable Object> expected(
      TableMapping table, @Nullable Object[] row, int width, String shard) throws ValueException {
    List<@Nullable Object> wire = new ArrayList<>();
    for (ColumnMapping column : table.columns()) {
      wire.add(column.codec().toWire(row[wire.size()]));
    }
    if (wire.size() < width) {
      wire.add(shard);
    }
    return wire;
  }

  private Differences lookUp(
      SpannerTable table, List<SpannerColumn> columns, List<List<@Nullable Object>> page) {
    List<String> names = columns.stream().map(SpannerColumn::name).toList();
    UnaryOperator<List<@Nullable Object>> keyOf =
        row ->
            table.key().stream()
                .<@Nullable Object>map(part -> row.get(names.indexOf(part)))
                .toList();
    Map<List<?>, List<?>> stored = new HashMap<>();
    for (List<@Nullable Object> row :
        migration
            .spanner()
            .read(
                reads ->
                    reads.read(
                        table.name(), names, Wire.keys(page.stream().map(keyOf).toList())))) {
      List<@Nullable Object> normal = Wire.normalize(columns, row);
      stored.put(keyOf.apply(normal), normal);
    }
    long equal =
        page.stream()
            .map(row -> Wire.normalize(columns, row))
            .filter(row -> row.equals(stored.get(keyOf.apply(row))))
            .count();
    return new Differences(equal, page.size() - stored.size(), 0, stored.size() - equal);
  }

  private long countInSpanner(String table) {
    SpannerDatabase spanner = migration.spanner();
    return Long.parseLong(
        String.valueOf(
            spanner
                .read(
                    reads ->
                        reads.query(
                            new Query("SELECT COUNT(*) FROM " + spanner.dialect().quote(table))))
                .get(0)
                .get(0)));
  }
}
