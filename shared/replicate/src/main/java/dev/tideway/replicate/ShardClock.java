package dev.tideway.replicate;

import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerVersions;
import java.time.Instant;
import java.util.Optional;
import java.util.function.Function;

/** Says at which of Spanner's times a shard stands, while it stands there. */
public final class ShardClock {
  private static final int TRIES_WITHOUT_LOCK = 3;

  private final Migration migration;
  private final Optional<Epoch> epoch;

  public ShardClock(Migration migration) {
    this.migration = migration;
    this.epoch = new StreamState(migration.metadata(), migration.settings()).epoch();
  }

  /**
   * Runs reads of a shard during which its checkpoint does not move, so that together they see one
   * state. The work gets that state's time, or the present when the shard is not being replicated
   * to. It may run more than once.
   */
  public <T> T whileStill(Source shard, Function<Instant, T> work) {
    if (epoch.isEmpty()) {
      return work.apply(migration.spanner().now());
    }
    CheckpointId id = StreamState.checkpointId(migration.settings(), shard.config().id());
    for (int attempt = 0; shard.hasTransactions() && attempt < TRIES_WITHOUT_LOCK; attempt++) {
      Optional<Checkpoint> before = shard.readCheckpoint(id);
      T result = work.apply(timeOf(before));
      if (shard.readCheckpoint(id).equals(before)) {
        return result;
      }
    }
    try (ShardLock lock = shard.lockCheckpoint(id)) {
      return work.apply(timeOf(lock.checkpoint()));
    }
  }

  /** Once Spanner no longer keeps that version, the present is the nearest. */
  private Instant timeOf(Optional<Checkpoint> stored) {
    Checkpoint checkpoint = epoch.orElseThrow().standing(stored);
    return !checkpoint.sealed()
            && new SpannerVersions(migration.spanner()).isKept(checkpoint.through())
        ? checkpoint.through()
        : migration.spanner().now();
  }
}
