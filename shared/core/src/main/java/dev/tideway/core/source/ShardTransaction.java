package dev.tideway.core.source;

import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One transaction on a shard, under its checkpoint's lock. A write touches only the row with
 * exactly its key, whatever the collation. Closing without a commit rolls back.
 */
public interface ShardTransaction extends AutoCloseable {
  Optional<Checkpoint> checkpoint();

  /** Inserts or updates rows with distinct keys. The columns start with the key. */
  void upsert(SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> rows)
      throws RowException;

  /** Deletes by key, unless a row still refers to one of them through a key in {@code guarded}. */
  void delete(SourceTable table, List<@Nullable Object[]> keys, List<Referrer> guarded)
      throws RowException;

  /** Runs writes under a savepoint: if the shard objects to a row, none of them remains. */
  void attempt(Writes writes) throws RowException;

  void commit(Checkpoint next);

  @Override
  void close();

  /** A foreign key, and the table that has it. */
  record Referrer(SourceTable table, ForeignKey key) {}

  /** Calls to {@link #upsert} and {@link #delete}. */
  interface Writes {
    void run() throws RowException;
  }
}
