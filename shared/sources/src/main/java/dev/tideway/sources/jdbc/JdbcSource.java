package dev.tideway.sources.jdbc;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import dev.tideway.core.PreflightException;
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
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
    RowQuery query = new RowQuery(dialect, table, columns, List.of());
    return query.isOrdered()
        ? cursor(query, range)
        : new ScanningCursor(() -> cursor(query, KeyRange.ALL), range, hash -> true);
  }

  @Override
  public RowCursor lookUp(
      SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> keys) {
    checkArgument(!keys.isEmpty());
    RowQuery all = new RowQuery(dialect, table, columns, List.of());
    if (!all.isOrdered()) {
      Set<String> hashes = keys.stream().map(key -> String.valueOf(key[0])).collect(toSet());
      return new ScanningCursor(() -> cursor(all, KeyRange.ALL), KeyRange.ALL, hashes::contains);
    }
    List<RowCursor> cursors =
        Lists.partition(keys, dialect.maxKeys(Math.max(1, table.key().size()))).stream()
            .map(some -> cursor(new RowQuery(dialect, table, columns, some), KeyRange.ALL))
            .toList();
    return cursors.size() == 1 ? cursors.getFirst() : new ChainedCursor(cursors);
  }

  private RowCursor cursor(RowQuery query, KeyRange range) {
    RowCursor rows = new JdbcCursor(pool, query, range, fetchRows);
    return dialect.enforcesKeys() || query.table().key().isEmpty()
        ? rows
        : new DistinctKeyCursor(query.table(), rows);
  }

  private WritableDialect writable() {
    if (dialect instanceof WritableDialect writable) {
      return writable;
    }
    throw new PreflightException(
        "Tideway can copy from "
            + config
            + ", but cannot write to it: a JDBC driver does not say how its database locks, upserts or rounds. Replication needs a database that has its own sourceDbDialect. To check a copy alone, leave out changeStreamName.");
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    if (table.key().isEmpty()) {
      return HashOrder.boundAfter(table, range, rows);
    }
    RowQuery keysAlone = new RowQuery(dialect, table, List.of(), List.of());
    Sql query = keysAlone.over(range);
    var keys =
        pool.with(
            "read " + table.name() + " from",
            connection -> query.slice(connection, dialect, keysAlone.types(), rows - 1, 2));
    return keys.size() == 2 ? Optional.of(keysAlone.keyOf(keys.getFirst())) : Optional.empty();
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
                writable().hasBackslashEscapes());
    return literal == null
        ? null
        : SqlValues.as(column.type(), literal, writable().hasBackslashEscapes());
  }

  @Override
  public void releaseIdle() {
    pool.releaseIdle();
  }

  @Override
  public boolean isReadOnly() {
    return pool.with("query", dialect::isReadOnly);
  }

  @Override
  public void ensureCheckpointTable(CheckpointId id) {
    if (hasCheckpointTable(id)) {
      return;
    }
    CheckpointTable table = new CheckpointTable(writable(), id);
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
  public List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite) {
    return pool.with(
        "query",
        connection -> {
          List<String> missing = new ArrayList<>();
          for (SourceTable table : tables) {
            Map<String, String> probes =
                toWrite
                    ? new TableSql(writable(), table).probes()
                    : Map.of("SELECT", "SELECT * FROM " + dialect.table(table) + " WHERE 1 = 0");
            for (var probe : probes.entrySet()) {
              if (!dialect.permits(connection, table, probe.getKey(), probe.getValue())) {
                missing.add("GRANT %s ON %s".formatted(probe.getKey(), dialect.table(table)));
              }
            }
          }
          if (toWrite) {
            missing.addAll(writable().missingSequenceGrants(connection, tables));
          }
          return missing;
        });
  }

  @Override
  public long freeConnections() {
    return pool.with("query", dialect::freeConnections);
  }

  @Override
  public List<String> advanceSequences(List<SourceTable> tables) {
    return pool.with(
        "advance the sequences of", connection -> writable().advanceSequences(connection, tables));
  }

  @Override
  public boolean hasCheckpointTable(CheckpointId id) {
    return pool.with("query", connection -> writable().hasTable(connection, id.table()));
  }

  @Override
  public Optional<Checkpoint> readCheckpoint(CheckpointId id) {
    return pool.with("read the checkpoint of", new CheckpointTable(writable(), id)::read);
  }

  @Override
  public ShardTransaction lockCheckpoint(CheckpointId id) {
    return new JdbcTransaction(pool, writable(), id);
  }

  @Override
  public void close() {
    pool.close();
  }
}
