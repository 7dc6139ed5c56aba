package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.Findings;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.Catalog;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerMetadata;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Checks that a copy can work, and works out its steps. It writes nothing. */
public final class CopyPreflight {
  private final Migration migration;
  private final Findings findings = new Findings();
  private final Map<String, SchemaMapping> mappings;
  private final List<Step> steps;

  /** Throws {@link PreflightException} with every problem that it finds. */
  public CopyPreflight(Migration migration) {
    this.migration = migration;
    this.mappings = migration.mapEveryShard();
    Map<String, TableMapping> selected = select();
    Map<String, Long> estimates = new HashMap<>();
    mappings.forEach(
        (shard, mapping) -> {
          mapping.problems().forEach(findings::problem);
          for (TableMapping table : selected.values()) {
            mapping
                .bySpannerName(table.spanner().name())
                .ifPresentOrElse(
                    own -> {
                      check(own, shard);
                      estimates.merge(
                          table.spanner().name(), own.source().estimatedRows(), Long::sum);
                    },
                    () ->
                        findings.problem(
                            "Table %s is missing from %s. Create it there, or leave it out with --tables."
                                .formatted(
                                    table.source().name(),
                                    migration.shards().get(shard).config())));
          }
        });
    findings.refuseIfAnyProblem();
    estimates.replaceAll((table, rows) -> rows / mappings.size());
    steps = StepPlanner.plan(selected, estimates);
    steps.stream()
        .filter(step -> step.pass() == Step.Pass.TOGETHER)
        .forEach(this::checkFitsOneCommit);
    findings.refuseIfAnyProblem();
  }

  public List<String> warnings() {
    return findings.warnings();
  }

  Migration migration() {
    return migration;
  }

  List<Step> steps() {
    return steps;
  }

  /** The tables to copy, by Spanner name. */
  private Map<String, TableMapping> select() {
    Map<String, TableMapping> paired = new TreeMap<>();
    Set<String> sourceNames = new TreeSet<>();
    for (SchemaMapping mapping : mappings.values()) {
      mapping.tables().forEach(table -> paired.putIfAbsent(table.source().name(), table));
      mapping.sourceTables().forEach(table -> sourceNames.add(table.name()));
    }
    List<String> wanted = migration.settings().find(Catalog.TABLES).orElse(List.of());
    Map<String, TableMapping> selected = new TreeMap<>();
    if (wanted.isEmpty()) {
      reportUnpaired(paired, sourceNames);
      paired.values().forEach(table -> selected.put(table.spanner().name(), table));
    }
    var matcher = new NameMatcher<>(sourceNames, name -> name);
    for (String name : wanted) {
      Optional<String> found = matcher.find(name);
      TableMapping table = found.map(paired::get).orElse(null);
      if (table != null) {
        selected.put(table.spanner().name(), table);
      } else if (found.isPresent()) {
        findings.problem(
            "Table %s is missing from Spanner. Create it there, or take it out of --tables."
                .formatted(name));
      } else {
        findings.problem(
            "Table %s is missing from the source. Check its spelling in --tables.".formatted(name));
      }
    }
    return selected;
  }

  private void reportUnpaired(Map<String, TableMapping> paired, Set<String> sourceNames) {
    String checkpoints = migration.settings().checkpointTable();
    List<String> unpaired =
        sourceNames.stream()
            .filter(name -> !paired.containsKey(name) && !name.equals(checkpoints))
            .toList();
    if (!unpaired.isEmpty()) {
      String message =
          "Missing from Spanner, and so not copied: "
              + String.join(", ", unpaired)
              + ". Create each table there, or name the tables to copy with --tables.";
      if (paired.isEmpty()) {
        findings.problem(message);
      } else {
        findings.warn(message);
      }
    } else if (paired.isEmpty()) {
      findings.problem(
          "The source has no tables that this user can see. Check dbName and namespace in the connection file.");
    }
    Set<String> spannerOnly =
        new TreeSet<>(mappings.values().iterator().next().spannerOnlyTables());
    paired.values().forEach(table -> spannerOnly.remove(table.spanner().name()));
    spannerOnly.remove(SpannerMetadata.TABLE);
    if (!spannerOnly.isEmpty() && !paired.isEmpty()) {
      findings.warn(
          "Missing from the source, and so not filled: " + String.join(", ", spannerOnly) + ".");
    }
  }

  private void check(TableMapping table, String shard) {
    String name = table.spanner().name();
    table.problems().forEach(findings::problem);
    if (!table.problems().isEmpty()) {
      return;
    }
    table.source().keyColumns().stream()
        .filter(column -> column.type().isEmpty())
        .forEach(
            column ->
                findings.problem(
                    "%s.%s is part of the key, and Tideway cannot read its type, %s. Leave the table out with --tables."
                        .formatted(table.source().name(), column.name(), column.typeName())));
    RowFormat format = new RowFormat(migration, table, shard, List.of());
    for (SpannerColumn column : table.spanner().columns()) {
      boolean inKey = table.spanner().key().contains(column.name());
      if (format.columnNames().contains(column.name())
          || (column.generated() && !(inKey && format.isGuarded()))) {
        continue;
      }
      if (table.isShardColumn(column) && (inKey || !column.nullable())) {
        findings.problem(
            "%s.%s needs a shard id. Add logicalShardId to the connection file."
                .formatted(name, column.name()));
      } else if (inKey) {
        findings.problem(
            "%s.%s is part of Spanner's key, but the source gives it no value, so a retry could not find its row. Change the key."
                .formatted(name, column.name()));
      } else if (!column.nullable() && !column.hasDefault()) {
        findings.problem(
            "%s.%s is NOT NULL in Spanner, and the source has no such column. Give it a default, or make it nullable."
                .formatted(name, column.name()));
      }
    }
    table
        .sourceOnlyColumns()
        .forEach(
            column ->
                findings.warn(
                    "Column %s.%s is missing from Spanner, and so not copied."
                        .formatted(table.source().name(), column.name())));
  }

  private void checkFitsOneCommit(Step step) {
    migration
        .shards()
        .check(
            findings,
            source -> {
              SchemaMapping mapping = requireNonNull(mappings.get(source.config().id()));
              return Knot.read(
                      source,
                      step.tables().keySet().stream()
                          .map(
                              table ->
                                  new RowFormat(
                                      migration,
                                      mapping.bySpannerName(table).orElseThrow(),
                                      source.config().id(),
                                      List.of()))
                          .toList(),
                      migration.spanner().dialect())
                  .rows()
                  .size();
            });
  }
}
