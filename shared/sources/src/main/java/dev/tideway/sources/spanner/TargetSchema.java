package dev.tideway.sources.spanner;

import com.google.common.collect.SetMultimap;
import dev.tideway.core.schema.Index;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.value.SpannerType;
import dev.tideway.spanner.SchemaReader;
import dev.tideway.spanner.SpannerDatabase;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The target's tables, as the jobs see those of a source. */
final class TargetSchema {
  private TargetSchema() {}

  static List<SourceTable> read(SpannerDatabase database) {
    // First, so that a change during the reading shows as one.
    Map<String, String> versions = SchemaReader.versions(database);
    SetMultimap<String, String> unstored = SchemaReader.unstoredColumns(database);
    return SchemaReader.read(database).stream()
        .map(table ->
            describe(table, unstored.get(table.name()), versions.getOrDefault(table.name(), "")))
        .toList();
  }

  /** Columns without a stored value that Tideway knows, such as search tokens, are left out. */
  private static SourceTable describe(SpannerTable table, Set<String> unstored, String version) {
    List<SourceColumn> columns =
        table.columns().stream()
            .filter(column -> !unstored.contains(column.name()))
            .filter(column ->
                (column.type() == SpannerType.ARRAY ? column.element() : column.type())
                    != SpannerType.OTHER)
            .map(TargetSchema::describe)
            .toList();
    List<Index> indexes =
        table.uniqueKeys().stream()
            .map(parts -> parts.stream().sorted().toList())
            .map(parts ->
                new Index(table.name() + "_by_" + String.join("_", parts), parts, true, false))
            .toList();
    String schema = table.name().substring(0, Math.max(0, table.name().indexOf('.')));
    return new SourceTable(
        table.name(),
        schema,
        columns,
        table.key(),
        indexes,
        table.foreignKeys(),
        Set.of(),
        Set.of(),
        "",
        0,
        version,
        "");
  }

  private static SourceColumn describe(SpannerColumn column) {
    boolean mandatory = !column.nullable() && !column.generated() && !column.hasDefault();
    return new SourceColumn(
        column.name(),
        column.typeName(),
        new TargetType(column),
        column.nullable(),
        column.generated(),
        mandatory,
        false);
  }
}
