package dev.tideway.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Maps;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.Reads;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerVersions;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Takes back the scaffold of a row whose reference was refused, so that it does not stay in Spanner
 * with a NULL that the source never had. Rows that refer to it go too; the step then runs again,
 * and rejects each of them for its own missing parent. A row that was there before the run is never
 * deleted.
 */
final class Scaffolds {
  private final SpannerDatabase spanner;
  private final Ledger.Start start;
  private final Map<String, SpannerTable> cycle;

  Scaffolds(SpannerDatabase spanner, Ledger.Start start, List<SpannerTable> cycle) {
    this.start = start;
    this.spanner = spanner;
    this.cycle = Maps.uniqueIndex(cycle, SpannerTable::name);
  }

  /**
   * Runs {@code beforeDeleting}, which records that the step must run again, only if there is a
   * scaffold.
   */
  void withdraw(CopyRow rejected, Runnable beforeDeleting, Supplier<Duration> timeLeft) {
    if (rejected.wire().isEmpty()) {
      return;
    }
    RowFormat format = rejected.format();
    List<@Nullable Object> wanted = Mutations.decode(rejected.wire());
    Predicate<Reads> standing =
        reads ->
            reads
                .read(format.name(), format.columnNames(), Wire.keys(List.of(format.keyOf(wanted))))
                .stream()
                .anyMatch(stored -> format.isScaffoldOf(stored, wanted));
    if (!spanner.read(standing::test)) {
      return;
    }
    Doomed first = new Doomed(format.name(), format.keyOf(wanted));
    if (!spanner.read(reads -> areAllNew(doomed(reads, first)))) {
      rejected.reject(
          rejected.rejection()
              + " Spanner keeps this row with a NULL reference, as it, or one that refers to it, may have been there before this copy.");
      return;
    }
    beforeDeleting.run();
    spanner.transact(
        timeLeft.get(),
        (reads, mutations) -> {
          List<Doomed> doomed = standing.test(reads) ? doomed(reads, first) : List.of();
          // Interleaved children must go before their parents.
          return areAllNew(doomed)
              && mutations.addAll(
                  doomed.reversed().stream()
                      .map(row -> Mutations.delete(row.table(), List.of(row.key())))
                      .toList());
        });
  }

  private boolean areAllNew(List<Doomed> rows) {
    return rows.stream()
        .filter(row -> start.filled().contains(row.table()))
        .allMatch(row -> {
          SpannerTable table = requireNonNull(cycle.get(row.table()));
          return new SpannerVersions(spanner)
              .like(start.at(), table, List.of(new Row(table.key(), row.key())))
              .filter(List::isEmpty)
              .isPresent();
        });
  }

  private record Doomed(String table, List<@Nullable Object> key) {}

  private List<Doomed> doomed(Reads reads, Doomed first) {
    Set<Doomed> doomed = new LinkedHashSet<>(List.of(first));
    Deque<Doomed> unexplored = new ArrayDeque<>(doomed);
    while (!unexplored.isEmpty()) {
      Doomed parent = unexplored.remove();
      for (SpannerTable table : cycle.values()) {
        for (ForeignKey reference : table.foreignKeys()) {
          if (reference.parent().equals(parent.table())) {
            referrers(reads, parent, table, reference).stream()
                .filter(doomed::add)
                .forEach(unexplored::add);
          }
        }
      }
    }
    return List.copyOf(doomed);
  }

  private List<Doomed> referrers(
      Reads reads, Doomed parent, SpannerTable table, ForeignKey reference) {
    Dialect dialect = spanner.dialect();
    List<Doomed> found = new ArrayList<>();
    for (List<@Nullable Object> referenced :
        reads.read(parent.table(), reference.parentColumns(), Wire.keys(List.of(parent.key())))) {
      List<String> conditions = new ArrayList<>();
      List<Query.Parameter> parameters = new ArrayList<>();
      for (String column : reference.columns()) {
        parameters.add(
            new Query.Parameter(table.column(column).type(), referenced.get(parameters.size())));
        conditions.add(dialect.quote(column) + " = " + dialect.parameter(parameters.size()));
      }
      String sql =
          "SELECT "
              + table.key().stream().map(dialect::quote).collect(joining(", "))
              + " FROM "
              + dialect.quote(table.name())
              + " WHERE "
              + String.join(" AND ", conditions);
      reads
          .query(new Query(sql, parameters))
          .forEach(key -> found.add(new Doomed(table.name(), key)));
    }
    return found;
  }
}
