package dev.tideway.replicate;

import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.Migration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * The gate before the application goes back to the source: whether the shards have all that Spanner
 * has.
 */
public final class Cutback {
  private final Migration migration;
  private final ReplicatePreflight checked;
  private final Epoch epoch;
  private final Instant time;

  /** Every shard is to have what was committed before now. */
  public Cutback(Migration migration, ReplicatePreflight checked) {
    if (!checked.resumes()) {
      throw new PreflightException(
          "Nothing has been replicated from this change stream, so the shards lack Spanner's changes. Run tideway replicate first.");
    }
    this.migration = migration;
    this.checked = checked;
    this.epoch = checked.begin();
    this.time = migration.spanner().now();
    new StreamState(migration.metadata(), migration.settings()).hurry(time);
  }

  public Epoch epoch() {
    return epoch;
  }

  public Instant time() {
    return time;
  }

  /** Why going back is not safe; empty when it is. */
  public List<String> objections(List<ShardStatus> shards) {
    List<String> reasons = new ArrayList<>();
    shards.stream()
        .filter(shard -> shard.checkpoint().isBefore(time) && !shard.sealed())
        .forEach(shard ->
            reasons.add(
                "%s has Spanner's changes only through %s. %s"
                    .formatted(
                        migration.shards().get(shard.shard()).config(),
                        shard.checkpoint(),
                        shard.trouble())
                    .strip()));
    DeadLetters letters = new DeadLetters(migration.files(), epoch.letters());
    // A row that the copy rejected is still in the source, and an earlier epoch's were settled by
    // the restart.
    long files =
        letters.list("").stream()
            .map(FileStore::nameOf)
            .filter(name -> name.startsWith(epoch.letterPrefix()) || !DeadLetters.isOwnName(name))
            .count();
    if (files > 0) {
      reasons.add(
          "Rejected changes lie in %s. See them with tideway status, fix their causes, and run tideway replay."
              .formatted(epoch.letters()));
    } else if (shards.stream().anyMatch(shard -> shard.rejected() > 0)
        && epoch.hasLettersElsewhere()) {
      reasons.add(
          "Changes were rejected, and their letters' directory %s is not on this machine. Run cutback where replication ran."
              .formatted(epoch.letters()));
    }
    for (String shard :
        new RestoreDoubts(migration.metadata(), migration.settings())
            .shardsInDoubt(migration.shards())) {
      reasons.add(
          "%s may have been restored from a backup that lacks what a replay or a repair wrote. Run tideway verify --repair=source."
              .formatted(migration.shards().get(shard).config()));
    }
    if (!migration.settings().get(ToolSettings.TRUST_TRIGGERS)) {
      new TriggerDoubts(migration)
          .find(epoch)
          .forEach((shard, tables) ->
              reasons.add(
                  "%s may differ from Spanner: Tideway cannot read all that triggers of %s do. Run tideway verify --repair=source on all tables, or give --%s if they write to no other replicated row."
                      .formatted(
                          migration.shards().get(shard).config(),
                          String.join(", ", tables),
                          ToolSettings.TRUST_TRIGGERS.name())));
    }
    if (!checked.unwatchedTables().isEmpty()) {
      reasons.add(
          "The change stream does not watch %s, so the shards lack any changes there."
              .formatted(String.join(", ", checked.unwatchedTables())));
    }
    new LaterWrites(migration, epoch)
        .find(
            Collections.min(
                shards.stream().map(shard -> shard.sealed() ? shard.checkpoint() : time).toList()))
        .ifPresent(write ->
            reasons.add(
                "Spanner is still taking writes: " + write + ". Stop the application first."));
    return reasons;
  }
}
