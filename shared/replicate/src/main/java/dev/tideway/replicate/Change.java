package dev.tideway.replicate;

import dev.tideway.core.value.Sizes;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * One row's change.
 *
 * @param values the row's other columns, whole; empty for a delete, unless the row lives on in
 *     another shard
 * @param old what other columns held before, where that differs from {@code values}; null when it
 *     is not known
 * @param bytesColumns the columns that held BYTES at the time
 * @param why the cause, for a change that is rejected
 */
public record Change(
    Origin origin,
    String table,
    Operation operation,
    Row keys,
    Row values,
    @Nullable Row old,
    Set<String> bytesColumns,
    Fate fate,
    String why) {
  private static final int OVERHEAD_BYTES = 64;

  /**
   * What its shard's writer does with it. A change that has no shard travels only to be stored and
   * counted once. The order is part of the batch format.
   */
  public enum Fate {
    APPLY,
    /** A delete that goes to every shard, as nobody knows any more which had the row. */
    STRAY,
    SKIP,
    REJECT,
    RETRY
  }

  static Change of(
      Origin origin, String table, Operation operation, Row keys, Row values, @Nullable Row old) {
    return new Change(origin, table, operation, keys, values, old, Set.of(), Fate.APPLY, "");
  }

  Change fated(Fate other, String cause) {
    return new Change(origin, table, operation, keys, values, old, bytesColumns, other, cause);
  }

  /** Given the whole row as it was. */
  Change knowing(Row before) {
    return new Change(
        origin,
        table,
        operation,
        keys,
        values,
        before.without(keys.columns()),
        bytesColumns,
        fate,
        why);
  }

  Change withValues(Row others) {
    return new Change(origin, table, operation, keys, others, old, bytesColumns, fate, why);
  }

  /** The row's leaving a shard. */
  Change asDelete() {
    return new Change(origin, table, Operation.DELETE, keys, values, old, bytesColumns, fate, why);
  }

  boolean leavesItsShard() {
    return operation == Operation.DELETE && !values.columns().isEmpty();
  }

  /** The row's arriving at a shard. */
  Change asInsert() {
    return new Change(origin, table, Operation.INSERT, keys, values, null, bytesColumns, fate, why);
  }

  /** All that the other columns held before. */
  Optional<Row> oldValues() {
    return Optional.ofNullable(old).map(values::overlaidWith);
  }

  /** The time of the version before it. */
  Instant justBefore() {
    return origin.commitTime().minusNanos(1_000);
  }

  long bytes() {
    return OVERHEAD_BYTES
        + Sizes.of(keys.values())
        + Sizes.of(values.values())
        + (old == null ? 0 : Sizes.of(old.values()));
  }
}
