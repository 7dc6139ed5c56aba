package dev.tideway.core.schema;

import java.util.List;

/**
 * A table of the source.
 *
 * @param key the primary key, else a unique index of NOT NULL columns, else empty
 * @param otherUniqueKeys whether any other unique index can object to a row
 * @param inherited whether other tables inherit from it; their rows are not its own
 * @param estimatedRows a statistic, which may be far off
 */
public record SourceTable(
    String name,
    List<SourceColumn> columns,
    List<String> key,
    boolean otherUniqueKeys,
    List<ForeignKey> foreignKeys,
    boolean transactional,
    boolean inherited,
    long estimatedRows) {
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
