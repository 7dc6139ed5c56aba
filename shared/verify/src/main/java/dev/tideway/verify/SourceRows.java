package dev.tideway.verify;

import com.google.spanner.v1.KeySet;
import dev.tideway.copy.Assignment;
import dev.tideway.copy.Counts;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.Sizes;
import dev.tideway.core.value.ValueException;
import dev.tideway.replicate.ShardClock;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Looks a range of a shard's rows up in Spanner. A row that seems to differ may only be on its way,
 * so it is looked at again, at the shard's checkpoint.
 */
final class SourceRows {

  private final Migration migration;
  private final TableSides sides;
  private final ShardClock clock;

  private record Verdict(
      List<@Nullable Object[]> suspects, List<Difference> differences, long equal, long filtered) {}

  SourceRows(Migration migration, TableSides sides, ShardClock clock) {
    this.migration = migration;
    this.sides = sides;
    this.clock = clock;
  }

  void compare(Assignment assignment) {
    try (RowCursor cursor =
        sides.read(
            assignment.cut(
                (keys, rows) -> sides.source.keyAfter(sides.mapping.source(), keys, rows)))) {
      for (List<@Nullable Object[]> rows = page(cursor); !rows.isEmpty(); rows = page(cursor)) {
        Verdict first = compare(cursor, rows, migration.spanner().now());
        List<Difference> found =
            first.suspects().isEmpty()
                ? List.of()
                : clock.whileStill(sides.source, time -> lookAgain(first.suspects(), time));
        assignment.record(
            Difference.count(
                first.equal() + Math.max(0, first.suspects().size() - found.size()),
                first.filtered(),
                found),
            found);
        if (!assignment.reached(cursor.keyOf(rows.getLast()))) {
          return;
        }
      }
    }
    // An empty table is in the report too.
    assignment.record(Counts.ZERO, List.of());
    assignment.complete();
  }

  private List<Difference> lookAgain(List<@Nullable Object[]> keys, Instant time) {
    try (RowCursor cursor =
        sides.source.lookUp(sides.mapping.source(), sides.converter.sourceColumns(), keys)) {
      List<@Nullable Object[]> rows = new ArrayList<>();
      for (@Nullable Object[] row = cursor.next(); row != null; row = cursor.next()) {
        rows.add(row);
      }
      return compare(cursor, rows, time).differences();
    }
  }

  private static List<@Nullable Object[]> page(RowCursor cursor) {
    return Pages.<@Nullable Object[]>next(cursor::next, Sizes::of);
  }

  private Verdict compare(RowCursor cursor, List<@Nullable Object[]> rows, Instant time) {
    List<@Nullable Object[]> suspects = new ArrayList<>();
    List<Difference> differences = new ArrayList<>();
    List<Map.Entry<@Nullable Object[], Row>> expected = new ArrayList<>();
    for (@Nullable Object[] values : rows) {
      try {
        sides.expected(cursor, values).ifPresent(row -> expected.add(Map.entry(values, row)));
      } catch (ValueException e) {
        suspects.add(sides.sourceKeyOf(values));
        differences.add(Difference.unfit(sides.table, sides.shard, cursor.keyOf(values), e));
      }
    }
    long filtered = (long) rows.size() - expected.size() - suspects.size();
    Map<List<?>, Row> stored = new HashMap<>();
    KeySet keys =
        Wire.keys(
            expected.stream()
                .map(entry -> entry.getValue().only(sides.table.key()).values())
                .toList());
    for (List<@Nullable Object> values :
        migration
            .spanner()
            .readAt(time, reads -> reads.read(sides.table.name(), sides.storedColumns, keys))) {
      Row row = new Row(sides.storedColumns, values);
      stored.put(sides.keyOf(row), row);
    }
    for (var entry : expected) {
      Row wanted = entry.getValue();
      Optional<Row> found =
          Optional.ofNullable(stored.get(sides.keyOf(wanted))).filter(sides::belongsHere);
      List<String> columns =
          found.map(row -> sides.differingColumns(wanted, row)).orElse(List.of());
      if (found.isEmpty() || !columns.isEmpty()) {
        suspects.add(sides.sourceKeyOf(entry.getKey()));
        differences.add(
            found.isEmpty()
                ? Difference.missing(sides.table, sides.shard, wanted)
                : Difference.different(sides.table, sides.shard, wanted, found.get(), columns));
      }
    }
    return new Verdict(suspects, differences, rows.size() - filtered - suspects.size(), filtered);
  }
}
