package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Sets;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Undoes what triggers do to replicated rows, which only Spanner may change. No database tells
 * which rows a trigger has touched, so the tables that it writes to are read before and after.
 */
final class TriggerEffects {
  private static final int MAX_ROWS = 100_000;
  private static final long MAX_BYTES = 32 << 20;

  /** Undoing sets off triggers too. */
  private static final int ROUNDS = 3;

  /**
   * A replicated table that triggers write to.
   *
   * @param cascades whether deleting one of its rows changes others
   */
  record Reached(TableMapping mapping, boolean cascades) {}

  private final ShardTransaction transaction;
  private final Target cause;
  private final Reached reached;
  private final SourceTable table;
  private final List<SourceColumn> columns;
  private final Set<SourceColumn> replicated;
  private final Set<RowKey> written;
  private final ListMultimap<RowKey, SourceRow> before;

  private TriggerEffects(
      ShardTransaction transaction, Target cause, Reached reached, List<SourceRow> own)
      throws RowException {
    this.transaction = transaction;
    this.cause = cause;
    this.reached = reached;
    this.table = reached.mapping().source();
    this.columns =
        Stream.concat(
                table.keyColumns().stream(),
                table.columns().stream()
                    .filter(column -> !column.generated() && column.type().isReadable()))
            .distinct()
            .toList();
    this.replicated =
        columns.stream()
            .filter(
                column ->
                    table.key().contains(column.name())
                        || reached.mapping().bySourceName(column.name()).isPresent())
            .collect(toSet());
    this.written =
        table.equals(cause.table)
            ? own.stream().map(row -> row.key(table)).collect(toSet())
            : Set.of();
    this.before = read();
  }

  /** Why the triggers of a table cannot be undone; empty when they can. */
  static List<String> problems(Target target) {
    return target.triggerTargets.stream()
        .map(reached -> reached.mapping().source())
        .filter(
            table ->
                table.estimatedRows() > MAX_ROWS
                    || (target.isKeyless() && table.equals(target.table)))
        .map(table -> refusal(target, table))
        .toList();
  }

  private static String refusal(Target target, SourceTable table) {
    return "Triggers or rules of %s write to %s, which would then differ from Spanner. Tideway undoes that only up to %d rows and %d MB, and not within a table that has no key. Drop them at the cutover, and create them again after cutback --seal."
        .formatted(target.table.name(), table.name(), MAX_ROWS, MAX_BYTES >> 20);
  }

  /**
   * Runs writes of the rows {@code own} of one table. On an objection the caller must roll back.
   */
  static void undoing(
      ShardTransaction transaction,
      Target target,
      List<SourceRow> own,
      ShardTransaction.Writes writes)
      throws RowException {
    List<TriggerEffects> tables = new ArrayList<>();
    for (Reached reached : target.triggerTargets) {
      tables.add(new TriggerEffects(transaction, target, reached, own));
    }
    writes.run();
    for (int round = 0; round < ROUNDS; round++) {
      boolean changed = false;
      for (TriggerEffects table : tables) {
        changed |= table.undo();
      }
      if (!changed) {
        return;
      }
    }
    throw new RowException(
        "Triggers of %s keep changing other replicated rows. Drop them"
            .formatted(target.table.name()),
        false);
  }

  /** By key or, without one, by all that Spanner has of them. */
  private ListMultimap<RowKey, SourceRow> read() throws RowException {
    ListMultimap<RowKey, SourceRow> rows = ArrayListMultimap.create();
    for (SourceRow row :
        transaction
            .lockAll(table, columns, MAX_ROWS, MAX_BYTES)
            .filter(unused -> !(cause.isKeyless() && table.equals(cause.table)))
            .orElseThrow(() -> new ShardSchema.MismatchException(refusal(cause, table)))) {
      rows.put(table.key().isEmpty() ? shared(row).asKey() : row.key(table), row);
    }
    written.forEach(rows::removeAll);
    return rows;
  }

  private SourceRow shared(SourceRow row) {
    return row.only(replicated::contains);
  }

  /** False when the table is as it was. What only the source has keeps the triggers' values. */
  private boolean undo() throws RowException {
    ListMultimap<RowKey, SourceRow> after = read();
    List<SourceRow> added = new ArrayList<>();
    List<SourceRow> changed = new ArrayList<>();
    List<SourceRow> deleted = new ArrayList<>();
    for (RowKey key : Sets.union(before.keySet(), after.keySet())) {
      List<SourceRow> was = before.get(key);
      List<SourceRow> is = after.get(key);
      if (is.size() != was.size()) {
        is.stream().skip(was.size()).forEach(added::add);
        was.stream().skip(is.size()).forEach(deleted::add);
      } else if (!was.get(0).asKey().equals(is.get(0).asKey())
          && !shared(was.get(0)).asKey().equals(shared(is.get(0)).asKey())) {
        changed.add(shared(was.get(0)));
      }
    }
    try {
      remove(added);
      write(changed);
      requireRestorable(deleted);
      write(deleted);
    } catch (RowException | ValueException e) {
      throw new RowException(
          "Triggers of %s change rows of %s that Spanner has not changed, and that cannot be undone: %s"
              .formatted(cause.table.name(), table.name(), e.getMessage()),
          true);
    }
    return !(added.isEmpty() && changed.isEmpty() && deleted.isEmpty());
  }

  private void remove(List<SourceRow> rows) throws RowException {
    if (table.key().isEmpty()) {
      for (SourceRow row : rows) {
        transaction.changeOne(table, shared(row), Optional.empty());
      }
    } else if (!rows.isEmpty()) {
      transaction.delete(table, rows, List.of());
    }
  }

  private void requireRestorable(List<SourceRow> deleted) throws ValueException {
    if (!deleted.isEmpty()
        && (reached.cascades()
            || table.columns().stream()
                .anyMatch(column -> !column.generated() && !columns.contains(column)))) {
      throw new ValueException("what went with the deleted rows is unknown");
    }
  }

  private void write(List<SourceRow> rows) throws RowException, ValueException {
    for (SourceRow row : rows) {
      for (SourceColumn column : row.columns()) {
        var unused = column.fitStored(row.get(column));
      }
    }
    if (!rows.isEmpty()) {
      transaction.upsert(table, rows);
    }
  }
}
