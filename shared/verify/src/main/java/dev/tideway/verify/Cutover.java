package dev.tideway.verify;

import com.google.common.collect.Lists;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.Plan;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.LaterWrites;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.RestoreDoubts;
import dev.tideway.replicate.ShardStatus;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerVersions;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the source's values out of Spanner once the application writes there. */
public final class Cutover {
  private final Migration migration;
  private final Settings named;
  private final Optional<Epoch> epoch;

  public Cutover(Migration migration) {
    this.migration = migration;
    this.named = StreamState.namingItsStream(migration.metadata(), migration.settings());
    this.epoch = new StreamState(migration.metadata(), named).epoch();
  }

  /**
   * The copy's preflight. Run again by habit, a copy would undo what the application has written.
   */
  public static Plan planCopy(Migration migration) {
    CopyPreflight checked = new CopyPreflight(migration);
    new Cutover(migration)
        .objectionTo(checked)
        .ifPresent(why -> {
          throw new PreflightException(why);
        });
    return checked;
  }

  /** Empty when the copy can overwrite nothing that only Spanner has. */
  Optional<String> objectionTo(CopyPreflight copy) {
    return epoch
        // Asked of an insert-only run too, which may be resumed as a plain one.
        .filter(own -> copy.mayOverwrite(own.madeAt()))
        .filter(_ -> !migration.settings().get(CopySettings.INSERT_ONLY))
        .flatMap(this::whySpannerIsNewer)
        .map(why ->
            "A copy would overwrite newer rows in Spanner, as %s. Give --%s, or name only empty tables with --tables. If the source is the truth again, first end this replication with cutback --seal or replicate --restart."
                .formatted(why, CopySettings.INSERT_ONLY.name()));
  }

  private Optional<String> whySpannerIsNewer(Epoch own) {
    ReplicationWatch watch = new ReplicationWatch(migration, own);
    List<ShardStatus> open = openShards(watch).toList();
    if (open.isEmpty()) {
      return Optional.empty();
    }
    if (watch.hasPoller() && open.stream().anyMatch(Cutover::hasChanges)) {
      return Optional.of("the application writes there");
    }
    if (open.stream().anyMatch(shard -> shard.rejected() > 0)
        && (watch.hasDeadLetters() || own.hasLettersElsewhere())) {
      return Optional.of("the source has rejected some changes");
    }
    if (!new RestoreDoubts(migration.metadata(), named)
        .shardsInDoubt(migration.shards())
        .isEmpty()) {
      return Optional.of("a shard may have been restored from a backup that lacks some");
    }
    Instant behind = Collections.min(Lists.transform(open, ShardStatus::currentThrough));
    LaterWrites writes = new LaterWrites(migration, own);
    return writes.areKnown(behind)
        ? writes.find(behind).map(write -> write + ", which the source lacks")
        : Optional.of(
            "nothing was replicated after "
                + behind
                + ", and the stream no longer tells what has changed");
  }

  /** What Spanner alone has after the cutover is a change that was rejected or is late. */
  public void requireThatSpannerMayBeMended() {
    SpannerVersions versions = new SpannerVersions(migration.spanner());
    if (epoch.stream()
        .flatMap(own -> openShards(new ReplicationWatch(migration, own)))
        .anyMatch(shard -> hasChanges(shard) || !versions.isKept(shard.checkpoint()))) {
      throw new PreflightException(
          "Replication has begun, so Spanner is the truth, and --repair=spanner would undo the application's changes. Use --repair=source, or first end this replication with cutback --seal or replicate --restart.");
    }
  }

  private static Stream<ShardStatus> openShards(ReplicationWatch watch) {
    return watch.look().stream().filter(shard -> !shard.sealed());
  }

  private static boolean hasChanges(ShardStatus shard) {
    return shard.applied() + shard.rejected() > 0;
  }
}
