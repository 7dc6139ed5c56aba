package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.Names;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.schema.TableOrder;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Orders tables into steps, so that each waits only for its own parents, and cycles load too. */
final class StepPlanner {
  private final Map<String, TableMapping> tables;
  private final Map<String, Long> estimates;
  private final Map<String, String> finalStepOf = new HashMap<>();
  private final List<Step> steps = new ArrayList<>();

  private final String rules;

  private StepPlanner(Map<String, TableMapping> tables, Map<String, Long> estimates, String rules) {
    this.rules = rules;
    this.tables = tables;
    this.estimates = estimates;
  }

  /** Both maps are by Spanner name. {@code rules} goes into every step's signature. */
  static List<Step> plan(
      Map<String, TableMapping> tables, Map<String, Long> estimates, String rules) {
    StepPlanner planner = new StepPlanner(tables, estimates, rules);
    TableOrder.parentsFirst(tables.keySet(), planner.keysOf(tables.keySet()))
        .forEach(planner::addGroup);
    return planner.steps;
  }

  private void addGroup(List<String> group) {
    String name = String.join(", ", group);
    List<ForeignKey> keys = keysOf(group);
    List<ForeignKey> inner = keys.stream().filter(key -> group.contains(key.parent())).toList();
    List<String> parents =
        keys.stream()
            .map(key -> finalStepOf.get(key.parent()))
            .filter(Objects::nonNull)
            .distinct()
            .toList();
    List<ForeignKey> hard = inner.stream().filter(key -> deferrable(key, inner).isEmpty()).toList();
    if (inner.isEmpty()) {
      add(name, Step.Pass.ROWS, group, parents, Map.of());
    } else if (hasCycle(group, hard)) {
      List<ForeignKey> interleavings = inner.stream().filter(ForeignKey::isInterleaving).toList();
      add(
          name,
          Step.Pass.TOGETHER,
          flatten(TableOrder.parentsFirst(group, interleavings)),
          parents,
          Map.of());
    } else {
      addTwoPasses(name, flatten(TableOrder.parentsFirst(group, hard)), parents, inner, hard);
    }
    group.forEach(table -> finalStepOf.put(table, name));
  }

  private void addTwoPasses(
      String name,
      List<String> group,
      List<String> parents,
      List<ForeignKey> inner,
      List<ForeignKey> hard) {
    Map<String, List<String>> deferred = new TreeMap<>();
    for (String table : group) {
      deferred.put(
          table,
          inner.stream()
              .filter(key -> key.table().equals(table))
              .flatMap(key -> deferrable(key, inner).stream())
              .distinct()
              .toList());
    }
    for (String table : group) {
      Stream<String> scaffolds =
          hard.stream()
              .filter(key -> key.table().equals(table))
              .map(key -> scaffoldOf(key.parent()));
      add(
          scaffoldOf(table),
          Step.Pass.SCAFFOLD,
          List.of(table),
          Stream.concat(parents.stream(), scaffolds).distinct().toList(),
          deferred);
    }
    add(
        name,
        Step.Pass.ROWS,
        group,
        group.stream().map(StepPlanner::scaffoldOf).toList(),
        deferred);
  }

  private void add(
      String name,
      Step.Pass pass,
      List<String> group,
      List<String> after,
      Map<String, List<String>> deferred) {
    Map<String, Long> sized = new LinkedHashMap<>();
    List<String> shape = new ArrayList<>(List.of(pass.name(), deferred.toString(), rules));
    for (String table : group) {
      sized.put(table, estimates.getOrDefault(table, 0L));
      shape.add(
          table
              + " "
              + mapping(table).source().name()
              + mapping(table).source().key()
              + mapping(table).spanner().key());
      mapping(table)
          .columns()
          .forEach(column ->
              shape.add(
                  column.source().name()
                      + " "
                      + column.spanner().name()
                      + " "
                      + column.spanner().type()));
    }
    List<String> identity =
        group.stream()
            .map(this::mapping)
            .filter(table -> table.source().key().isEmpty() || table.syntheticKey().isPresent())
            .map(TableMapping::source)
            .flatMap(
                table -> (table.key().isEmpty() ? table.columns() : table.keyColumns()).stream())
            .map(column -> column.name() + " " + column.typeName())
            .toList();
    shape.addAll(identity);
    steps.add(
        new Step(
            name,
            pass,
            sized,
            after,
            deferred,
            Names.fingerprint(shape),
            Names.fingerprint(identity)));
  }

  /**
   * The columns of a reference that can be NULL for a while. One NULL is enough to switch it off.
   */
  private List<String> deferrable(ForeignKey key, List<ForeignKey> inner) {
    TableMapping table = mapping(key.table());
    return key.columns().stream()
        .map(table.spanner()::column)
        .filter(column -> column.nullable() && !column.generated() && !table.isShardColumn(column))
        .map(SpannerColumn::name)
        .filter(column -> !table.spanner().key().contains(column))
        .filter(column ->
            inner.stream()
                .noneMatch(other ->
                    other.parent().equals(key.table()) && other.parentColumns().contains(column)))
        .toList();
  }

  private static boolean hasCycle(List<String> group, List<ForeignKey> keys) {
    return keys.stream().anyMatch(key -> key.table().equals(key.parent()))
        || TableOrder.parentsFirst(group, keys).size() < group.size();
  }

  private List<ForeignKey> keysOf(Collection<String> names) {
    return names.stream().flatMap(name -> mapping(name).spanner().foreignKeys().stream()).toList();
  }

  private TableMapping mapping(String table) {
    return requireNonNull(tables.get(table));
  }

  private static String scaffoldOf(String table) {
    return table + " (first pass)";
  }

  private static List<String> flatten(List<List<String>> groups) {
    return groups.stream().flatMap(List::stream).toList();
  }
}
