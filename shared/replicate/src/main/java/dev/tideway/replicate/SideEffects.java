package dev.tideway.replicate;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.ShardTransaction;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Which other tables a write to a shard's table can change, through foreign keys and triggers. */
final class SideEffects {
  private final Map<String, TableMapping> replicated = new HashMap<>();
  private final ListMultimap<String, ShardTransaction.Referrer> referrers =
      ArrayListMultimap.create();
  private final Map<String, SourceTable> tables;

  SideEffects(SchemaMapping mapping) {
    mapping.tables().forEach(table -> replicated.put(table.source().name(), table));
    for (SourceTable table : mapping.sourceTables()) {
      table
          .foreignKeys()
          .forEach(key ->
              referrers.put(
                  key.parent(), new ShardTransaction.Referrer(table, key, Optional.empty())));
    }
    tables = Maps.uniqueIndex(mapping.sourceTables(), SourceTable::name);
  }

  List<ShardTransaction.Referrer> allOfDelete(SourceTable table) {
    return referrers.get(table.name()).stream().filter(child -> child.key().cascades()).toList();
  }

  /** The ways to replicated rows, also through tables that only the source has. */
  List<ShardTransaction.Referrer> ofDelete(SourceTable table) {
    return ofDelete(table, Set.of());
  }

  private List<ShardTransaction.Referrer> ofDelete(SourceTable parent, Set<String> passed) {
    List<ShardTransaction.Referrer> ways = new ArrayList<>();
    for (ShardTransaction.Referrer child : allOfDelete(parent)) {
      String name = child.table().name();
      if (replicated.containsKey(name)) {
        ways.add(child);
      } else if (child.key().onDelete() == ForeignKey.OnDelete.DELETE && !passed.contains(name)) {
        ofDelete(child.table(), Sets.union(passed, Set.of(name)))
            .forEach(onward ->
                ways.add(
                    new ShardTransaction.Referrer(
                        child.table(), child.key(), Optional.of(onward))));
      }
    }
    return ways;
  }

  /** A key is never updated: its row is deleted and inserted. */
  List<ShardTransaction.Referrer> ofUpdate(SourceTable table) {
    return referrers.get(table.name()).stream()
        .filter(child -> child.key().followsUpdates() && isReplicated(child))
        .filter(child ->
            !table.key().isEmpty() && !table.key().containsAll(child.key().parentColumns()))
        .toList();
  }

  private boolean isReplicated(ShardTransaction.Referrer child) {
    TableMapping mapping = replicated.get(child.table().name());
    return mapping != null
        && child.key().columns().stream()
            .anyMatch(column -> mapping.bySourceName(column).isPresent());
  }

  List<TriggerEffects.Reached> ofTriggers(SourceTable table) {
    Iterable<SourceTable> reached =
        Traverser.forGraph(this::writtenBy).breadthFirst(writtenBy(table));
    return Streams.stream(reached)
        .flatMap(other -> Stream.ofNullable(replicated.get(other.name())))
        .map(other ->
            new TriggerEffects.Reached(
                other, !allOfDelete(other.source()).isEmpty(), ofDelete(other.source())))
        .toList();
  }

  private List<SourceTable> writtenBy(SourceTable table) {
    return table.triggerTargets().stream()
        .sorted()
        .flatMap(name -> Stream.ofNullable(tables.get(name)))
        .toList();
  }
}
