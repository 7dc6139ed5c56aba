package dev.tideway.sources.cassandra;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.metadata.schema.ColumnMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.IndexMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.KeyspaceMetadata;
import com.datastax.oss.driver.api.core.metadata.schema.TableMetadata;
import com.datastax.oss.driver.api.core.type.DataType;
import com.datastax.oss.driver.api.core.type.DataTypes;
import dev.tideway.core.Names;
import dev.tideway.core.schema.Index;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import java.util.Collection;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;

/** A keyspace's tables, from the driver's metadata. */
final class CassandraCatalog {
  private CassandraCatalog() {}

  static List<SourceTable> read(Cluster cluster) {
    cluster.refreshSchema();
    KeyspaceMetadata keyspace = cluster.keyspace();
    // A node counts the partitions of its own part of the ring.
    Map<String, Long> partitions = new HashMap<>();
    int nodes = cluster.session().getMetadata().getNodes().size();
    for (Row range :
        cluster
            .ask(
                "SELECT table_name, partitions_count FROM system.size_estimates WHERE keyspace_name = ?",
                keyspace.getName().asInternal())
            .orElse(List.of())) {
      partitions.merge(String.valueOf(range.getString(0)), range.getLong(1) * nodes, Long::sum);
    }
    String types = typesOf(keyspace);
    Map<String, String> masks = Privileges.masksByTable(cluster);
    return keyspace.getTables().values().stream()
        .map(table -> {
          String name = table.getName().asInternal();
          return table(
              table, partitions.getOrDefault(name, 0L), types, masks.getOrDefault(name, ""));
        })
        .sorted(Comparator.comparing(SourceTable::name))
        .toList();
  }

  static boolean isCurrent(Cluster cluster, Collection<SourceTable> tables) {
    if (!tables.isEmpty()) {
      cluster.refreshSchemaIfChanged();
    }
    KeyspaceMetadata keyspace = cluster.keyspace();
    String types = typesOf(keyspace);
    return tables.stream()
        .allMatch(table ->
            keyspace
                .getTable(Cluster.quote(table.name()))
                .filter(now -> version(now, types).equals(table.version()))
                .isPresent());
  }

  private static String typesOf(KeyspaceMetadata keyspace) {
    return keyspace.getUserDefinedTypes().values().stream()
        .map(type -> type.describe(false))
        .sorted()
        .collect(joining());
  }

  private static String version(TableMetadata table, String types) {
    return Names.fingerprint(
        Stream.concat(
                Stream.of(types),
                table.getColumns().values().stream()
                    .map(column -> column.getName() + " " + column.getType().asCql(true, true)))
            .toList());
  }

  private static SourceTable table(
      TableMetadata table, long partitions, String types, String concealment) {
    Set<SourceTable.Trait> traits = EnumSet.noneOf(SourceTable.Trait.class);
    for (ColumnMetadata column : table.getColumns().values()) {
      if (column.isStatic()) {
        traits.add(SourceTable.Trait.STATIC_COLUMNS);
      }
      if (column.getType().equals(DataTypes.COUNTER)) {
        traits.add(SourceTable.Trait.COUNTERS);
      }
    }
    return new SourceTable(
        table.getName().asInternal(),
        "",
        table.getColumns().values().stream().map(column -> column(table, column, traits)).toList(),
        names(table.getPrimaryKey()),
        table.getIndexes().values().stream().map(index -> index(table, index)).toList(),
        List.of(),
        traits,
        Set.of(),
        "",
        partitions,
        version(table, types),
        concealment);
  }

  static List<String> names(Collection<ColumnMetadata> columns) {
    return columns.stream().map(column -> column.getName().asInternal()).toList();
  }

  private static SourceColumn column(
      TableMetadata table, ColumnMetadata column, Set<SourceTable.Trait> traits) {
    DataType type = column.getType();
    boolean partitions = table.getPartitionKey().contains(column);
    boolean keyed = table.getPrimaryKey().contains(column);
    CqlType own =
        partitions && type.equals(DataTypes.DECIMAL)
            ? ScalarType.decimalPartitionKey()
            : keyed && CompositeType.isComposite(type)
                ? new CompositeType(type, true)
                : CqlType.of(type);
    // A partition that has only static values reads as one row without a clustering key.
    boolean nullable = !keyed || (!partitions && traits.contains(SourceTable.Trait.STATIC_COLUMNS));
    return new SourceColumn(
        column.getName().asInternal(), type.asCql(true, true), own, nullable, false, keyed, false);
  }

  private static Index index(TableMetadata table, IndexMetadata index) {
    List<String> columns =
        table.getColumns().values().stream()
            .filter(column -> column.getName().asCql(true).equals(index.getTarget()))
            .map(column -> column.getName().asInternal())
            .toList();
    return new Index(index.getName().asInternal(), columns, false, columns.isEmpty());
  }
}
