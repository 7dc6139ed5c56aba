package dev.tideway.replicate;

import dev.tideway.core.Findings;
import dev.tideway.core.Threads;
import dev.tideway.core.source.ShardLock;
import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.Optional;

/** Hands the shards back to the application. */
public final class Seal {
  private Seal() {}

  /**
   * Fences every shard against the epoch, then advances its sequences. Returns a line for each that
   * moved.
   */
  public static List<String> apply(Migration migration, ReplicatePreflight checked, Epoch epoch) {
    Findings findings = new Findings();
    migration
        .shards()
        .check(
            findings,
            shard -> {
              shard
                  .missingPrivileges(checked.pairedTables(shard), true)
                  .forEach(grant ->
                      findings.problem("To seal " + shard.config() + ", its user needs: " + grant));
              return shard;
            });
    findings.refuseIfAnyProblem();
    return Threads.mapInParallel(
            migration.shards().all(),
            shard -> {
              try (ShardLock lock =
                  shard.lockCheckpoint(
                      StreamState.checkpointId(migration.settings(), shard.config().id()))) {
                lock.commit(Optional.of(epoch.standing(lock.checkpoint()).asSealed()));
              }
              return shard.advanceSequences(checked.pairedTables(shard)).stream()
                  .map(moved -> "Advanced " + moved + " on " + shard.config() + ".")
                  .toList();
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
