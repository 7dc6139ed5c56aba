package dev.tideway.core.schema;

import java.util.List;
import java.util.Set;

/**
 * A table in Spanner.
 *
 * @param foreignKeys the enforced ones, and the interleaving in a parent
 * @param uniqueKeys the columns of each unique index
 * @param indexCells how many mutations its indexes may add to each row written
 */
public record SpannerTable(
    String name,
    List<SpannerColumn> columns,
    List<String> key,
    List<ForeignKey> foreignKeys,
    List<Set<String>> uniqueKeys,
    int indexCells) {
  public SpannerColumn column(String column) {
    return columns.stream()
        .filter(candidate -> candidate.name().equals(column))
        .findFirst()
        .orElseThrow();
  }
}
