package dev.tideway.sources.jdbc;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Strings;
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
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A shard of any SQL database. */
final class JdbcSource implements Source {
  private final ShardConfig config;
  private final SqlDialect dialect;
  private final ShardConnections pool;
  private final int fetchRows;

  JdbcSource(ShardConfig config, SqlDialect dialect, ShardConnections pool, int fetchRows) {
    this.config = config;
    this.dialect = dialect;
    this.pool = pool;
    this.fetchRows = fetchRows;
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
    return new JdbcCursor(pool, new RowQuery(dialect, table, columns, List.of()), range, fetchRows);
  }

  @Override
  public RowCursor lookUp(
      SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> keys) {
    checkArgument(!keys.isEmpty());
    return new JdbcCursor(
        pool, new RowQuery(dialect, table, columns, keys), KeyRange.ALL, fetchRows);
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    if (table.key().isEmpty()) {
      return HashOrder.boundAfter(table, range, rows);
    }
    RowQuery keysAlone = new RowQuery(dialect, table, List.of(), List.of());
    Sql query = keysAlone.over(range).append(" LIMIT 2 OFFSET " + (rows - 1));
    var keys =
        pool.with(
            "read " + table.name() + " from",
            connection -> query.query(connection, keysAlone.types()));
    return keys.size() == 2 ? Optional.of(keysAlone.keyOf(keys.get(0))) : Optional.empty();
  }

  @Override
  public Map<String, String> logPosition() {
    return pool.with("read the log position of", dialect::logPosition);
  }

  @Override
  public @Nullable Object interpret(SourceColumn column, Object returned) throws ValueException {
    Object literal =
        returned instanceof byte[]
            ? returned
            : SqlFragment.evaluate(
                returned instanceof Number ? ValueKind.format(returned) : returned.toString(),
                dialect.hasBackslashEscapes());
    return literal == null
        ? null
        : SqlValues.as(column.type(), literal, dialect.hasBackslashEscapes());
  }

  @Override
  public void releaseIdle() {
    pool.releaseIdle();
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
  public void ensureCheckpointTable(CheckpointId id) {
    if (hasCheckpointTable(id)) {
      return;
    }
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

  /** EXPLAIN checks a statement's privileges, and runs nothing. */
  @Override
  public List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite) {
    return pool.with(
        "query",
        connection -> {
          List<String> missing = new ArrayList<>();
          for (SourceTable table : tables) {
            for (var probe : new TableSql(dialect, table).probes(toWrite).entrySet()) {
              try (Statement statement = connection.createStatement()) {
                statement.execute("EXPLAIN " + probe.getValue());
              } catch (SQLException e) {
                if (dialect.classify(e) == SqlDialect.ErrorKind.OUTAGE) {
                  throw e;
                }
                // Class 42 is for access rules. Any other refusal is about the probe.
                if (Strings.nullToEmpty(e.getSQLState()).matches("42(000|501)")) {
                  missing.add("GRANT %s ON %s".formatted(probe.getKey(), dialect.table(table)));
                }
              }
            }
          }
          if (toWrite) {
            missing.addAll(dialect.missingSequenceGrants(connection, tables));
          }
          return missing;
        });
  }

  @Override
  public long freeConnections() {
    return pool.with(
        "query",
        connection ->
            CatalogQuery.rows(connection, dialect.freeConnectionsQuery()).get(0).number("free"));
  }

  @Override
  public List<String> advanceSequences(List<SourceTable> tables) {
    return pool.with(
        "advance the sequences of", connection -> dialect.advanceSequences(connection, tables));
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
