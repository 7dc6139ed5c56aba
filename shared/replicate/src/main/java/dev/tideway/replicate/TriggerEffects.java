package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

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
   * @param guarded the keys by which that would change replicated rows
   */
  record Reached(TableMapping mapping, boolean cascades, List<ShardTransaction.Referrer> guarded) {}

  private record Step(SourceTable table, ShardTransaction.Writes writes) {}

  private final ShardTransaction transaction;
  private final Target cause;
  private final Reached reached;
  private final SourceTable table;
  private final List<SourceColumn> columns;
  private final Set<SourceColumn> replicated;
  private final Map<RowKey, Write> written = new HashMap<>();
  private final ListMultimap<RowKey, SourceRow> before;

  private TriggerEffects(
      ShardTransaction transaction, Target cause, Reached reached, List<Write> own)
      throws RowException {
    this.transaction = transaction;
    this.cause = cause;
    this.reached = reached;
    this.table = reached.mapping().source();
    this.columns =
        table.keyColumnsAnd(
            table.columns().stream()
                .filter(column -> !column.generated() && column.type().isReadable())
                .toList());
    this.replicated =
        columns.stream()
            .filter(column ->
                table.key().contains(column.name())
                    || reached.mapping().bySourceName(column.name()).isPresent())
            .collect(toSet());
    if (table.equals(cause.table)) {
      own.forEach(write -> written.put(write.key(), write));
    }
    this.before = read();
  }

  /** Why the triggers of a table cannot be undone; empty when they can. */
  static List<String> problems(Target target) {
    return target.triggerTargets.stream()
        .map(reached -> reached.mapping().source())
        .filter(table -> table.estimatedRows() > MAX_ROWS || isOwnWithoutKey(target, table))
        .map(table -> refusal(target, table))
        .toList();
  }

  /** There the rows that were written cannot be told from those that a trigger added. */
  private static boolean isOwnWithoutKey(Target target, SourceTable table) {
    return target.isKeyless() && table.equals(target.table);
  }

  private static String refusal(Target target, SourceTable table) {
    return "Triggers or rules of %s write to %s, which would then differ from Spanner. Tideway undoes that only up to %d rows and %d MB, and not within a table that has no key. Drop them at the cutover, and create them again after cutback --seal."
        .formatted(target.table.name(), table.name(), MAX_ROWS, MAX_BYTES >> 20);
  }

  /**
   * Runs {@code writes}, which make those in {@code own}, all to one table. On an objection the
   * caller must roll back.
   */
  static void undoing(
      ShardTransaction transaction, Target target, List<Write> own, ShardTransaction.Writes writes)
      throws RowException {
    List<TriggerEffects> tables = new ArrayList<>();
    for (Reached reached : target.triggerTargets) {
      tables.add(new TriggerEffects(transaction, target, reached, own));
    }
    writes.run();
    for (int round = 0; round < ROUNDS; round++) {
      List<Step> steps = new ArrayList<>();
      for (TriggerEffects table : tables) {
        steps.addAll(table.stepsBack());
      }
      if (steps.isEmpty()) {
        return;
      }
      take(transaction, target, steps);
    }
    throw new RowException(
        "Triggers of %s keep changing other replicated rows. Drop them"
            .formatted(target.table.name()),
        false);
  }

  /** Foreign and unique keys decide the order, so a step that is refused waits for the others. */
  private static void take(ShardTransaction transaction, Target cause, List<Step> steps)
      throws RowException {
    List<Step> refused = new ArrayList<>();
    for (Step step : steps) {
      try {
        transaction.attempt(step.writes);
      } catch (RowException e) {
        refused.add(step);
        if (refused.size() == steps.size()) {
          throw new RowException(
              "Triggers of %s change rows of %s that Spanner has not changed, and that cannot be undone: %s"
                  .formatted(cause.table.name(), step.table.name(), e.getMessage()),
              true);
        }
      }
    }
    if (!refused.isEmpty()) {
      take(transaction, cause, refused);
    }
  }

  /** By key or, without one, by all that Spanner has of them. */
  private ListMultimap<RowKey, SourceRow> read() throws RowException {
    ListMultimap<RowKey, SourceRow> rows = ArrayListMultimap.create();
    for (SourceRow row :
        transaction
            .lockAll(table, columns, MAX_ROWS, MAX_BYTES)
            .filter(_ -> !isOwnWithoutKey(cause, table))
            .orElseThrow(() -> new ShardSchema.MismatchException(refusal(cause, table)))) {
      rows.put(table.key().isEmpty() ? shared(row).asKey() : row.key(table), row);
    }

    return rows;
  }

  private SourceRow shared(SourceRow row) {
    return row.only(replicated::contains);
  }

  /**
   * Empty when the table is as it should be. What only the source has keeps the triggers' values.
   */
  private List<Step> stepsBack() throws RowException {
    ListMultimap<RowKey, SourceRow> after = read();
    List<SourceRow> added = new ArrayList<>();
    List<SourceRow> changed = new ArrayList<>();
    List<SourceRow> deleted = new ArrayList<>();
    List<Write> spoilt = new ArrayList<>();
    for (RowKey key : Sets.union(Sets.union(before.keySet(), after.keySet()), written.keySet())) {
      List<SourceRow> was = before.get(key);
      List<SourceRow> is = after.get(key);
      Write own = written.get(key);
      if (own != null) {
        if (own.isDelete()) {
          added.addAll(is);
        } else if (!holds(is, own)) {
          spoilt.add(own);
        }
      } else if (is.size() != was.size()) {
        added.addAll(surplus(is, was));
        deleted.addAll(surplus(was, is));
      } else if (!was.getFirst().asKey().equals(is.getFirst().asKey())
          && !shared(was.getFirst()).asKey().equals(shared(is.getFirst()).asKey())) {
        changed.add(shared(was.getFirst()));
      }
    }
    List<Step> steps = new ArrayList<>();
    if (!added.isEmpty()) {
      steps.add(new Step(table, () -> remove(added)));
    }
    if (!deleted.isEmpty()) {
      steps.add(new Step(table, () -> restore(deleted)));
    }
    if (!changed.isEmpty()) {
      steps.add(new Step(table, () -> write(changed)));
    }
    if (!spoilt.isEmpty()) {
      steps.add(
          new Step(
              table,
              () ->
                  transaction.upsert(
                      table, Lists.transform(spoilt, Write::row), spoilt.getFirst().carried())));
    }
    return steps;
  }

  /** The database may spell a written value its own way. */
  private boolean holds(List<SourceRow> stored, Write own) throws RowException {
    SourceRow row =
        own.row().only(column -> columns.contains(column) && !own.carried().contains(column));
    return !stored.isEmpty()
        && (stored.getFirst().includes(row) || transaction.count(table, row) > 0);
  }

  /** Rows that Spanner cannot tell apart may differ in what only the source has. */
  private static List<SourceRow> surplus(List<SourceRow> more, List<SourceRow> fewer) {
    Multiset<RowKey> common = HashMultiset.create(Lists.transform(fewer, SourceRow::asKey));
    return more.stream()
        .filter(row -> !common.remove(row.asKey()))
        .limit(Math.max(0, more.size() - fewer.size()))
        .toList();
  }

  private void remove(List<SourceRow> rows) throws RowException {
    if (!table.key().isEmpty()) {
      transaction.delete(table, rows, reached.guarded());
      return;
    }
    for (SourceRow row : rows) {
      transaction.changeOne(
          table, before.containsKey(shared(row).asKey()) ? row : shared(row), Optional.empty());
    }
  }

  private void restore(List<SourceRow> deleted) throws RowException {
    if (reached.cascades()
        || table.columns().stream()
            .anyMatch(column -> !column.generated() && !columns.contains(column))) {
      throw new RowException("what went with the deleted rows is unknown", true);
    }
    write(deleted);
  }

  private void write(List<SourceRow> rows) throws RowException {
    try {
      for (SourceRow row : rows) {
        for (SourceColumn column : row.columns()) {
          var _ = column.fitStored(row.get(column));
        }
      }
    } catch (ValueException e) {
      throw new RowException(String.valueOf(e.getMessage()), true);
    }
    transaction.upsert(table, rows, Sets.difference(Set.copyOf(columns), replicated));
  }
}
