package dev.tideway.core.schema;

import java.util.List;

/**
 * A table of the source.
 *
 * @param name preceded by its schema and a dot, unless that is the shard's own
 * @param schema empty for the shard's own
 * @param key the primary key, else a unique index of NOT NULL columns, else empty
 * @param otherUniqueKeys whether any other unique index can object to a row
 * @param inherited whether other tables inherit from it; their rows are not its own
 * @param partitionOf the table whose rows include its own; empty when there is none
 * @param estimatedRows a statistic, which may be far off
 */
public record SourceTable(
    String name,
    String schema,
    List<SourceColumn> columns,
    List<String> key,
    boolean otherUniqueKeys,
    List<ForeignKey> foreignKeys,
    boolean transactional,
    boolean inherited,
    String partitionOf,
    long estimatedRows) {
  public String nameInSchema() {
    return schema.isEmpty() ? name : name.substring(schema.length() + 1);
  }

  public SourceColumn column(String column) {
    return columns.stream()
        .filter(candidate -> candidate.name().equals(column))
        .findFirst()
        .orElseThrow();
  }

  public List<SourceColumn> keyColumns() {
    return key.stream().map(this::column).toList();
  }
}
