package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;

/** Sends folded writes to a shard, neighbours that are alike in one statement. */
final class Statements {
  static final String TAKEN =
      "The source's row with this key is not the one that Spanner's row was: another row has the key, or an earlier change was rejected";

  private final ShardTransaction transaction;

  Statements(ShardTransaction transaction) {
    this.transaction = transaction;
  }

  void send(List<Write> writes) throws RowException {
    Set<String> touchedByTriggers = new HashSet<>();
    for (List<Write> run : runs(writes, Statements::shareStatement)) {
      sendAlike(run);
      touchedByTriggers.addAll(run.get(0).target().triggerTargets);
    }
    // Spanner's values stand, whatever a later write's trigger did to them.
    List<Write> again =
        touchedByTriggers.isEmpty()
            ? List.of()
            : writes.stream()
                .filter(
                    write ->
                        !write.isDelete()
                            && !write.target().isKeyless()
                            && touchedByTriggers.contains(write.target().table.name()))
                .toList();
    for (List<Write> run : runs(again, Statements::shareStatement)) {
      sendAlike(run);
    }
  }

  private void sendAlike(List<Write> alike) throws RowException {
    Target target = alike.get(0).target();
    List<SourceRow> rows = new ArrayList<>(alike.size());
    for (Write write : alike) {
      if (!target.isKeyless() || !changeKeyless(write)) {
        rows.add(write.row());
      }
    }
    if (rows.isEmpty()) {
      return;
    }
    if (!alike.get(0).isDelete()) {
      transaction.upsert(target.table, rows);
    } else if (!target.isKeyless()) {
      transaction.delete(target.table, rows, target.cascades);
    }
  }

  /** False when the source has no earlier row to change. */
  private boolean changeKeyless(Write write) throws RowException {
    Target target = write.target();
    List<SourceRow> owners = Objects.requireNonNullElse(write.owners(), List.of());
    for (SourceRow owner : owners) {
      if (write.isDelete()) {
        transaction.requireUnreferred(target.table, owner, target.cascades);
      }
      if (transaction.changeOne(
          target.table, owner, write.isDelete() ? Optional.empty() : Optional.of(write.row()))) {
        return true;
      }
    }
    if (!owners.isEmpty() && target.isKnownOnlyByValues()) {
      throw new RowException("The source has no row with this row's earlier values", true);
    }
    return false;
  }

  /**
   * The writes whose keys are free or their own. The others go to {@code taken}, save deletes that
   * have nothing to do.
   */
  List<Write> claim(List<Write> writes, List<Write> taken) throws RowException {
    Set<Write> dropped = Sets.newIdentityHashSet();
    Map<Target, List<Write>> unsure =
        writes.stream()
            .filter(write -> write.owners() != null && !write.target().isKeyless())
            .collect(groupingBy(Write::target));
    for (var entry : unsure.entrySet()) {
      SourceTable table = entry.getKey().table;
      Set<SourceColumn> columns = new LinkedHashSet<>(table.keyColumns());
      entry
          .getValue()
          .forEach(
              write ->
                  requireNonNull(write.owners()).forEach(owner -> columns.addAll(owner.columns())));
      Map<RowKey, SourceRow> stored =
          transaction.lock(
              table, List.copyOf(columns), Lists.transform(entry.getValue(), Write::row));
      for (Write write : entry.getValue()) {
        SourceRow found = stored.get(write.key());
        if (found != null && !isOwn(write, found)) {
          dropped.add(write);
          if (!write.isDelete() || write.target().match == Target.Match.WHOLE_ROW) {
            taken.add(write);
          }
        }
      }
    }
    return dropped.isEmpty()
        ? writes
        : writes.stream().filter(write -> !dropped.contains(write)).toList();
  }

  private boolean isOwn(Write write, SourceRow stored) throws RowException {
    for (SourceRow owner : requireNonNull(write.owners())) {
      if (stored.includes(owner) || transaction.count(write.target().table, owner) > 0) {
        return true;
      }
    }
    return false;
  }

  private static boolean shareStatement(Write first, Write second) {
    return first.target().equals(second.target())
        && first.isDelete() == second.isDelete()
        && (first.isDelete() || first.row().columns().equals(second.row().columns()));
  }

  static List<List<Write>> runs(List<Write> writes, BiPredicate<Write, Write> together) {
    List<List<Write>> runs = new ArrayList<>();
    int start = 0;
    for (int i = 1; i <= writes.size(); i++) {
      if (i == writes.size() || !together.test(writes.get(i - 1), writes.get(i))) {
        runs.add(writes.subList(start, i));
        start = i;
      }
    }
    return runs;
  }
}
