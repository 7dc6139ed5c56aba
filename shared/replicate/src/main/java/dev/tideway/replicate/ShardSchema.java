package dev.tideway.replicate;

import com.google.common.collect.Iterables;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.schema.TableOrder;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.value.ValueException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** One shard's schema and Spanner's, as they were read at one time. */
final class ShardSchema {
  /**
   * The shard lacks a table or a column that a change needs, or cannot take it. It waits until that
   * is mended.
   */
  static final class MismatchException extends TidewayException {
    private static final long serialVersionUID = 1;

    MismatchException(String message) {
      super(message);
    }
  }

  private final SchemaMapping mapping;
  private final ShardConfig shard;
  private final boolean transformed;
  private final SideEffects effects;
  private final Map<String, Integer> ranks = new HashMap<>();

  private final Map<String, Target> targets = new ConcurrentHashMap<>();

  ShardSchema(SchemaMapping mapping, ShardConfig shard, boolean transformed) {
    this.mapping = mapping;
    this.shard = shard;
    this.transformed = transformed;
    this.effects = new SideEffects(mapping);
    Map<String, SourceTable> replicated = new HashMap<>();
    mapping.tables().forEach(table -> replicated.put(table.source().name(), table.source()));
    List<ForeignKey> order = new ArrayList<>();
    for (SourceTable table : replicated.values()) {
      order.addAll(table.foreignKeys());

      // A row that a trigger inserts must not be there already.
      for (TriggerEffects.Reached reached : effects.ofTriggers(table)) {
        SourceTable written = reached.mapping().source();
        if (table.foreignKeys().stream().noneMatch(key -> key.parent().equals(written.name()))) {
          order.add(
              new ForeignKey(
                  "",
                  written.name(),
                  List.of(),
                  table.name(),
                  List.of(),
                  ForeignKey.OnDelete.REFUSE));
        }
      }
    }
    Iterables.concat(TableOrder.parentsFirst(replicated.keySet(), order))
        .forEach(name -> ranks.put(name, ranks.size()));
  }

  boolean reachesOpaqueTriggers() {
    return !TriggerDoubts.opaqueTables(mapping).isEmpty();
  }

  List<SourceTable> sourceTables() {
    return mapping.sourceTables();
  }

  /** Whether Spanner, as it was read, had the change's table and columns with their types. */
  boolean knows(Change change) {
    Target target = targets.get(change.table());
    if (target == null) {
      return mapping.bySpannerName(change.table()).isPresent()
          && knows(change, targetOf(mapping.bySpannerName(change.table()).orElseThrow()));
    }
    return knows(change, target);
  }

  private static boolean knows(Change change, Target target) {
    return target.spannerColumns.containsAll(change.values().columns())
        && target.hadBytesIn(change.bytesColumns(), change.values());
  }

  Target target(String spannerTable) throws ValueException {
    Target known = targets.get(spannerTable);
    if (known != null) {
      return known;
    }
    if (mapping.spannerOnlyTables().contains(spannerTable)) {
      throw new MismatchException(
          "Spanner has a table %s, which %s lacks. Create it there; the shard waits until then."
              .formatted(spannerTable, shard));
    }
    TableMapping table =
        mapping
            .bySpannerName(spannerTable)
            .orElseThrow(() ->
                new ValueException(
                    "Table " + spannerTable + " has since been dropped from Spanner"));
    List<String> problems = TableChecks.problems(table, transformed);
    if (!problems.isEmpty()) {
      throw new MismatchException(String.join(" ", problems));
    }
    return targets.computeIfAbsent(spannerTable, _ -> targetOf(table));
  }

  Target targetOf(TableMapping table) {
    return new Target(table, ranks.getOrDefault(table.source().name(), 0), effects);
  }
}
