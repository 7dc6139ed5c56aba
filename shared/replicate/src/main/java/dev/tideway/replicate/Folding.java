package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The last state of each source row that some writes touch, in an order that foreign keys allow.
 */
final class Folding {
  /**
   * Upserts go parents first; then deletes, children first. Without a key, a delete makes room and
   * breaks nothing.
   */
  private static final Comparator<Write> ORDER =
      Comparator.comparing((Write write) -> write.isDelete() && !write.target().isKeyless())
          .thenComparingInt(write ->
              write.isDelete() && !write.target().isKeyless()
                  ? -write.target().rank
                  : write.target().rank);

  /** The writes to make. */
  final List<Write> writes = new ArrayList<>();

  /** Rows of Spanner whose key in the source another row has taken. */
  final List<Write> surplus = new ArrayList<>();

  /** Deletes of rows that came and went within the writes, which therefore need not be made. */
  final List<Write> fleeting = new ArrayList<>();

  /** Whether a new row would get the values that only the source has of one that was deleted. */
  boolean reusesAKey;

  /** {@code spannerKey} is empty where the source's key tells the Spanner row. */
  private record Identity(Target target, RowKey key, List<?> spannerKey) {}

  /**
   * Within a table keys stay in the order of their first change, as a row's parent came before it.
   */
  Folding(Iterable<Write> inCommitOrder) {
    Map<Identity, Write> last = new LinkedHashMap<>();
    for (Write write : inCommitOrder) {
      List<?> spannerKey = write.owners() == null ? List.of() : write.spannerRow().key();
      last.merge(new Identity(write.target(), write.key(), spannerKey), write, this::succeed);
    }
    Map<Identity, List<Write>> shared = new LinkedHashMap<>();
    last.forEach((identity, write) -> {
      List<SourceRow> owners = write.owners();
      if (owners == null) {
        writes.add(write);
      } else if (write.isDelete() && owners.isEmpty()) {
        fleeting.add(write);
      } else {
        shared
            .computeIfAbsent(
                write.target().isKeyless()
                    ? identity
                    : new Identity(write.target(), identity.key(), List.of()),
                _ -> new ArrayList<>())
            .add(write);
      }
    });
    shared.values().forEach(this::merge);
    writes.sort(ORDER);
  }

  /**
   * Of the Spanner rows that had one source key, the one that lives on replaces those that were
   * deleted.
   */
  private void merge(List<Write> rivals) {
    List<Write> living =
        rivals.stream()
            .filter(write -> !write.isDelete())
            .sorted(Comparator.comparing(write -> requireNonNull(write.owners()).isEmpty()))
            .toList();
    Write winner = living.isEmpty() ? rivals.getFirst() : living.getFirst();
    reusesAKey |=
        !living.isEmpty() && living.size() < rivals.size() && !winner.target().sourceOnly.isEmpty();
    surplus.addAll(living.stream().skip(1).toList());
    writes.add(
        winner.withOwners(
            rivals.stream()
                .filter(write -> write.isDelete() || write.equals(winner))
                .flatMap(write -> requireNonNull(write.owners()).stream())
                .toList()));
  }

  /** A transformer may give a column with one change, and not with the next. */
  private Write succeed(Write first, Write next) {
    reusesAKey |= first.isDelete() && !next.isDelete() && !next.target().sourceOnly.isEmpty();
    Write last = next.withOwners(first.owners());
    if (first.isDelete() || next.isDelete() || first.row().columns().equals(next.row().columns())) {
      return last;
    }
    Map<SourceColumn, @Nullable Object> later = new LinkedHashMap<>();
    Streams.forEachPair(next.row().columns().stream(), next.row().values().stream(), later::put);
    return last.withRow(first.row().with(later), Sets.difference(first.carried(), later.keySet()));
  }
}
