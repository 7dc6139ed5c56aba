package dev.tideway.replicate;

import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.TableMapping;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What stands in the way of replicating into one table. */
final class TableChecks {
  private TableChecks() {}

  static List<String> problems(TableMapping table) {
    if (!table.problems().isEmpty()) {
      return table.problems();
    }
    List<String> problems = new ArrayList<>(table.typeProblems());
    String name = table.source().name();
    if (!table.source().transactional()) {
      problems.add(
          "Source table %s has no transactions, so a shard could be left half written. Run: ALTER TABLE %s ENGINE=InnoDB"
              .formatted(name, name));
    }
    if (!hasSameKey(table)) {
      problems.add(
          "The key of %s is %s in the source and %s in Spanner. This version of Tideway replicates only tables whose keys agree, the shard column aside."
              .formatted(name, table.source().key(), table.spanner().key()));
    }
    table.sourceOnlyColumns().stream()
        .filter(SourceColumn::mandatory)
        .forEach(
            column ->
                problems.add(
                    "%s.%s needs a value in the source, and Spanner has no such column. Give it a default, or add it to Spanner."
                        .formatted(name, column.name())));
    for (ColumnMapping column : table.columns()) {
      boolean inKey = table.spanner().key().contains(column.spanner().name());
      if (column.spanner().generated() && !inKey && !column.source().generated()) {
        problems.add(
            "%s.%s is generated in Spanner, so the change stream lacks its value. Make it generated in the source too, or ordinary in Spanner."
                .formatted(name, column.source().name()));
      }
    }
    return problems;
  }

  private static boolean hasSameKey(TableMapping table) {
    Set<String> sourceKey = new HashSet<>();
    for (String part : table.source().key()) {
      Optional<ColumnMapping> column =
          table.bySourceName(part).filter(found -> !found.source().generated());
      if (column.isEmpty()) {
        return false;
      }
      sourceKey.add(column.get().spanner().name());
    }
    List<String> spannerKey = table.spanner().key();
    return spannerKey.containsAll(sourceKey)
        && spannerKey.stream()
            .allMatch(
                part ->
                    sourceKey.contains(part) || table.isShardColumn(table.spanner().column(part)));
  }
}
