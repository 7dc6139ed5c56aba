package dev.tideway.sources.jdbc;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A schema's triggers, and the tables that they write to, also through the routines they call. */
final class Triggers {
  private static final Pattern WORD = Pattern.compile("(?U)[\\w$]+");
  private static final Pattern QUALIFIED =
      Pattern.compile("(?U)(?:`([^`]++)`|([\\w$]++))\\.`?([\\w$]+)");

  private static final Pattern CALL = Pattern.compile("(?U)\\bcall (?:[^ (;]*\\.)?[`\"]?([\\w$]+)");

  private final Map<String, List<CatalogRow>> byTable;
  private final ListMultimap<String, CatalogRow> routines;
  private final ListMultimap<String, CatalogRow> tables;

  /** By text, as many tables may share a routine. */
  private final Map<String, Set<WrittenTables.Name>> written = new HashMap<>();

  private final Map<String, List<CatalogRow>> called = new HashMap<>();

  /** From the rows that {@link SchemaQueries} describes. */
  Triggers(List<CatalogRow> code, List<CatalogRow> tables) {
    this.byTable = CatalogQuery.group(code, "table_name");
    this.routines = Multimaps.index(code, row -> folded(row, "routine_name"));
    this.tables =
        Multimaps.index(
            tables,
            row -> {
              String schema = folded(row, "other_schema");
              return folded(row, "table_name")
                  .substring(schema.isEmpty() ? 0 : schema.length() + 1);
            });
  }

  boolean areOn(String table) {
    return byTable.containsKey(table);
  }

  boolean areOpaqueOn(String table) {
    return runFrom(table)
        .anyMatch(code ->
            code.flag("is_opaque")
                || code.text("body").isEmpty()
                || leadsOutOfSight(code.text("body")));
  }

  private boolean leadsOutOfSight(String body) {
    String code = WrittenTables.withoutProse(body);
    return WrittenTables.runsText(code)
        || CALL.matcher(code).results().anyMatch(call -> !routines.containsKey(call.group(1)));
  }

  private Stream<CatalogRow> runFrom(String table) {
    return Streams.stream(
        Traverser.forGraph(this::calledBy).breadthFirst(byTable.getOrDefault(table, List.of())));
  }

  Set<String> writtenFrom(String table) {
    return runFrom(table)
        .flatMap(code ->
            written.computeIfAbsent(code.text("body"), WrittenTables::in).stream()
                .flatMap(name -> tablesNamed(name, folded(code, "own_schema"))))
        .collect(toSet());
  }

  private List<CatalogRow> calledBy(CatalogRow code) {
    return called.computeIfAbsent(
        code.text("body"),
        body ->
            namesIn(WrittenTables.withoutProse(body))
                .flatMap(name -> routines.get(name).stream())
                .toList());
  }

  private static Stream<String> namesIn(String code) {
    return Stream.concat(
        WORD.matcher(code).results().map(MatchResult::group),
        QUALIFIED
            .matcher(code)
            .results()
            .map(name ->
                Objects.requireNonNullElse(name.group(1), name.group(2)) + "." + name.group(3)));
  }

  /** A bare name may be any schema's, as the search path decides. */
  private Stream<String> tablesNamed(WrittenTables.Name name, String ownSchema) {
    String schema = name.schema().equals(ownSchema) ? "" : name.schema();
    return tables.get(name.table()).stream()
        .filter(row -> name.schema().isEmpty() || folded(row, "other_schema").equals(schema))
        .flatMap(row -> Stream.of(row.text("table_name"), row.text("partition_of")))
        .filter(table -> !table.isEmpty());
  }

  private static String folded(CatalogRow row, String label) {
    return row.text(label).toLowerCase(Locale.ROOT);
  }
}
