package dev.tideway.verify;

import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.Plan;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.ShardStatus;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerVersions;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps the source's values out of Spanner once the application writes there. */
public final class Cutover {
  private final Migration migration;
  private final Optional<ReplicationWatch> watch;

  public Cutover(Migration migration) {
    this.migration = migration;
    Settings named = StreamState.namingItsStream(migration.metadata(), migration.settings());
    this.watch =
        new StreamState(migration.metadata(), named)
            .epoch()
            .map(epoch -> new ReplicationWatch(migration, epoch));
  }

  /**
   * The copy's preflight. A copy of everything, run again by habit, would undo the changes that are
   * on their way to the source.
   */
  public static Plan planCopy(Migration migration) {
    Plan checked = new CopyPreflight(migration);
    Settings settings = migration.settings();
    if (settings.find(CopySettings.TABLES).isEmpty()
        && !settings.get(CopySettings.INSERT_ONLY)
        && new Cutover(migration).isReplicatingChanges()) {
      throw new PreflightException(
          "The application writes to Spanner, and replication is bringing that back, so a copy would overwrite newer rows. Name the new tables with --tables, or stop replication if the source is the truth again.");
    }
    return checked;
  }

  /** What Spanner alone has after the cutover is a change that was rejected or is late. */
  public void requireThatSpannerMayBeMended() {
    SpannerVersions versions = new SpannerVersions(migration.spanner());
    if (openShards().anyMatch(shard -> hasChanges(shard) || !versions.isKept(shard.checkpoint()))) {
      throw new PreflightException(
          "Replication has begun, so Spanner is the truth, and --repair=spanner would undo the application's changes. Use --repair=source, or first end this replication with cutback --seal or replicate --restart.");
    }
  }

  private boolean isReplicatingChanges() {
    return watch.filter(ReplicationWatch::hasPoller).isPresent()
        && openShards().anyMatch(Cutover::hasChanges);
  }

  private Stream<ShardStatus> openShards() {
    return watch.stream().flatMap(each -> each.look().stream()).filter(shard -> !shard.sealed());
  }

  private static boolean hasChanges(ShardStatus shard) {
    return shard.applied() + shard.rejected() > 0;
  }
}
