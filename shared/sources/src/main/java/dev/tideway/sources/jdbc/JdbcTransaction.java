package dev.tideway.sources.jdbc;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A writer's transaction on a SQL shard. */
final class JdbcTransaction implements ShardTransaction {
  private static final String WRITE = "write to";

  private final ShardConnections pool;
  private final WritableDialect dialect;
  private final CheckpointTable checkpoints;
  private final Connection connection;
  private final StatementCache prepared;
  private final Switches switches;
  private final Optional<Checkpoint> checkpoint;
  private @Nullable UncheckedKeys unchecked;
  private int depth;
  private boolean committed;

  private interface TableWork<T> {
    T run(TableWriter writer) throws SQLException, RowException;
  }

  JdbcTransaction(ShardConnections pool, WritableDialect dialect, CheckpointId id) {
    this.pool = pool;
    this.dialect = dialect;
    this.checkpoints = new CheckpointTable(dialect, id);
    this.connection = pool.borrow();
    this.prepared = new StatementCache(connection);
    this.switches = new Switches(connection, dialect);
    try {
      connection.setAutoCommit(false);
      checkpoint = checkpoints.lock(connection);
    } catch (SQLException e) {
      pool.discard(connection);
      throw pool.failure("lock the checkpoint of", e);
    } catch (RuntimeException e) {
      pool.discard(connection);
      throw e;
    }
  }

  @Override
  public Optional<Checkpoint> checkpoint() {
    return checkpoint;
  }

  @Override
  public void upsert(SourceTable table, List<SourceRow> rows) throws RowException {
    upsert(table, rows, Set.of());
  }

  @Override
  public void upsert(SourceTable table, List<SourceRow> rows, Set<SourceColumn> yielding)
      throws RowException {
    if (unchecked != null) {
      unchecked.upserted(table, rows);
    }
    on(
        table,
        writer -> {
          writer.upsert(rows, yielding);
          return rows;
        });
  }

  @Override
  public void delete(SourceTable table, List<SourceRow> keys, List<Referrer> guarded)
      throws RowException {
    if (unchecked != null) {
      unchecked.deleted(table, keys);
    }
    // Keys that are not checked do not cascade either.
    on(
        table,
        writer -> {
          writer.delete(keys, unchecked == null ? guarded : List.of());
          return keys;
        });
  }

  @Override
  public Map<RowKey, SourceRow> lock(
      SourceTable table, List<SourceColumn> columns, List<SourceRow> keys) throws RowException {
    return on(table, writer -> writer.lock(columns, keys));
  }

  @Override
  public Optional<List<SourceRow>> lockAll(
      SourceTable table, List<SourceColumn> columns, int maxRows, long maxBytes)
      throws RowException {
    return on(table, writer -> writer.lockAll(columns, maxRows, maxBytes));
  }

  @Override
  public void requireUnreferred(SourceTable table, SourceRow values, List<Referrer> guarded)
      throws RowException {
    on(
        table,
        writer -> {
          writer.requireUnreferred(values, guarded);
          return values;
        });
  }

  @Override
  public long countReferrers(
      SourceTable table, SourceRow key, Referrer referrer, List<SourceRow> except)
      throws RowException {
    return on(table, writer -> writer.countReferrers(key, referrer, except));
  }

  @Override
  public long count(SourceTable table, SourceRow values) throws RowException {
    return on(table, writer -> writer.count(values));
  }

  @Override
  public boolean changeOne(SourceTable table, SourceRow values, Optional<SourceRow> changes)
      throws RowException {
    if (unchecked != null) {
      unchecked.upserted(table, List.of(values));
    }
    return on(table, writer -> writer.changeOne(values, changes));
  }

  @CanIgnoreReturnValue
  private <T> T on(SourceTable table, TableWork<T> work) throws RowException {
    try {
      return work.run(new TableWriter(prepared, dialect, switches, table));
    } catch (SQLException e) {
      throw objection("write to " + table.name() + " on", e);
    }
  }

  private RowException objection(String action, SQLException error) {
    return switch (dialect.classify(error)) {
      case BAD_DATA -> new RowException(ShardConnections.describe(error), false);
      case CONFLICT -> new RowException(ShardConnections.describe(error), true);
      case OUTAGE, LOGIN, OTHER -> throw pool.failure(action, error);
    };
  }

  @Override
  public void attempt(Writes writes) throws RowException {
    try {
      Savepoint savepoint = connection.setSavepoint();
      try {
        runDeferring(writes);
      } catch (RowException e) {
        // This fails if the server has rolled back everything, and the lock with it.
        connection.rollback(savepoint);
        switches.release(savepoint);
        throw e;
      }
      switches.release(savepoint);
    } catch (SQLException e) {
      throw pool.failure(WRITE, e);
    }
  }

  /**
   * What can be deferred is checked at the end of the outermost attempt: at the commit it could not
   * name its row.
   */
  private void runDeferring(Writes writes) throws RowException {
    Optional<WritableDialect.Switch> checks = dialect.deferrableChecks().filter(_ -> depth == 0);
    depth++;
    try {
      if (checks.isPresent()) {
        Sql.run(connection, checks.get().off());
      }
      writes.run();
      if (checks.isPresent()) {
        Sql.run(connection, checks.get().on());
      }
    } catch (SQLException e) {
      throw objection(WRITE, e);
    } finally {
      depth--;
    }
  }

  @Override
  public void attemptTogether(Collection<SourceTable> schema, Writes writes) throws RowException {
    WritableDialect.Switch checks =
        dialect
            .foreignKeyChecks()
            .orElseThrow(() -> new RowException("This database cannot put off foreign keys", true));
    UncheckedKeys keys = new UncheckedKeys(dialect, schema, this);
    attempt(() -> {
      unchecked = keys;
      try {
        if (!switches.runWithout(checks, writes::run)) {
          throw new RowException("This user may not put off foreign keys", true);
        }
        keys.check(connection);
      } catch (SQLException e) {
        throw objection(WRITE, e);
      } finally {
        unchecked = null;
      }
    });
  }

  @Override
  public boolean isCurrent(Collection<SourceTable> tables) {
    try {
      Map<String, String> versions =
          tables.isEmpty() ? Map.of() : dialect.versions(connection, tables);
      return tables.stream().allMatch(table -> table.version().equals(versions.get(table.name())));
    } catch (SQLException e) {
      throw pool.failure("read the schema of", e);
    }
  }

  @Override
  public void commit(Optional<Checkpoint> next) {
    try {
      if (next.isPresent()) {
        checkpoints.save(connection, next.get());
      }
      connection.commit();
      committed = true;
    } catch (SQLException e) {
      throw pool.failure(WRITE, e);
    }
  }

  @Override
  public void close() {
    try {
      prepared.close();
      if (!committed) {
        connection.rollback();
      }
      if (switches.areAllOn()) {
        pool.giveBack(connection);
        return;
      }
    } catch (SQLException e) {
      // The server rolls back what a lost connection leaves.
    }
    pool.discard(connection);
  }
}
