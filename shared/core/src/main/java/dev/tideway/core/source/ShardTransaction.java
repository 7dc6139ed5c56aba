package dev.tideway.core.source;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * One transaction on a shard, under its checkpoint's lock. A write touches only the row with
 * exactly its key, whatever the collation, and leaves exactly its values there, whatever the
 * triggers. Closing without a commit rolls back.
 */
public non-sealed interface ShardTransaction extends ShardLock {

  /**
   * Inserts or updates rows of one shape with distinct keys. In a table without a key it inserts.
   */
  void upsert(SourceTable table, List<SourceRow> rows) throws RowException;

  /** The same, but the {@code yielding} columns keep a value that a trigger insists on. */
  default void upsert(SourceTable table, List<SourceRow> rows, Set<SourceColumn> yielding)
      throws RowException {
    upsert(table, rows);
  }

  /** Deletes by key, unless a row still refers to one of them through a key in {@code guarded}. */
  void delete(SourceTable table, List<SourceRow> keys, List<Referrer> guarded) throws RowException;

  /**
   * Objects if a row refers, through a key in {@code guarded}, to one with exactly these values.
   */
  void requireUnreferred(SourceTable table, SourceRow values, List<Referrer> guarded)
      throws RowException;

  /**
   * Updates one row that has exactly some values, or with no {@code changes} deletes it. False when
   * there is none.
   */
  @CanIgnoreReturnValue
  boolean changeOne(SourceTable table, SourceRow values, Optional<SourceRow> changes)
      throws RowException;

  /**
   * Some columns of all of a table's rows, which nobody else may then change. Empty when there are
   * too many. Only a database that has triggers is asked.
   */
  default Optional<List<SourceRow>> lockAll(
      SourceTable table, List<SourceColumn> columns, int maxRows, long maxBytes)
      throws RowException {
    throw new UnsupportedOperationException("This database has no triggers");
  }

  /**
   * How many rows refer to the row with a key, as their foreign key compares, but for those with
   * the keys in {@code except}. Only a database whose updates cascade is asked.
   */
  default long countReferrers(
      SourceTable table, SourceRow key, Referrer referrer, List<SourceRow> except)
      throws RowException {
    throw new UnsupportedOperationException("This database's updates do not cascade");
  }

  /** Runs writes under a savepoint: if the shard objects to a row, none of them remains. */
  void attempt(Writes writes) throws RowException;

  /**
   * As {@link #attempt}, with the foreign keys among {@code schema} checked only at the end, so
   * that a cycle can come or go.
   */
  void attemptTogether(Collection<SourceTable> schema, Writes writes) throws RowException;

  /**
   * A foreign key, and the table that has it.
   *
   * @param onward where the table's rows matter only for those that refer to them in turn
   */
  record Referrer(SourceTable table, ForeignKey key, Optional<Referrer> onward) {
    public Referrer last() {
      return onward.map(Referrer::last).orElse(this);
    }
  }

  /** Calls to the methods that write. */
  interface Writes {
    void run() throws RowException;
  }
}
