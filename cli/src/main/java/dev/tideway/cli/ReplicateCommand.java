package dev.tideway.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import dev.tideway.cli.runner.Runner;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.functions.Replays;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.ShardStatus;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/** {@code tideway replicate}. */
public final class ReplicateCommand {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);

  /** A run with an end gives up when all that is left has been held up for this long. */
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private static final int SHARDS_SHOWN = 4;

  private final Invocation invocation;
  private final Console console;
  private final Optional<Instant> end;
  private final Map<String, String> troubles = new HashMap<>();
  private final Stopwatch heldUp = Stopwatch.createStarted();

  /**
   * What one command did.
   *
   * @param applied changes applied while it ran; each shard's own counts cover the whole epoch
   */
  public record Summary(
      long applied,
      long rejected,
      long epoch,
      List<ShardStatus> shards,
      String deadLetterDirectory) {}

  private ReplicateCommand(Invocation invocation) {
    this.invocation = invocation;
    this.console = invocation.console();
    this.end = invocation.settings().find(ReplicateSettings.END);
  }

  public static Outcome run(Invocation invocation) {
    invocation
        .settings()
        .require(
            Catalog.PROJECT,
            Catalog.INSTANCE,
            Catalog.DATABASE,
            SourceSettings.SOURCE_CONFIG,
            ReplicateSettings.CHANGE_STREAM);
    if (invocation.runsInCloud()) {
      throw new PreflightException(
          "A deployment replicates by itself, once Terraform is given change_stream_name. --runner=cloud is for copy.");
    }
    String mode = invocation.settings().get(ReplicateSettings.RUN_MODE);
    if (!mode.equals("regular")) {
      return mode.equals("retryDLQ")
          ? ReplayCommand.run(invocation, DeadLetters.Folder.SEVERE)
          : ReplayCommand.run(invocation);
    }
    try (Migration migration = invocation.openForReplication()) {
      return new ReplicateCommand(invocation).replicate(migration);
    }
  }

  private Outcome replicate(Migration migration) {
    ReplicatePreflight checked = new ReplicatePreflight(migration);
    checked.warnings().forEach(warning -> console.say("Warning: " + warning));
    Epoch epoch = checked.begin();
    ReplicationWatch watch = new ReplicationWatch(migration, epoch);
    List<ShardStatus> first = watch.look();
    console.say(
        checked.resumes()
            ? "Resuming replication from " + slowest(first) + "."
            : "Replicating changes from " + epoch.start() + " on.");
    List<ShardStatus> last = first;
    if (!behind(first).isEmpty()) {
      try (Runner runner = invocation.runner(migration)) {
        follow(runner.replicate(epoch), watch, first);
      }
      last = watch.look();
    }
    if (behind(last).isEmpty() && !invocation.isStopping()) {
      // The run may have brought what its own letters wait for, and no timer will come round.
      long cured =
          new Replays(migration, invocation::isStopping).run(DeadLetters.Folder.RETRY).applied();
      if (cured > 0) {
        console.say("Applied " + Console.count(cured, "dead letter") + " on another try.");
      }
    }
    Summary summary =
        new Summary(
            gain(first, last, ShardStatus::applied),
            gain(first, last, ShardStatus::rejected),
            epoch.id(),
            last,
            migration.settings().replicateDeadLetterDirectory());
    return conclude(summary, watch.hasDeadLetters());
  }

  private void follow(Runnable requireAlive, ReplicationWatch watch, List<ShardStatus> first) {
    List<ShardStatus> shards = first;
    Duration interval = Duration.ofMillis(200);
    while (!behind(shards).isEmpty()
        && !(end.isPresent() && heldUp.elapsed().compareTo(PATIENCE) > 0)) {
      invocation.pause(interval);
      interval = Collections.min(List.of(interval.plusMillis(50), LOOK_INTERVAL));
      if (invocation.isStopping()) {
        return;
      }
      requireAlive.run();
      List<ShardStatus> earlier = shards;
      shards = watch.look();
      if (behind(shards).stream().anyMatch(shard -> shard.trouble().isEmpty())
          || gain(earlier, shards, ShardStatus::applied) > 0) {
        heldUp.reset().start();
      }
      show(
          shards,
          gain(first, shards, ShardStatus::applied),
          gain(first, shards, ShardStatus::rejected));
    }
  }

  private void show(List<ShardStatus> shards, long applied, long rejected) {
    for (ShardStatus shard : shards) {
      if (!shard
          .trouble()
          .equals(Strings.nullToEmpty(troubles.put(shard.shard(), shard.trouble())))) {
        console.say(
            nameOf(shard)
                + (shard.trouble().isEmpty() ? " is moving again." : " waits: " + shard.trouble()));
      }
    }
    Instant now = Instant.now();
    String lags =
        shards.stream()
            .sorted(Comparator.comparing(ShardStatus::currentThrough))
            .limit(SHARDS_SHOWN)
            .sorted(Comparator.comparing(ShardStatus::shard))
            .map(
                shard ->
                    (shard.shard()
                            + " "
                            + Console.span(Duration.between(shard.currentThrough(), now)))
                        .strip())
            .collect(joining(", "));
    console.progress(
        "Replicating: %s applied, %d rejected; lag %s%s"
            .formatted(
                Console.count(applied, "change"),
                rejected,
                lags,
                shards.size() > SHARDS_SHOWN ? ", the others less" : ""));
  }

  private Outcome conclude(Summary summary, boolean flawed) {
    console.say(
        "Applied %s. Every shard has Spanner's changes through %s."
            .formatted(Console.count(summary.applied(), "change"), slowest(summary.shards())));
    if (flawed) {
      console.say(
          "Rejected %s since replication began. Those not yet mended are stored, with their causes, in %s. Once a cause is fixed, run tideway replay."
              .formatted(
                  Console.count(
                      summary.shards().stream().mapToLong(ShardStatus::rejected).sum(), "change"),
                  summary.deadLetterDirectory()));
    }
    if (end.isPresent() && !behind(summary.shards()).isEmpty()) {
      console.say("Not every shard reached endTimestamp. Run the same command again to resume.");
      return new Outcome(ExitStatus.FAILED, summary);
    }
    return new Outcome(flawed ? ExitStatus.FLAWED : ExitStatus.CLEAN, summary);
  }

  private List<ShardStatus> behind(List<ShardStatus> shards) {
    return shards.stream()
        .filter(shard -> shard.checkpoint().isBefore(end.orElse(Instant.MAX)))
        .toList();
  }

  private static Instant slowest(List<ShardStatus> shards) {
    return Collections.min(shards.stream().map(ShardStatus::checkpoint).toList());
  }

  private static long gain(
      List<ShardStatus> earlier, List<ShardStatus> later, ToLongFunction<ShardStatus> counter) {
    return Math.max(
        0, later.stream().mapToLong(counter).sum() - earlier.stream().mapToLong(counter).sum());
  }

  private static String nameOf(ShardStatus shard) {
    return shard.shard().isEmpty() ? "The source" : "Shard " + shard.shard();
  }
}
