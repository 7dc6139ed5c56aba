package dev.tideway.replicate;

import dev.tideway.core.OutageException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueKind;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** A shard with one table, t(id, v), whose commits can fail before or after they take effect. */
final class MemoryShard implements Source {
  static final SpannerTable SPANNER_TABLE =
      new SpannerTable(
          "t",
          Stream.of("id", "v")
              .map(
                  name ->
                      new SpannerColumn(
                          name, "INT64", SpannerType.INT64, SpannerType.OTHER, true, false, ""))
              .toList(),
          List.of("id"),
          List.of(),
          List.of(),
          0);

  private static final String KEYS_AGREE = "The keys agree, and nothing objects to a row";
  private static final SourceType INTEGER =
      new SourceType() {
        @Override
        public ValueKind kind() {
          return ValueKind.INTEGER;
        }

        @Override
        public Object fit(Object value) {
          return value;
        }
      };

  record Contents(Map<Long, Long> rows, Optional<Checkpoint> checkpoint) {}

  enum Fault {
    NONE,
    ROLLS_BACK,
    LOSES_THE_REPLY
  }

  Contents contents = new Contents(Map.of(), Optional.empty());
  Fault nextCommit = Fault.NONE;

  @Override
  public ShardConfig config() {
    return new ShardConfig("", "memory", "", "", Optional.empty(), () -> "", () -> "", Map.of());
  }

  @Override
  public List<SourceTable> readSchema() {
    List<SourceColumn> columns =
        Stream.of("id", "v")
            .map(name -> new SourceColumn(name, "bigint", INTEGER, true, false, false, false))
            .toList();
    return List.of(SourceTable.plain("t", columns, List.of("id")));
  }

  @Override
  public ShardTransaction lockCheckpoint(CheckpointId id) {
    Map<Long, Long> rows = new HashMap<>(contents.rows());
    return new ShardTransaction() {
      @Override
      public Optional<Checkpoint> checkpoint() {
        return contents.checkpoint();
      }

      @Override
      public void upsert(SourceTable table, List<SourceRow> values) {
        values.forEach(row -> rows.put((Long) row.values().get(0), (Long) row.values().get(1)));
      }

      @Override
      public void delete(SourceTable table, List<SourceRow> keys, List<Referrer> guarded) {
        keys.forEach(key -> rows.remove((Long) key.values().get(0)));
      }

      @Override
      public Map<RowKey, SourceRow> lock(
          SourceTable table, List<SourceColumn> columns, List<SourceRow> keys) {
        throw new AssertionError(KEYS_AGREE);
      }

      @Override
      public void requireUnreferred(SourceTable table, SourceRow values, List<Referrer> guarded) {
        throw new AssertionError(KEYS_AGREE);
      }

      @Override
      public long count(SourceTable table, SourceRow values) {
        throw new AssertionError(KEYS_AGREE);
      }

      @Override
      public boolean changeOne(SourceTable table, SourceRow values, Optional<SourceRow> changes) {
        throw new AssertionError(KEYS_AGREE);
      }

      @Override
      public void attemptTogether(Collection<SourceTable> schema, Writes writes) {
        throw new AssertionError(KEYS_AGREE);
      }

      @Override
      public boolean isCurrent(Collection<SourceTable> tables) {
        return true;
      }

      @Override
      public void attempt(Writes writes) throws RowException {
        writes.run();
      }

      @Override
      public void commit(Optional<Checkpoint> next) {
        if (nextCommit != Fault.ROLLS_BACK) {
          contents = new Contents(rows, next);
        }
        if (nextCommit != Fault.NONE) {
          throw new OutageException(nextCommit.name(), null);
        }
      }

      @Override
      public void close() {}
    };
  }

  @Override
  public Optional<Checkpoint> readCheckpoint(CheckpointId id) {
    return contents.checkpoint();
  }

  @Override
  public RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range) {
    throw new AssertionError("A writer does not read ranges");
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    throw new AssertionError("A writer does not read ranges");
  }

  @Override
  public boolean isReadOnly() {
    return false;
  }

  @Override
  public boolean hasCheckpointTable(CheckpointId id) {
    return true;
  }

  @Override
  public void ensureCheckpointTable(CheckpointId id) {}

  @Override
  public Object interpret(SourceColumn column, Object returned) {
    return returned;
  }

  @Override
  public void close() {}

  @Override
  public RowCursor lookUp(SourceTable table, List<SourceColumn> columns, List<Object[]> keys) {
    throw new AssertionError("A writer does not look up rows");
  }

  @Override
  public Map<String, String> logPosition() {
    return Map.of();
  }

  @Override
  public void releaseIdle() {}

  @Override
  public List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite) {
    return List.of();
  }

  @Override
  public long freeConnections() {
    return 1;
  }

  @Override
  public List<String> advanceSequences(List<SourceTable> tables) {
    return List.of();
  }
}
