package dev.tideway.core.source;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.value.ValueException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One logical shard. Its methods throw {@link dev.tideway.core.OutageException} when time may cure
 * the failure.
 */
public interface Source extends AutoCloseable {
  ShardConfig config();

  /** The tables as they are now. */
  List<SourceTable> readSchema();

  /** The rows of a range in key order, streamed in bounded memory. */
  RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range);

  /**
   * The key that ends the first {@code rows} rows of a range, or about so many; empty when that
   * would be all of it.
   */
  Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows);

  /**
   * The rows that the database holds equal to these keys, which are source values. In a table
   * without a key, each is a row's hash.
   */
  RowCursor lookUp(SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> keys);

  /**
   * Where the database's own log of changes stands, in its own words. Fails, saying why, when it
   * cannot be known.
   */
  Map<String, String> logPosition();

  /** The source value that a reverse transformer means by what it returned for a column. */
  @Nullable Object interpret(SourceColumn column, Object returned) throws ValueException;

  boolean isReadOnly();

  /** Why the user could not read, or not write, these tables. It changes nothing. */
  List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite);

  /** How many more connections the server would give this user now. */
  long freeConnections();

  /** Moves each sequence past the values in the columns that draw on it. Returns what it did. */
  List<String> advanceSequences(List<SourceTable> tables);

  boolean hasCheckpointTable(CheckpointId id);

  /** Creates it if it is missing. When it cannot, the error holds the DDL for an administrator. */
  void ensureCheckpointTable(CheckpointId id);

  /** The committed checkpoint, read without a lock. The table must exist. */
  Optional<Checkpoint> readCheckpoint(CheckpointId id);

  ShardLock lockCheckpoint(CheckpointId id);

  /** Whether a batch's writes show only together with its checkpoint. */
  default boolean hasTransactions() {
    return true;
  }

  /** Whether {@link #transact} may throw {@link TooMuchException}. */
  default boolean judgesAtCommit() {
    return false;
  }

  /**
   * Runs work under the checkpoint's lock. A database that judges rows only at the commit runs it
   * again to find those at fault. With {@code divisible} it throws {@link TooMuchException}
   * instead, and the caller comes back with less.
   */
  default <T> T transact(CheckpointId id, boolean divisible, Function<ShardLock, T> work) {
    try (ShardLock transaction = lockCheckpoint(id)) {
      return work.apply(transaction);
    }
  }

  /** Closes the connections to its server that nobody is using. */
  void releaseIdle();

  @Override
  void close();
}
