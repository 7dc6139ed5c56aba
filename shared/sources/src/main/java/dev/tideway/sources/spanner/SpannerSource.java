package dev.tideway.sources.spanner;

import com.google.api.gax.rpc.StatusCode;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.TooMuchException;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.KeyRanges;
import dev.tideway.spanner.SchemaChanges;
import dev.tideway.spanner.SchemaReader;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerEndpoint;
import dev.tideway.spanner.SpannerException;
import dev.tideway.spanner.Wire;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The target, as the one shard of a source. */
final class SpannerSource implements Source {
  private static final Logger LOG = LoggerFactory.getLogger(SpannerSource.class);
  private static final Duration PROBE_LIMIT = Duration.ofSeconds(20);

  private final ShardConfig config;
  private final SpannerEndpoint endpoint;
  private final SpannerDatabase database;
  private final String checkpointTable;
  private final Set<CheckpointLock> locks = ConcurrentHashMap.newKeySet();

  SpannerSource(ShardConfig config, SpannerEndpoint endpoint, String path, String checkpointTable) {
    this.config = config;
    this.endpoint = endpoint;
    this.database = endpoint.database(path);
    this.checkpointTable = checkpointTable;
  }

  @Override
  public ShardConfig config() {
    return config;
  }

  /**
   * Where replication runs both ways the origin has a checkpoint table too, and the two must not
   * pair.
   */
  @Override
  public List<SourceTable> readSchema() {
    return TargetSchema.read(database).stream()
        .filter(table -> !table.name().equals(checkpointTable))
        .toList();
  }

  @Override
  public RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range) {
    return new TargetCursor(database, table, columns, KeyRanges.keySet(range));
  }

  /** A table without a key has at most one row. */
  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    return table.key().isEmpty()
        ? Optional.empty()
        : KeyRanges.keyAfter(database, table.name(), table.key(), range, rows);
  }

  @Override
  public RowCursor lookUp(
      SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> keys) {
    List<SourceColumn> key = table.keyColumns();
    return new TargetCursor(
        database,
        table,
        columns,
        Wire.keys(
            keys.stream().map(values -> WireRows.toWire(key, Arrays.asList(values))).toList()));
  }

  @Override
  public Map<String, String> logPosition() {
    return Map.of("timestamp", database.now().toString());
  }

  @Override
  public @Nullable Object interpret(SourceColumn column, Object returned) throws ValueException {
    return TargetType.of(column).interpret(returned);
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  /** Roles are granted on the whole database, and whoever has read its schema may read its rows. */
  @Override
  public List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite) {
    try {
      if (toWrite) {
        database.rehearse(PROBE_LIMIT, reads -> tables);
      }
      return List.of();
    } catch (SpannerException e) {
      if (e.code() != StatusCode.Code.PERMISSION_DENIED) {
        throw e;
      }
      return List.of("roles/spanner.databaseUser on " + database.path());
    }
  }

  @Override
  public long freeConnections() {
    return Integer.MAX_VALUE;
  }

  @Override
  public List<String> advanceSequences(List<SourceTable> tables) {
    return Sequences.advance(database, tables);
  }

  @Override
  public boolean hasCheckpointTable(CheckpointId id) {
    return SchemaReader.hasTable(database, id.table());
  }

  @Override
  public void ensureCheckpointTable(CheckpointId id) {
    try {
      if (!hasCheckpointTable(id)) {
        SchemaChanges.apply(database, new CheckpointRow(id).ddl(database.dialect()));
      }
    } catch (TidewayException e) {
      // Another process may have been faster.
      if (!hasCheckpointTable(id)) {
        throw e;
      }
    }
  }

  @Override
  public Optional<Checkpoint> readCheckpoint(CheckpointId id) {
    return database.read(new CheckpointRow(id)::read).checkpoint();
  }

  @Override
  public ShardTransaction lockCheckpoint(CheckpointId id) {
    return new TargetTransaction(
        database, CheckpointLock.acquire(database, id, locks), Draft.Mode.REHEARSED);
  }

  @Override
  public boolean judgesAtCommit() {
    return true;
  }

  @Override
  public <T> T transact(CheckpointId id, boolean divisible, Function<ShardLock, T> work) {
    try (CheckpointLock lock = CheckpointLock.acquire(database, id, locks)) {
      Function<Draft.Mode, T> run = mode -> work.apply(new TargetTransaction(database, lock, mode));
      if (divisible) {
        return run.apply(Draft.Mode.DIVISIBLE);
      }
      for (Draft.Mode mode : List.of(Draft.Mode.WHOLE, Draft.Mode.SAMPLED)) {
        try {
          return run.apply(mode);
        } catch (TooMuchException e) {
          LOG.debug("{} refuses a transaction in mode {}", database.path(), mode, e);
        }
      }
      return run.apply(Draft.Mode.REHEARSED);
    }
  }

  @Override
  public void releaseIdle() {
    // Spanner has no limit on connections that an idle one would count against.
  }

  @Override
  public void close() {
    locks.forEach(CheckpointLock::close);
    endpoint.close();
  }
}
