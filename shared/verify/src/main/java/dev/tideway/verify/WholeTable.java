package dev.tideway.verify;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import com.google.protobuf.Value;
import dev.tideway.copy.Assignment;
import dev.tideway.core.Json;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.replicate.Change;
import dev.tideway.replicate.ShardChooser;
import dev.tideway.replicate.ShardClock;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.RowStream;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Compares a table whose rows cannot be looked up on the other side, as two multisets. Sums of the
 * rows' hashes, in buckets, say where they differ, and only those buckets' rows are ever held.
 */
final class WholeTable {
  private static final int BUCKETS = 1 << 16;
  private static final long MAX_ROWS_HELD = 200_000;

  private final Migration migration;
  private final ShardChooser chooser;
  private final ShardClock clock;
  private final List<TableSides> shards;
  private final SpannerTable table;

  private record Result(long equal, List<Difference> differences) {}

  private record Placed(String shard, Row row) {}

  WholeTable(Migration migration, ShardChooser chooser, ShardClock clock, List<TableSides> shards) {
    this.migration = migration;
    this.chooser = chooser;
    this.clock = clock;
    this.shards = shards;
    this.table = shards.getFirst().table;
  }

  void compare(Assignment assignment) {
    List<Result> results = new ArrayList<>();
    if (chooser.lacksShardColumn(table)) {
      results.add(compare(shards, migration.spanner().now()));
    } else {
      shards.forEach(shard ->
          results.add(clock.whileStill(shard.source, time -> compare(List.of(shard), time))));
      List<Difference> homeless = new ArrayList<>();
      scan(
          Optional.empty(),
          migration.spanner().now(),
          row -> {
            Change.Fate fate = chooser.choose(table, row).fate();
            if (fate != Change.Fate.APPLY && fate != Change.Fate.SKIP) {
              homeless.add(Difference.extra(table, "", row));
              requireFew(homeless.size());
            }
          });
      results.add(new Result(0, homeless));
    }
    results.forEach(result ->
        assignment.record(
            Difference.count(result.equal(), 0, result.differences()), result.differences()));
    assignment.complete();
  }

  private Result compare(List<TableSides> group, Instant time) {
    TableSides first = group.getFirst();
    // A transformer may fill further columns, so those are known only once its rows have been seen.
    Set<String> compared = new TreeSet<>();
    long[] sums = new long[BUCKETS];
    long[] rows = new long[1];
    List<Difference> differences = new ArrayList<>();
    readSource(
        group,
        differences::add,
        placed -> {
          rows[0]++;
          placed.row().columns().stream().filter(first::isCompared).forEach(compared::add);
          add(sums, hash(first, placed.row()), 1);
        });
    first.converter.usualShape().columns().stream()
        .map(SpannerColumn::name)
        .filter(first::isCompared)
        .forEach(compared::add);
    List<String> columns = List.copyOf(compared);
    readSpanner(group, time, row -> add(sums, hash(first, row.only(columns)), -1));
    if (LongStream.of(sums).allMatch(sum -> sum == 0)) {
      return new Result(rows[0], differences);
    }
    ListMultimap<HashCode, Placed> unmatched = ArrayListMultimap.create();
    readSource(
        group,
        reported -> {},
        placed -> {
          HashCode hash = hash(first, placed.row());
          if (sums[bucketOf(hash)] != 0) {
            unmatched.put(hash, placed);
            requireFew(unmatched.size());
          }
        });
    List<Row> extra = new ArrayList<>();
    readSpanner(
        group,
        time,
        row -> {
          HashCode hash = hash(first, row.only(columns));
          if (sums[bucketOf(hash)] != 0 && !removeOne(unmatched.get(hash), first, row)) {
            extra.add(row);
            requireFew(extra.size());
          }
        });
    long equal = Math.max(0, rows[0] - unmatched.size());
    differences.addAll(
        pair(first, group.size() == 1 ? first.shard : "", unmatched.values(), extra));
    return new Result(equal, differences);
  }

  /**
   * Of identical rows the one with the same key goes, so that those left have keys that Spanner
   * lacks.
   */
  private static boolean removeOne(List<Placed> identical, TableSides sides, Row stored) {
    if (identical.isEmpty()) {
      return false;
    }
    identical.remove(
        Math.max(
            0,
            Iterables.indexOf(
                identical, placed -> sides.keyOf(placed.row()).equals(sides.keyOf(stored)))));
    return true;
  }

