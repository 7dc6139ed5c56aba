package dev.tideway.replicate;

import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiPredicate;

/** Sends folded writes to a shard, neighbours that are alike in one statement. */
final class Statements {

  private final ShardTransaction transaction;

  Statements(ShardTransaction transaction) {
    this.transaction = transaction;
  }

  void send(List<Write> writes) throws RowException {
    List<List<Write>> runs = runs(writes, Statements::shareStatement);
    for (List<Write> run : runs) {
      if (!run.getFirst().isDelete()) {
        UpdateCascades.require(transaction, run, writes);
      }
    }
    for (List<Write> run : runs) {
      TriggerEffects.undoing(transaction, run.getFirst().target(), run, () -> sendAlike(run));
    }
  }

  private void sendAlike(List<Write> alike) throws RowException {
    Target target = alike.getFirst().target();
    List<SourceRow> rows = new ArrayList<>(alike.size());
    for (Write write : alike) {
      if (!target.isKeyless() || !changeKeyless(write)) {
        rows.add(write.row());
      }
    }
    if (rows.isEmpty()) {
      return;
    }
    if (!alike.getFirst().isDelete()) {
      transaction.upsert(target.table, rows, alike.getFirst().carried());
    } else if (!target.isKeyless()) {
      transaction.delete(
          target.table,
          rows,
          alike.getFirst().leavesItsKey() ? target.allCascades : target.cascades);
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

  private static boolean shareStatement(Write first, Write second) {
    return first.target().equals(second.target())
        && first.isDelete() == second.isDelete()
        && (first.isDelete()
            ? first.leavesItsKey() == second.leavesItsKey()
            : first.row().columns().equals(second.row().columns())
                && first.carried().equals(second.carried()));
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
