package dev.tideway.replicate;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import dev.tideway.spanner.Migration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * Triggers whose code cannot be read to its end may change rows unnoticed. A shard that has had
 * them is in doubt from each write until a comparison finds it equal.
 */
public final class TriggerDoubts {
  private static final int TABLES_NAMED = 5;

  private final Migration migration;
  private final StreamState state;
  private final Shelf<Suspect> suspects;

  /** Such a shard, and how much had been written to it when it last equalled Spanner. */
  record Suspect(long epoch, List<String> tables, long applied, long mends) {
    Suspect equalAt(Checkpoint checkpoint) {
      return new Suspect(epoch, tables, checkpoint.applied(), checkpoint.mends());
    }
  }

  public TriggerDoubts(Migration migration) {
    this.migration = migration;
    this.state = new StreamState(migration.metadata(), migration.settings());
    this.suspects = state.shelf("triggers", Suspect.class);
  }

  /** The tables with such triggers that a replicated write can reach, cascades included. */
  public static List<String> opaqueTables(SchemaMapping mapping) {
    Map<String, SourceTable> tables = Maps.uniqueIndex(mapping.sourceTables(), SourceTable::name);
    ListMultimap<String, String> onward = ArrayListMultimap.create();
    for (SourceTable table : tables.values()) {
      onward.putAll(table.name(), table.triggerTargets());
      table.foreignKeys().stream()
          .filter(key -> key.cascades() || key.followsUpdates())
          .forEach(key -> onward.put(key.parent(), table.name()));
    }
    List<String> replicated =
        mapping.tables().stream().map(table -> table.source().name()).toList();
    return Streams.stream(Traverser.<String>forGraph(onward::get).breadthFirst(replicated))
        .filter(name ->
            tables.containsKey(name) && tables.get(name).has(SourceTable.Trait.OPAQUE_TRIGGERS))
        .sorted()
        .toList();
  }

  /** They are remembered, as dropping a trigger does not undo what it did. */
  void note(Epoch epoch, Map<String, SchemaMapping> mappings) {
    Map<String, Suspect> found = new HashMap<>();
    mappings.forEach((shard, mapping) -> {
      List<String> tables = opaqueTables(mapping).stream().limit(TABLES_NAMED).toList();
      if (!tables.isEmpty()) {
        found.put(shard, new Suspect(epoch.id(), tables, 0, 0));
      }
    });
    Function<MetadataStore.View, Map<String, Suspect>> unknown =
        view -> {
          Map<String, Suspect> stored = view.get(suspects, found.keySet());
          return Maps.filterKeys(
              found, shard -> !stored.containsKey(shard) || stored.get(shard).epoch < epoch.id());
        };
    if (!found.isEmpty() && !migration.metadata().read(unknown).isEmpty()) {
      migration
          .metadata()
          .update(transaction ->
              unknown
                  .apply(transaction)
                  .forEach((shard, suspect) -> transaction.put(suspects, shard, suspect)));
    }
  }

  /** By shard, some of the tables whose triggers may have run since it was last found equal. */
  Map<String, List<String>> find(Epoch epoch) {
    Map<String, List<String>> doubts = new TreeMap<>();
    suspectsOf(epoch)
        .forEach((shard, suspect) -> {
          if (!suspect.equals(suspect.equalAt(checkpoint(epoch, shard)))) {
            doubts.put(shard, suspect.tables());
          }
        });
    return doubts;
  }

  /** Asked before a comparison of everything. The result is run if that finds no difference. */
  public Runnable dispelling() {
    List<Consumer<MetadataStore.Transaction>> changes = new ArrayList<>();
    for (Epoch epoch : state.epoch().stream().toList()) {
      suspectsOf(epoch)
          .forEach((shard, suspect) -> {
            // On any table, as replication may map more of them than this comparison does.
            boolean remain =
                migration.shards().get(shard).readSchema().stream()
                    .anyMatch(table -> table.has(SourceTable.Trait.OPAQUE_TRIGGERS));
            Suspect equal = suspect.equalAt(checkpoint(epoch, shard));
            changes.add(transaction -> {
              if (!transaction.get(suspects, shard).equals(Optional.of(suspect))) {
                return;
              }
              if (remain) {
                transaction.put(suspects, shard, equal);
              } else {
                transaction.delete(suspects, shard);
              }
            });
          });
    }
    return () -> changes.forEach(migration.metadata()::update);
  }

  private Map<String, Suspect> suspectsOf(Epoch epoch) {
    Map<String, Suspect> all = migration.metadata().read(view -> view.list(suspects));
    return Maps.filterEntries(
        all,
        shard ->
            shard.getValue().epoch == epoch.id()
                && migration.shards().ids().contains(shard.getKey()));
  }

  private Checkpoint checkpoint(Epoch epoch, String shard) {
    return state.checkpoint(epoch, migration.shards().get(shard));
  }
}
