package dev.tideway.tests.simulation;

import dev.tideway.core.mapping.NameRules;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.Source;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueKind;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A source whose tables all have the integer columns id and v. A subclass adds what its job calls.
 */
public abstract class IntegerSource implements Source {
  public static final SchemaMapper MAPPER = new SchemaMapper(NameRules.NONE, ValueRules.EXACT);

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

  private final ShardConfig config;
  private final List<SourceTable> tables;

  protected IntegerSource(String id, String... tables) {
    this.config =
        new ShardConfig(id, "memory", "", "", Optional.empty(), () -> "", () -> "", Map.of());
    List<SourceColumn> columns =
        Stream.of("id", "v")
            .map(name -> new SourceColumn(name, "bigint", INTEGER, true, false, false, false))
            .toList();
    this.tables =
        Stream.of(tables).map(table -> SourceTable.plain(table, columns, List.of("id"))).toList();
  }

  /** A table's counterpart, which also names each row's shard. */
  public static SpannerTable inSpanner(String table) {
    return new SpannerTable(
        table,
        List.of(
            column("id", SpannerType.INT64),
            column("v", SpannerType.INT64),
            column(SchemaMapper.SHARD_COLUMN, SpannerType.STRING)),
        List.of("id"),
        List.of(),
        List.of(),
        0);
  }

  private static SpannerColumn column(String name, SpannerType type) {
    return new SpannerColumn(name, type.name(), type, SpannerType.OTHER, true, false, "");
  }

  protected static RuntimeException notSimulated() {
    return new UnsupportedOperationException("The simulated job does not call this");
  }

  @Override
  public ShardConfig config() {
    return config;
  }

  @Override
  public List<SourceTable> readSchema() {
    return tables;
  }

  @Override
  public RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range) {
    throw notSimulated();
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    throw notSimulated();
  }

  @Override
  public RowCursor lookUp(SourceTable table, List<SourceColumn> columns, List<Object[]> keys) {
    throw notSimulated();
  }

  @Override
  public Map<String, String> logPosition() {
    throw notSimulated();
  }

  @Override
  public Object interpret(SourceColumn column, Object returned) {
    throw notSimulated();
  }

  @Override
  public boolean isReadOnly() {
    throw notSimulated();
  }

  @Override
  public List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite) {
    throw notSimulated();
  }

  @Override
  public long freeConnections() {
    throw notSimulated();
  }

  @Override
  public List<String> advanceSequences(List<SourceTable> tables) {
    throw notSimulated();
  }

  @Override
  public boolean hasCheckpointTable(CheckpointId id) {
    throw notSimulated();
  }

  @Override
  public void ensureCheckpointTable(CheckpointId id) {
    throw notSimulated();
  }

  @Override
  public Optional<Checkpoint> readCheckpoint(CheckpointId id) {
    throw notSimulated();
  }

  @Override
  public ShardLock lockCheckpoint(CheckpointId id) {
    throw notSimulated();
  }

  @Override
  public void releaseIdle() {}

  @Override
  public void close() {}
}
