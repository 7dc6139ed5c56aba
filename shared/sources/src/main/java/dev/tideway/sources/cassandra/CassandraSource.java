package dev.tideway.sources.cassandra;

import static java.util.Objects.requireNonNull;

import com.datastax.oss.driver.api.core.cql.Row;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.json.JSONObject;
import org.jspecify.annotations.Nullable;

/** One keyspace. */
final class CassandraSource implements Source {
  private final Cluster cluster;
  private final int pageRows;

  CassandraSource(Cluster cluster, int pageRows) {
    this.cluster = cluster;
    this.pageRows = pageRows;
  }

  @Override
  public ShardConfig config() {
    return cluster.shard;
  }

  @Override
  public List<SourceTable> readSchema() {
    return CassandraCatalog.read(cluster);
  }

  @Override
  public RowCursor read(SourceTable table, List<SourceColumn> columns, KeyRange range) {
    Ring ring = new Ring(new TableCql(cluster, table), pageRows);
    return new Cursor(ring, columns, ring.rows(columns, range));
  }

  @Override
  public RowCursor lookUp(
      SourceTable table, List<SourceColumn> columns, List<@Nullable Object[]> keys) {
    TableCql cql = new TableCql(cluster, table);
    return new Cursor(
        new Ring(cql, pageRows),
        columns,
        Lookups.rows(cql, columns, keys.stream().map(Arrays::asList).toList()));
  }

  /** Each row ends with the driver's, which has its place on the ring. */
  private record Cursor(Ring ring, List<SourceColumn> columns, Iterator<Row> rows)
      implements RowCursor {
    @Override
    public @Nullable Object @Nullable [] next() {
      if (!rows.hasNext()) {
        return null;
      }
      Row row = rows.next();
      @Nullable Object[] values = TableCql.decode(row, columns);
      values[columns.size()] = row;
      return values;
    }

    @Override
    public Key keyOf(@Nullable Object[] row) {
      return ring.keyOf((Row) requireNonNull(row[columns.size()]), columns.size());
    }

    @Override
    public void close() {
      // The server keeps nothing between pages.
    }
  }

  @Override
  public Optional<Key> keyAfter(SourceTable table, KeyRange range, long rows) {
    return new Ring(new TableCql(cluster, table), pageRows).tokenAfter(range, rows);
  }

  @Override
  public Map<String, String> logPosition() {
    throw new TidewayException("Cassandra has no log position that holds for a whole cluster.");
  }

  /** Plain values, in the forms in which a transformer gets Spanner's. */
  @Override
  public @Nullable Object interpret(SourceColumn column, Object returned) throws ValueException {
    if (JSONObject.NULL.equals(returned)) {
      return null;
    }
    Object value = returned instanceof ByteBuffer buffer ? Scalars.bytes(buffer) : returned;
    if (column.type() instanceof ScalarType scalar) {
      return value instanceof byte[] && scalar.kind() != ValueKind.BYTES
          ? requireNonNull(
              scalar
                  .codecTo(
                      new SpannerColumn(
                          "", "BYTES(MAX)", SpannerType.BYTES, SpannerType.OTHER, true, false, ""))
                  .orElseThrow(
                      () -> new ValueException("bytes do not go into " + column.typeName()))
                  .fromWire(ScalarType.nodeOf(value).asString("")))
          : scalar.valueOf(ScalarType.nodeOf(value));
    }
    return value instanceof String ? value : String.valueOf(JSONObject.wrap(value));
  }

  @Override
  public boolean isReadOnly() {
    return cluster.keyspace().isVirtual();
  }

  @Override
  public List<String> missingPrivileges(List<SourceTable> tables, boolean toWrite) {
    return tables.stream()
        .flatMap(table ->
            Privileges.missing(cluster, table.name(), toWrite ? "MODIFY" : "SELECT").stream())
        .toList();
  }

  /** All of a process's requests share one connection to each node. */
  @Override
  public long freeConnections() {
    return Integer.MAX_VALUE;
  }

  @Override
  public List<String> advanceSequences(List<SourceTable> tables) {
    return List.of();
  }

  @Override
  public boolean hasCheckpointTable(CheckpointId id) {
    return new CheckpointRow(cluster, id).hasTable();
  }

  @Override
  public void ensureCheckpointTable(CheckpointId id) {
    if (!hasCheckpointTable(id)) {
      new CheckpointRow(cluster, id).createTable();
    }
  }

  @Override
  public Optional<Checkpoint> readCheckpoint(CheckpointId id) {
    return new CheckpointRow(cluster, id).read().checkpoint();
  }

  @Override
  public TimedWriter lockCheckpoint(CheckpointId id) {
    return new CassandraWriter(cluster, id);
  }

  @Override
  public boolean hasTransactions() {
    return false;
  }

  @Override
  public void releaseIdle() {
    // A session takes a second to open, and its one connection to each node is in nobody's way.
  }

  @Override
  public void close() {
    cluster.close();
  }
}
