package dev.tideway.replicate;

import dev.tideway.core.Threads;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.Shelf;
import dev.tideway.spanner.Migration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Triggers whose code cannot be read to its end may change rows unnoticed. A shard that has them is
 * in doubt from each write until a comparison finds it equal.
 */
public final class TriggerDoubts {
  private final Migration migration;
  private final StreamState state;
  private final Shelf<Written> compared;

  /** How much Tideway had written to a shard. */
  record Written(long epoch, long applied, long mends) {}

  public TriggerDoubts(Migration migration) {
    this.migration = migration;
    this.state = new StreamState(migration.metadata(), migration.settings());
    this.compared = state.shelf("compared", Written.class);
  }

  /** Those of a shard's tables whose triggers may have run since it was last found equal. */
  List<String> tablesInDoubt(Epoch epoch, Source shard, List<SourceTable> tables) {
    List<String> opaque =
        tables.stream()
            .filter(table -> table.has(SourceTable.Trait.OPAQUE_TRIGGERS))
            .map(SourceTable::name)
            .toList();
    if (opaque.isEmpty()) {
      return opaque;
    }
    Written equalAt =
        migration
            .metadata()
            .read(view -> view.get(compared, shard.config().id()))
            .filter(known -> known.epoch == epoch.id())
            .orElse(new Written(epoch.id(), 0, 0));
    return equalAt.equals(writtenTo(shard, epoch)) ? List.of() : opaque;
  }

  /** Asked before a comparison of everything. The result is run if that finds no difference. */
  public Runnable dispelling() {
    Map<String, Written> before = new HashMap<>();
    state
        .epoch()
        .ifPresent(epoch ->
            Threads.mapInParallel(
                    migration.shards().all(),
                    shard -> Map.entry(shard.config().id(), writtenTo(shard, epoch)))
                .forEach(entry -> before.put(entry.getKey(), entry.getValue())));
    return () -> {
      if (!before.isEmpty()) {
        migration
            .metadata()
            .update(transaction ->
                before.forEach((shard, written) -> transaction.put(compared, shard, written)));
      }
    };
  }

  private Written writtenTo(Source shard, Epoch epoch) {
    Checkpoint at =
        epoch.standing(
            shard.readCheckpoint(
                StreamState.checkpointId(migration.settings(), shard.config().id())));
    return new Written(epoch.id(), at.applied(), at.mends());
  }
}