  /** A row of each side under one key, Spanner's or else the source's, is one row that differs. */
  private List<Difference> pair(
      TableSides sides, String shard, Collection<Placed> missing, List<Row> extra) {
    List<String> sourceKey =
        sides.mapping.source().key().stream()
            .flatMap(part -> sides.mapping.bySourceName(part).stream())
            .map(column -> column.spanner().name())
            .toList();
    boolean bySource =
        !sourceKey.isEmpty() && sourceKey.size() == sides.mapping.source().key().size();
    Function<Row, List<?>> identity =
        row ->
            bySource
                ? sourceKey.stream().map(name -> sides.canonical(name, row.get(name))).toList()
                : sides.keyOf(row);
    ListMultimap<List<?>, Row> candidates =
        ArrayListMultimap.create(Multimaps.index(extra, identity::apply));
    List<Difference> differences = new ArrayList<>();
    for (Placed placed : missing) {
      List<Row> alike = candidates.get(identity.apply(placed.row()));
      Row stored = alike.isEmpty() ? null : alike.remove(0);
      differences.add(
          stored == null
              ? Difference.missing(table, placed.shard(), placed.row())
              : Difference.different(
                  table,
                  placed.shard(),
                  placed.row(),
                  stored,
                  sides.differingColumns(placed.row(), stored)));
    }
    candidates.values().forEach(row -> differences.add(Difference.extra(table, shard, row)));
    return differences;
  }

  private void readSource(
      List<TableSides> group, Consumer<Difference> unfit, Consumer<Placed> sink) {
    for (TableSides sides : group) {
      try (RowCursor cursor = sides.read(KeyRange.ALL)) {
        int unfitRows = 0;
        for (@Nullable Object[] values = cursor.next(); values != null; values = cursor.next()) {
          try {
            sides
                .expected(cursor, values)
                .ifPresent(row -> sink.accept(new Placed(sides.shard, row)));
          } catch (ValueException e) {
            unfit.accept(Difference.unfit(table, sides.shard, cursor.keyOf(values), e));
            requireFew(++unfitRows);
          }
        }
      }
    }
  }

  private void readSpanner(List<TableSides> group, Instant time, Consumer<Row> sink) {
    TableSides first = group.getFirst();
    boolean byColumn = shards.size() > 1 && group.size() == 1 && migration.fetcher().isEmpty();
    scan(
        Optional.of(first.shard).filter(_ -> byColumn),
        time,
        row -> {
          if (first.belongsHere(row)) {
            sink.accept(row);
          }
        });
  }

  /**
   * The stream is opened within the retrying call and read outside it, as a row must not come
   * twice.
   */
  private void scan(Optional<String> shard, Instant time, Consumer<Row> sink) {
    Dialect dialect = migration.spanner().dialect();
    List<String> columns = shards.getFirst().storedColumns;
    String sql =
        "SELECT "
            + columns.stream().map(dialect::quote).collect(joining(", "))
            + " FROM "
            + dialect.quote(table.name());
    Query query =
        shard.isEmpty()
            ? new Query(sql)
            : new Query(
                sql
                    + " WHERE "
                    + dialect.quote(shards.getFirst().mapping.shardColumn().orElseThrow().name())
                    + " = "
                    + dialect.parameter(1),
                new Query.Parameter(SpannerType.STRING, shard.get()));
    try (RowStream rows = migration.spanner().readAt(time, reads -> reads.stream(query))) {
      for (List<Value> row = rows.next(); row != null; row = rows.next()) {
        sink.accept(new Row(columns, Wire.fromProto(row)));
      }
    }
  }

  /** NULLs are left out, so a column that a row lacks counts as NULL. */
  private static HashCode hash(TableSides sides, Row row) {
    List<HashCode> cells = new ArrayList<>(List.of(Hashing.murmur3_128().hashInt(0)));
    for (int i = 0; i < row.columns().size(); i++) {
      String name = row.columns().get(i);
      if (row.values().get(i) != null && sides.isCompared(name)) {
        cells.add(
            Hashing.murmur3_128()
                .hashUnencodedChars(
                    name
                        + "="
                        + Json.write(
                            Collections.singletonList(
                                sides.canonical(name, row.values().get(i))))));
      }
    }
    return Hashing.murmur3_128().hashBytes(Hashing.combineUnordered(cells).asBytes());
  }

  private static void add(long[] sums, HashCode hash, int sign) {
    sums[bucketOf(hash)] += sign * hash.asLong();
  }

  private static int bucketOf(HashCode hash) {
    return Math.floorMod(hash.asInt(), BUCKETS);
  }

  private void requireFew(int rowsHeld) {
    if (rowsHeld > MAX_ROWS_HELD) {
      throw new TidewayException(
          "The two sides of "
              + table.name()
              + " differ in too many rows to name, as its rows cannot be looked up by key. Empty it and copy it again.");
    }
  }
}
