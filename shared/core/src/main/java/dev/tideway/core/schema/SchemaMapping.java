package dev.tideway.core.schema;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * One shard's tables, paired with Spanner's.
 *
 * @param paired by Spanner name
 * @param leftOut why a source table has no counterpart
 * @param unknownNames tables that the user's mapping names and the source lacks
 * @param problems names that could mean several tables
 */
public record SchemaMapping(
    Map<String, TableMapping> paired,
    List<SourceTable> sourceTables,
    Map<String, String> leftOut,
    List<String> spannerOnlyTables,
    List<String> unknownNames,
    List<String> problems) {
  public Collection<TableMapping> tables() {
    return paired.values();
  }

  public Optional<TableMapping> bySpannerName(String name) {
    return Optional.ofNullable(paired.get(name));
  }
}
