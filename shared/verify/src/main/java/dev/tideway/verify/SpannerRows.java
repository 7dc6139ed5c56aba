package dev.tideway.verify;

import com.google.spanner.v1.KeySet;
import dev.tideway.copy.Assignment;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.Sizes;
import dev.tideway.core.value.ValueException;
import dev.tideway.replicate.Change;
import dev.tideway.replicate.ShardChooser;
import dev.tideway.replicate.ShardClock;
import dev.tideway.spanner.KeyRanges;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.RowStream;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Goes through a range of Spanner's rows for those that no shard has. Their values are the other
 * direction's business.
 */
final class SpannerRows {
  private final Migration migration;
  private final ShardChooser chooser;
  private final ShardClock clock;
  private final Assignment assignment;
  private final SpannerTable table;
  private final Map<String, TableSides> sides = new HashMap<>();

  SpannerRows(Migration migration, ShardChooser chooser, ShardClock clock, Assignment assignment) {
    this.migration = migration;
    this.chooser = chooser;
    this.clock = clock;
    this.assignment = assignment;
    this.table = assignment.tableOn(assignment.shard()).spanner();
  }

  /** Only what identifies a row is read, unless a plug-in might look at more. */
  private TableSides sidesOn(String shard) {
    return sides.computeIfAbsent(
        shard,
        _ -> {
          TableMapping whole = assignment.tableOn(shard);
          List<ColumnMapping> keys =
              whole.columns().stream()
                  .filter(column ->
                      table.key().contains(column.spanner().name())
                          || whole.source().key().contains(column.source().name())
                          || whole.isShardColumn(column.spanner()))
                  .toList();
          return new TableSides(
              migration,
              chooser,
              migration.transformer().isPresent() ? whole : whole.withColumns(keys),
              shard);
        });
  }

  void compare() {
    TableSides any = sidesOn(assignment.shard());
    List<String> columns =
        migration.fetcher().isPresent()
            ? any.storedColumns
            : any.storedColumns.stream()
                .filter(name ->
                    any.mapping.bySpannerName(name).isPresent()
                        || any.mapping.isShardColumn(table.column(name)))
                .toList();
    KeyRange rest =
        assignment.cut((range, rows) ->
            KeyRanges.keyAfter(migration.spanner(), table.name(), table.key(), range, rows));
    for (List<Row> page = page(rest, columns); !page.isEmpty(); page = page(rest, columns)) {
      List<Difference> found = extras(page);
      assignment.record(Difference.count(0, page.size() - found.size(), found), found);
      Key last = KeyRanges.toKey(page.getLast().only(table.key()).values());
      if (!assignment.reached(last)) {
        return;
      }
      rest = rest.startingAfter(last);
    }
    assignment.complete();
  }

  private List<Difference> extras(List<Row> page) {
    if (chooser.lacksShardColumn(table)) {
      List<Row> left = page;
      for (String shard : migration.shards().ids()) {
        left = left.isEmpty() ? left : absent(sidesOn(shard), left);
      }
      return whole(left, migration.spanner().now()).stream()
          .map(row -> Difference.extra(table, "", row))
          .toList();
    }
    List<Difference> found = new ArrayList<>();
    Map<Optional<String>, List<Row>> byShard = new HashMap<>();
    for (Row row : page) {
      ShardChooser.Choice choice = chooser.choose(table, row);
      if (choice.fate() != Change.Fate.SKIP) {
        byShard
            .computeIfAbsent(
                Optional.of(choice.shard()).filter(_ -> choice.isShard()), _ -> new ArrayList<>())
            .add(row);
      }
    }
    byShard.forEach((shard, rows) ->
        (shard.isEmpty()
                ? whole(rows, migration.spanner().now())
                : confirmedAbsent(sidesOn(shard.get()), rows))
            .forEach(row -> found.add(Difference.extra(table, shard.orElse(""), row))));
    return List.copyOf(found);
  }

  private List<Row> confirmedAbsent(TableSides shard, List<Row> rows) {
    List<Row> suspects = absent(shard, rows);
    return suspects.isEmpty()
        ? suspects
        : clock.whileStill(
            shard.source,
            time ->
                absent(shard, whole(suspects, time).stream().filter(shard::belongsHere).toList()));
  }

  /** Those of the rows that Spanner had at a time, with all their columns. */
  private List<Row> whole(List<Row> rows, Instant time) {
    List<String> columns = sidesOn(assignment.shard()).storedColumns;
    KeySet keys = Wire.keys(rows.stream().map(row -> row.only(table.key()).values()).toList());
    return migration
        .spanner()
        .readAt(time, reads -> reads.read(table.name(), columns, keys))
        .stream()
        .map(values -> new Row(columns, values))
        .toList();
  }

  private List<Row> absent(TableSides shard, List<Row> rows) {
    List<@Nullable Object[]> keys = new ArrayList<>();
    Set<RowKey> unfit = new HashSet<>();
    List<ColumnMapping> keyColumns =
        shard.mapping.source().key().stream()
            .map(part -> shard.mapping.bySourceName(part).orElseThrow())
            .toList();
    for (Row row : rows) {
      sourceKey(keyColumns, row).ifPresent(keys::add);
    }
    Set<List<?>> present = new HashSet<>();
    if (!keys.isEmpty()) {
      try (RowCursor cursor =
          shard.source.lookUp(shard.mapping.source(), shard.converter.sourceColumns(), keys)) {
        for (@Nullable Object[] values = cursor.next(); values != null; values = cursor.next()) {
          try {
            shard.expected(cursor, values).ifPresent(row -> present.add(shard.keyOf(row)));
          } catch (ValueException reportedFromTheOtherSide) {
            @Nullable Object[] key = shard.sourceKeyOf(values);
            unfit.add(RowKey.of(key, key.length));
          }
        }
      }
    }
    return rows.stream()
        .filter(row -> !present.contains(shard.keyOf(row)))
        .filter(row ->
            sourceKey(keyColumns, row)
                .filter(key -> unfit.contains(RowKey.of(key, key.length)))
                .isEmpty())
        .toList();
  }

  /** Empty when no row of the source can have it. */
  private static Optional<@Nullable Object[]> sourceKey(List<ColumnMapping> columns, Row row) {
    List<@Nullable Object> key = new ArrayList<>();
    try {
      for (ColumnMapping column : columns) {
        key.add(column.toSource(row.get(column.spanner().name())));
      }
      return Optional.of(key.toArray());
    } catch (ValueException e) {
      return Optional.empty();
    }
  }

  private List<Row> page(KeyRange range, List<String> columns) {
    return migration
        .spanner()
        .read(reads -> {
          try (RowStream rows =
              reads.stream(table.name(), columns, KeyRanges.keySet(range), Pages.MAX_ROWS)) {
            return Pages.<Row>next(
                () -> {
                  var values = rows.next();
                  return values == null ? null : new Row(columns, Wire.fromProto(values));
                },
                row -> Sizes.of(row.values()));
          }
        });
  }
}
