package dev.tideway.replicate;

import static java.util.stream.Collectors.joining;

import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueKind;
import java.util.ArrayList;
import java.util.List;

/** What stands in the way of replicating into one table, and what is worth knowing. */
final class TableChecks {
  private TableChecks() {}

  /** A transformer may give what Spanner cannot. */
  static List<String> problems(TableMapping table, boolean transformed) {
    List<String> problems = new ArrayList<>(table.problems());
    String name = table.source().name();
    if (table.source().has(SourceTable.Trait.NO_TRANSACTIONS)) {
      problems.add(
          "Source table %s has no transactions, so a shard could be left half written. Run: ALTER TABLE %s ENGINE=InnoDB"
              .formatted(name, name.matches("\\w+") ? name : "`" + name.replace("`", "``") + "`"));
    }
    for (ColumnMapping column : table.columns()) {
      SourceColumn source = column.source();
      source
          .type()
          .writeObstacle()
          .filter(_ -> !source.generated())
          .ifPresent(why -> problems.add(name + "." + source.name() + " " + why + "."));
    }
    if (table.source().has(SourceTable.Trait.COUNTERS)) {
      problems.add(
          "Source table %s holds counters, which cannot be set to a value. Leave it out of the change stream."
              .formatted(name));
    }
    if (!transformed) {
      problems.addAll(needsForTransformer(table));
    }
    return problems;
  }

  private static List<String> needsForTransformer(TableMapping table) {
    List<String> needs = new ArrayList<>(table.typeProblems());
    for (SourceColumn column : table.sourceOnlyColumns()) {
      String name = table.source().name() + "." + column.name();
      if (table.source().key().contains(column.name())) {
        needs.add(
            name
                + " is part of the source's key, and Spanner has no such column. Add it to Spanner.");
      } else if (column.mandatory()) {
        needs.add(
            name
                + " needs a value in the source, and Spanner has no such column. Give it a default, or add it to Spanner.");
      }
    }
    return needs;
  }

  static List<String> warnings(Target target, boolean transformed) {
    List<String> warnings = new ArrayList<>();
    String name = target.table.name();
    if (transformed) {
      needsForTransformer(target.mapping)
          .forEach(need ->
              warnings.add(need + " Its changes are rejected unless the transformer fills it."));
    }
    if (!target.triggerTargets.isEmpty()) {
      warnings.add(
          "Triggers or rules of %s write to %s. Tideway undoes that, as only Spanner may change replicated rows, which takes two scans for each write. Drop them at the cutover."
              .formatted(
                  name,
                  target.triggerTargets.stream()
                      .map(reached -> reached.mapping().source().name())
                      .collect(joining(", "))));
    }
    if (target.table.has(SourceTable.Trait.STATIC_COLUMNS)) {
      warnings.add(
          "Source table %s has static columns, which take their partition's latest value. Have the application change them in all of its rows."
              .formatted(name));
    }
    if (target.isKeyless()) {
      warnings.add(
          "Source table %s has no key, so each update or delete searches it for the row."
              .formatted(name));
    }

    return warnings;
  }

  static boolean keepsFewerPlaces(ColumnMapping column) {
    SourceType type = column.source().type();
    return (type.kind() == ValueKind.DECIMAL || type.kind() == ValueKind.TIMESTAMP)
        && type.capacity().places() < 9
        && column.spanner().type() != SpannerType.INT64;
  }
}
