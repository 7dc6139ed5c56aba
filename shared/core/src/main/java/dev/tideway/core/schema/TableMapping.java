package dev.tideway.core.schema;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * A source table, its Spanner table, and their paired columns.
 *
 * @param shardColumn the Spanner column that says which shard a row belongs to
 * @param syntheticKey the Spanner column that tells rows apart by a UUID, which the source lacks
 * @param leftOut why a source column has no counterpart
 * @param unknownNames columns that the user's mapping names and the source lacks
 * @param listed false when there is a session file, and it does not know the table
 * @param problems why the pair cannot be used in either direction; empty when it can
 */
public record TableMapping(
    SourceTable source,
    SpannerTable spanner,
    List<ColumnMapping> columns,
    Optional<SpannerColumn> shardColumn,
    Optional<SpannerColumn> syntheticKey,
    Map<String, String> leftOut,
    List<String> unknownNames,
    boolean listed,
    List<String> problems) {
  /** Paired columns whose types do not go together. Only a transformer can fill them. */
  public List<String> typeProblems() {
    return columns.stream()
        .flatMap(column -> column.mismatch().stream().map(why -> source.name() + "." + why + "."))
        .toList();
  }

  public Optional<ColumnMapping> bySourceName(String name) {
    return columns.stream().filter(column -> column.source().name().equals(name)).findFirst();
  }

  public Optional<ColumnMapping> bySpannerName(String name) {
    return columns.stream().filter(column -> column.spanner().name().equals(name)).findFirst();
  }

  public List<SourceColumn> sourceOnlyColumns() {
    return source.columns().stream()
        .filter(column -> bySourceName(column.name()).isEmpty())
        .toList();
  }

  /** The Spanner columns that no source column maps to, the shard column among them. */
  public List<SpannerColumn> spannerOnlyColumns() {
    return spanner.columns().stream()
        .filter(column -> bySpannerName(column.name()).isEmpty())
        .toList();
  }

  public boolean isShardColumn(SpannerColumn column) {
    return shardColumn.equals(Optional.of(column));
  }

  public TableMapping withColumns(List<ColumnMapping> some) {
    return new TableMapping(
        source, spanner, some, shardColumn, syntheticKey, leftOut, unknownNames, listed, problems);
  }
}
