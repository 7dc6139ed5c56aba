package dev.tideway.functions;

import com.google.common.base.Ascii;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.gcp.CloudMetrics;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.ShardStatus;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replication's gauges. They come from the shards' own checkpoints, so lag grows whichever part has
 * stopped, a writer that is never called included.
 */
final class ReplicationMetrics {
  private static final Logger LOG = LoggerFactory.getLogger(ReplicationMetrics.class);
  private static final Duration INTERVAL = Duration.ofMinutes(1);

  private final Migration migration;
  private final ReplicationWatch watch;
  private final CloudMetrics metrics;

  ReplicationMetrics(Migration migration, Epoch epoch, CloudMetrics metrics) {
    this.migration = migration;
    this.watch = new ReplicationWatch(migration, epoch);
    this.metrics = metrics;
  }

  /** Reports for as long as the process lives. */
  void start() {
    var _ =
        Executors.newSingleThreadScheduledExecutor(Threads.named("metrics"))
            .scheduleWithFixedDelay(this::report, 0, INTERVAL.toSeconds(), TimeUnit.SECONDS);
  }

  private void report() {
    // Silence raises an alert, where a lag that is sent again would look healthy.
    if (succeeds(this::measureShards)) {
      var _ = succeeds(this::countLetters);
      metrics.send();
    }
  }

  /** An exception would end the schedule. */
  private static boolean succeeds(Runnable measurement) {
    try {
      measurement.run();
      return true;
    } catch (RuntimeException e) {
      LOG.warn("Some metrics are out of date. {}", TidewayException.describe(e));
      return false;
    }
  }

  private void measureShards() {
    Instant now = Instant.now();
    Instant goal =
        migration.settings().find(ReplicateSettings.END).filter(now::isAfter).orElse(now);
    for (ShardStatus status : watch.look()) {
      String shard = status.shard();
      long behind = Duration.between(status.currentThrough(), goal).toMillis();
      metrics.set("replicate/lag", Map.of("shard", shard), Math.max(0, behind / 1000.0));
      Map.of("applied", status.applied(), "rejected", status.rejected())
          .forEach((outcome, count) ->
              metrics.set(
                  "replicate/changes",
                  Map.of("shard", shard, "outcome", outcome),
                  count.doubleValue()));
      if (!status.trouble().isEmpty()) {
        LOG.warn("Shard '{}' is held up. {}", shard, status.trouble());
      }
    }
    migration.shards().releaseIdle();
  }

  private void countLetters() {
    DeadLetters letters =
        new DeadLetters(migration.files(), migration.settings().replicateDeadLetterDirectory());
    for (DeadLetters.Folder folder : DeadLetters.Folder.values()) {
      metrics.set(
          "letters/files",
          Map.of("folder", Ascii.toLowerCase(folder.name())),
          letters.list(folder).size());
    }
  }
}
