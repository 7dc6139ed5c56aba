package dev.tideway.sources.jdbc;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A writer's transaction on a SQL shard. */
final class JdbcTransaction implements ShardTransaction {
  private static final String WRITE = "write to";

  private final ShardConnections pool;
  private final SqlDialect dialect;
  private final CheckpointTable checkpoints;
  private final Connection connection;
  private final Optional<Checkpoint> checkpoint;
  private boolean committed;

  JdbcTransaction(ShardConnections pool, SqlDialect dialect, CheckpointId id) {
    this.pool = pool;
    this.dialect = dialect;
    this.checkpoints = new CheckpointTable(dialect, id);
    this.connection = pool.borrow();
    try {
      connection.setAutoCommit(false);
      for (String setup : dialect.transactionSetup()) {
        new Sql(setup).execute(connection);
      }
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
  public void upsert(SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> rows)
      throws RowException {
    try {
      new TableWriter(connection, dialect, table).upsert(columns, rows);
    } catch (SQLException e) {
      throw objection(table, e);
    }
  }

  @Override
  public void delete(SourceTable table, List<@Nullable Object[]> keys, List<Referrer> guarded)
      throws RowException {
    try {
      new TableWriter(connection, dialect, table).delete(keys, guarded);
    } catch (SQLException e) {
      throw objection(table, e);
    }
  }

  private RowException objection(SourceTable table, SQLException error) {
    return switch (dialect.classify(error)) {
      case BAD_DATA -> new RowException(ShardConnections.describe(error), false);
      case CONFLICT -> new RowException(ShardConnections.describe(error), true);
      case OUTAGE, LOGIN, OTHER -> throw pool.failure("write to " + table.name() + " on", error);
    };
  }

  @Override
  public void attempt(Writes writes) throws RowException {
    try {
      Savepoint savepoint = connection.setSavepoint();
      try {
        writes.run();
      } catch (RowException e) {
        // This fails if the server has rolled back everything, and the lock with it.
        connection.rollback(savepoint);
        connection.releaseSavepoint(savepoint);
        throw e;
      }
      connection.releaseSavepoint(savepoint);
    } catch (SQLException e) {
      throw pool.failure(WRITE, e);
    }
  }

  @Override
  public void commit(Checkpoint next) {
    try {
      checkpoints.save(connection, next);
      connection.commit();
      committed = true;
    } catch (SQLException e) {
      throw pool.failure(WRITE, e);
    }
  }

  @Override
  public void close() {
    try {
      if (!committed) {
        connection.rollback();
      }
      pool.giveBack(connection);
    } catch (SQLException e) {
      pool.discard(connection);
    }
  }
}
