package dev.tideway.sources.cassandra;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.schema.ClusteringOrder;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.codec.TypeCodecs;
import com.google.common.collect.Lists;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.core.value.ValueException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The statements for single rows of one table, and what all of its queries share. */
final class TableCql {
  final Cluster cluster;
  final SourceTable table;
  final String name;
  final List<String> partitionKey;

  /** For each clustering column, the operator that finds what follows a value. */
  final List<String> followers;

  final String token;
  private final List<String> statics;
  private final List<SourceColumn> keyColumns;
  private final Map<List<?>, String> texts = new HashMap<>();

  TableCql(Cluster cluster, SourceTable table) {
    TableMetadata metadata =
        cluster
            .keyspace()
            .getTable(Cluster.quote(table.name()))
            .orElseThrow(() ->
                new TidewayException(
                    "Table " + table.name() + " has gone from " + cluster.shard + "."));
    this.cluster = cluster;
    this.table = table;
    this.name = cluster.table(table.name());
    this.keyColumns = table.keyColumns();
    this.partitionKey = CassandraCatalog.names(metadata.getPartitionKey());
    this.followers =
        metadata.getClusteringColumns().values().stream()
            .map(order -> order == ClusteringOrder.DESC ? "<" : ">")
            .toList();
    this.token = "token(" + list(partitionKey) + ")";
    this.statics =
        CassandraCatalog.names(
            metadata.getColumns().values().stream().filter(ColumnMetadata::isStatic).toList());
  }

  static String list(List<String> columns) {
    return columns.stream().map(Cluster::quote).collect(joining(", "));
  }

  boolean isStatic(SourceColumn column) {
    return statics.contains(column.name());
  }

  /** Whether a row stands for its partition's static values alone: it has no clustering key. */
  boolean isStaticOnly(SourceRow row) {
    return !statics.isEmpty()
        && row.values().subList(partitionKey.size(), keyColumns.size()).stream()
            .allMatch(Objects::isNull);
  }

  /** The same for a row from {@link #select}. */
  static boolean isStaticOnly(Row row) {
    return row.getBytesUnsafe(row.size() - 1) == null;
  }

  /** Selects the columns, then the row's place: its token and its key. */
  String select(List<SourceColumn> columns) {
    return Stream.concat(
            columns.stream().map(column -> Cluster.quote(column.name())),
            Stream.of(token, list(table.key())))
        .collect(joining(", ", "SELECT ", " FROM " + name));
  }

  /** The source values of a row from {@link #select}, with room for one more. */
  static @Nullable Object[] decode(Row row, List<SourceColumn> columns) {
    @Nullable Object[] values = new Object[columns.size() + 1];
    for (int i = 0; i < columns.size(); i++) {
      ByteBuffer cell = row.getBytesUnsafe(i);
      values[i] = cell == null ? null : CqlType.of(columns.get(i)).decode(cell);
    }
    return values;
  }

  /** With no clustering key, it gives the partition's first row. */
  BoundStatement selectOne(List<SourceColumn> columns, List<@Nullable Object> key)
      throws ValueException {
    List<SourceColumn> known =
        key.subList(0, keyColumns.size()).stream().allMatch(Objects::nonNull)
            ? keyColumns
            : keyColumns.subList(0, partitionKey.size());
    String cql =
        texts.computeIfAbsent(
            List.of("SELECT", columns, known.size()),
            _ -> select(columns) + where(known) + " LIMIT 1");
    return cluster.bind(cql, cells(known, key));
  }

  BoundStatement write(TimedWriter.State state, long micros) throws ValueException {
    boolean staticOnly = isStaticOnly(state.row());
    SourceRow row =
        staticOnly
            ? state.row().only(column -> partitionKey.contains(column.name()) || isStatic(column))
            : state.row();
    List<SourceColumn> columns =
        state.isDeleted()
            ? keyColumns.subList(0, staticOnly ? partitionKey.size() : keyColumns.size())
            : row.columns();
    List<@Nullable ByteBuffer> cells = cells(columns, row.values());
    cells.add(
        state.isDeleted() ? 0 : cells.size(),
        TypeCodecs.BIGINT.encodePrimitive(micros, CqlType.PROTOCOL));
    String cql =
        texts.computeIfAbsent(
            List.of(state.isDeleted(), columns),
            _ ->
                state.isDeleted()
                    ? "DELETE %s FROM %s USING TIMESTAMP ?%s"
                        .formatted(staticOnly ? list(statics) : "", name, where(columns))
                    : "INSERT INTO %s (%s) VALUES (%s) USING TIMESTAMP ?"
                        .formatted(
                            name,
                            list(Lists.transform(columns, SourceColumn::name)),
                            columns.stream()
                                .map(column -> CqlType.of(column).marker())
                                .collect(joining(", "))));
    return cluster.bind(cql, cells);
  }

  private static String where(List<SourceColumn> key) {
    return key.stream()
        .map(column -> Cluster.quote(column.name()) + " = " + CqlType.of(column).marker())
        .collect(joining(" AND ", " WHERE ", ""));
  }

  private List<@Nullable ByteBuffer> cells(
      List<SourceColumn> columns, List<@Nullable Object> values) throws ValueException {
    List<@Nullable ByteBuffer> cells = new ArrayList<>();
    for (int i = 0; i < columns.size(); i++) {
      Object value = values.get(i);
      if (value == null && table.key().contains(columns.get(i).name())) {
        throw new ValueException("a key cannot be NULL").at(table.name(), columns.get(i).name());
      }
      cells.add(value == null ? null : CqlType.of(columns.get(i)).encode(value));
    }
    return cells;
  }
}
