package dev.tideway.sources.jdbc;

import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.Source;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** A shard of any SQL database. */
public final class JdbcSource implements Source {
  private final ShardConfig config;
  private final SqlDialect dialect;
  private final ConnectionPool pool;

  public JdbcSource(ShardConfig config, SqlDialect dialect, int maxConnections) {
    this.config = config;
    this.dialect = dialect;
    this.pool = new ConnectionPool(config, dialect, maxConnections);
  }

  @Override
  public ShardConfig config() {
    return config;
  }

  @Override
  public List<SourceTable> readSchema() {
    return pool.with("read the schema of", dialect::readSchema);
  }

  @Override
  public RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range) {
    return new JdbcCursor(pool, dialect, table, columns, range);
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    KeyOrder order = new KeyOrder(dialect, table);
    Sql query = order.select(order.selected(), range).append(" LIMIT 2 OFFSET " + (rows - 1));
    var keys =
        pool.with(
            "read " + table.name() + " from", connection -> query.query(connection, order.types()));
    return keys.size() == 2 ? Optional.of(order.key(Arrays.asList(keys.get(0)))) : Optional.empty();
  }

  @Override
  public boolean isReadOnly() {
    return pool.with(
        "query",
        connection -> {
          try (Statement statement = connection.createStatement();
              ResultSet result = statement.executeQuery(dialect.readOnlyQuery())) {
            return result.next() && result.getBoolean(1);
          }
        });
  }

  @Override
  public void createCheckpointTable(CheckpointId id) {
    CheckpointTable table = new CheckpointTable(dialect, id);
    try {
      pool.with(
          "create the checkpoint table on",
          connection -> {
            try (Statement statement = connection.createStatement()) {
              return statement.execute(table.ddl());
            }
          });
    } catch (TidewayException e) {
      // Another process may have been faster.
      if (!hasCheckpointTable(id)) {
        throw new TidewayException(
            e.getMessage() + " Have an administrator run: " + table.ddl(), e);
      }
    }
  }

  @Override
  public boolean hasCheckpointTable(CheckpointId id) {
    return pool.with("query", new CheckpointTable(dialect, id)::exists);
  }

  @Override
  public Optional<Checkpoint> readCheckpoint(CheckpointId id) {
    return pool.with("read the checkpoint of", new CheckpointTable(dialect, id)::read);
  }

  @Override
  public ShardTransaction lockCheckpoint(CheckpointId id) {
    return new JdbcTransaction(pool, dialect, id);
  }

  @Override
  public void close() {
    pool.close();
  }
}
