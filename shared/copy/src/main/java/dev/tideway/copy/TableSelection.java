package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tideway.core.Findings;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.SpannerMetadata;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Which tables a copy takes, and why it leaves each of the others out. */
public final class TableSelection {
  private static final String NOT_NAMED = "it is not in --tables";

  private final Map<String, TableMapping> paired = new TreeMap<>();
  private final Map<String, SourceTable> sources = new TreeMap<>();
  private final Map<String, String> reasons = new HashMap<>();
  private final Findings findings;

  /** By Spanner name. */
  public final Map<String, TableMapping> selected = new TreeMap<>();

  final Set<LeftOut> leftOut = new LinkedHashSet<>();

  public TableSelection(Settings settings, Collection<SchemaMapping> mappings, Findings findings) {
    this.findings = findings;
    for (SchemaMapping mapping : mappings) {
      mapping.tables().forEach(table -> paired.putIfAbsent(table.source().name(), table));
      mapping.sourceTables().forEach(table -> sources.putIfAbsent(table.name(), table));
      reasons.putAll(mapping.leftOut());
    }
    List<String> wanted = settings.find(CopySettings.TABLES).orElse(List.of());
    Set<String> names =
        wanted.isEmpty() ? Maps.filterValues(paired, TableMapping::listed).keySet() : named(wanted);
    names.forEach(name ->
        selected.put(
            requireNonNull(paired.get(name)).spanner().name(), requireNonNull(paired.get(name))));
    for (SourceTable table : sources.values()) {
      boolean throughParent = names.contains(table.partitionOf());
      if (names.contains(table.name()) && throughParent) {
        findings.warn(
            "Both %s and its partition %s are in Spanner, so their rows are copied twice."
                .formatted(table.partitionOf(), table.name()));
      } else if (!names.contains(table.name())
          && !throughParent
          && !table.name().equals(settings.checkpointTable())) {
        leftOut.add(
            new LeftOut(
                table.name(),
                wanted.isEmpty()
                    ? reasons.getOrDefault(table.name(), "the session file does not list it")
                    : NOT_NAMED));
      }
    }
    if (wanted.isEmpty()) {
      requireSome(mappings.iterator().next().unknownNames());
      mappings.iterator().next().spannerOnlyTables().stream()
          .filter(name -> !selected.containsKey(name) && !name.equals(SpannerMetadata.TABLE))
          .forEach(name -> leftOut.add(new LeftOut(name, "only Spanner has it")));
    }
  }

  /** One line for each reason that tables are left out, other than the user's own choice. */
  public List<String> warnings() {
    return LeftOut.summarise(surprises());
  }

  /** What the user did not ask to leave out. */
  List<LeftOut> surprises() {
    return leftOut.stream().filter(item -> !item.reason().equals(NOT_NAMED)).toList();
  }

  private Set<String> named(List<String> wanted) {
    var matcher = new NameMatcher<>(sources.keySet(), name -> name);
    Set<String> names = new TreeSet<>();
    for (String name : wanted) {
      Optional<String> found = matcher.find(name);
      if (found.isEmpty()) {
        findings.problem(
            "Table %s is missing from the source. Check its spelling in --tables.".formatted(name));
      } else if (paired.containsKey(found.get())) {
        names.add(found.get());
      } else {
        findings.problem(
            "Table %s cannot be copied, as %s. Change that, or take it out of --tables."
                .formatted(name, reasons.get(found.get())));
      }
    }
    return names;
  }

  private void requireSome(List<String> unknownNames) {
    if (selected.isEmpty()) {
      findings.problem(
          leftOut.isEmpty()
              ? "The source has no tables that this user can see. Check dbName and namespace in the connection file."
              : "There is nothing to copy. "
                  + String.join(" ", LeftOut.summarise(leftOut))
                  + (unknownNames.isEmpty()
                      ? " Create the tables in Spanner first."
                      : " The mapping names what the source does not have: "
                          + String.join(", ", unknownNames)
                          + "."));
    }
  }
}
