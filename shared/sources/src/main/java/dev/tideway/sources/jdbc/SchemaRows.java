package dev.tideway.sources.jdbc;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.Index;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What a catalog says about a schema, in the rows that {@link SchemaQueries} describes. */
public record SchemaRows(
    List<CatalogRow> tables,
    List<CatalogRow> columns,
    List<CatalogRow> indexes,
    List<CatalogRow> foreignKeys,
    List<CatalogRow> triggers) {

  private static final ImmutableList<String> OPTIONAL =
      ImmutableList.of(
          "other_schema",
          "partition_of",
          "no_transactions",
          "inherited",
          "hidden_triggers",
          "outside_keys",
          "insert_only",
          "is_deferrable",
          "update_rule",
          "routine_name",
          "is_opaque");

  public List<SourceTable> describe(
      Map<String, String> versions,
      Function<CatalogRow, JdbcType> types,
      UnaryOperator<String> concealments) {
    var columnRows = CatalogQuery.group(completed(columns), "table_name");
    var keyRows = CatalogQuery.group(completed(indexes), "table_name");
    var referenceRows = CatalogQuery.group(completed(foreignKeys), "table_name");
    Triggers code = new Triggers(completed(triggers), completed(tables));
    List<SourceTable> found = new ArrayList<>();
    for (CatalogRow table : completed(tables)) {
      String name = table.text("table_name");
      List<SourceColumn> described =
          columnRows.getOrDefault(name, List.of()).stream()
              .map(row -> column(row, types.apply(row)))
              .toList();
      var keys = byKey(keyRows, name);
      List<CatalogRow> key = chooseKey(keys, described).orElse(List.of());

      Map<SourceTable.Trait, Boolean> traits =
          Map.of(
              SourceTable.Trait.NO_TRANSACTIONS,
              table.flag("no_transactions"),
              SourceTable.Trait.INHERITED,
              table.flag("inherited"),
              SourceTable.Trait.HIDDEN_TRIGGERS,
              table.flag("hidden_triggers"),
              SourceTable.Trait.TRIGGERS,
              code.areOn(name),
              SourceTable.Trait.OPAQUE_TRIGGERS,
              table.flag("hidden_triggers") || code.areOpaqueOn(name),
              SourceTable.Trait.UNSEEN_CONSTRAINTS,
              table.flag("outside_keys")
                  || keys.stream()
                      .flatMap(List::stream)
                      .anyMatch(part -> part.flag("is_deferrable")),
              SourceTable.Trait.DEFERRABLE_KEY,
              key.stream().anyMatch(part -> part.flag("is_deferrable")));
      found.add(
          new SourceTable(
              name,
              table.text("other_schema"),
              described,
              texts(key, "column_name"),
              keys.stream()
                  .filter(other ->
                      !other.equals(key)
                          || other.stream().anyMatch(part -> part.flag("is_partial")))
                  .map(SchemaRows::index)
                  .toList(),
              byKey(referenceRows, name).stream().map(SchemaRows::foreignKey).toList(),
              Set.copyOf(Maps.filterValues(traits, Boolean.TRUE::equals).keySet()),
              code.writtenFrom(name),
              table.text("partition_of"),
              Math.max(0, table.number("estimated_rows")),
              versions.getOrDefault(name, ""),
              concealments.apply(name)));
    }
    return found;
  }

  private static List<CatalogRow> completed(List<CatalogRow> rows) {
    return Lists.transform(rows, row -> row.orNull(OPTIONAL));
  }

  private static SourceColumn column(CatalogRow row, JdbcType type) {
    boolean nullable = row.flag("nullable");
    boolean generated = row.flag("is_generated");
    return new SourceColumn(
        row.text("column_name"),
        row.text("type_name"),
        type,
        nullable,
        generated,
        !nullable && !generated && !row.flag("has_default"),
        row.flag("insert_only"));
  }

  /**
   * NULLs escape both a unique index and a range's bounds, so a nullable column rules a key out.
   */
  private static Optional<List<CatalogRow>> chooseKey(
      Collection<List<CatalogRow>> keys, List<SourceColumn> columns) {
    Set<String> notNull =
        columns.stream()
            .filter(column -> !column.nullable())
            .map(SourceColumn::name)
            .collect(toSet());
    return keys.stream()
        .filter(key -> key.getFirst().flag("is_unique"))
        .filter(key ->
            key.getFirst().flag("is_primary")
                || key.stream()
                    .allMatch(part ->
                        !part.flag("is_partial") && notNull.contains(part.text("column_name"))))
        .min(
            Comparator.<List<CatalogRow>, Boolean>comparing(
                    key -> !key.getFirst().flag("is_primary"))
                .thenComparingInt(List::size));
  }

  private static Index index(List<CatalogRow> parts) {
    return new Index(
        parts.getFirst().text("key_name"),
        texts(parts, "column_name").stream().filter(column -> !column.isEmpty()).toList(),
        parts.getFirst().flag("is_unique"),
        parts.stream().anyMatch(part -> part.flag("is_partial")));
  }

  private static ForeignKey foreignKey(List<CatalogRow> parts) {
    CatalogRow first = parts.getFirst();
    return new ForeignKey(
        first.text("key_name"),
        first.text("table_name"),
        texts(parts, "column_name"),
        first.text("parent_table"),
        texts(parts, "parent_column"),
        ForeignKey.rule(first.text("delete_rule")),
        ForeignKey.rule(first.text("update_rule")) != ForeignKey.OnDelete.REFUSE);
  }

  private static Collection<List<CatalogRow>> byKey(
      Map<String, List<CatalogRow>> rows, String table) {
    return CatalogQuery.group(rows.getOrDefault(table, List.of()), "key_name").values();
  }

  private static List<String> texts(List<CatalogRow> rows, String label) {
    return rows.stream().map(row -> row.text(label)).toList();
  }
}
