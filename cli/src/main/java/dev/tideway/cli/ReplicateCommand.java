package dev.tideway.cli;

import dev.tideway.cli.runner.Runner;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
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
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** {@code tideway replicate}. */
public final class ReplicateCommand {
  private static final String SEALED =
      "A cutback has sealed the shards, so they take no more changes. If they equal Spanner at some time, say so with --restart --startTimestamp=TIME.";

  private final Invocation invocation;
  private final Console console;
  private final Optional<Instant> end;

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
    if (first.stream().anyMatch(ShardStatus::sealed)) {
      throw new PreflightException(SEALED);
    }
    console.say(
        checked.resumes()
            ? "Resuming replication from " + slowest(first) + "."
            : "Replicating changes from " + epoch.start() + " on.");
    List<ShardStatus> last = first;
    ShardFollower follower = new ShardFollower(invocation, watch, end);
    if (!follower.behind(first).isEmpty()) {
      try (Runner runner = invocation.runner(migration)) {
        follower.follow(runner.replicate(epoch), first, shard -> shard.trouble().isEmpty());
      }
      last = watch.look();
    }
    if (last.stream().anyMatch(ShardStatus::sealed)) {
      throw new TidewayException(SEALED);
    }
    boolean reached = follower.behind(last).isEmpty();
    if (reached && !invocation.isStopping()) {
      // The run may have brought what its own letters wait for, and no timer will come round.
      long cured =
          new Replays(migration, invocation::isStopping).run(DeadLetters.Folder.RETRY).applied();
      if (cured > 0) {
        console.say("Applied " + Console.count(cured, "dead letter") + " on another try.");
      }
    }
    Summary summary =
        new Summary(
            ShardFollower.gain(first, last, ShardStatus::applied),
            ShardFollower.gain(first, last, ShardStatus::rejected),
            epoch.id(),
            last,
            migration.settings().replicateDeadLetterDirectory());
    return conclude(summary, reached, watch.hasDeadLetters());
  }

  private Outcome conclude(Summary summary, boolean reached, boolean flawed) {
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
    if (end.isPresent() && !reached) {
      console.say("Not every shard reached endTimestamp. Run the same command again to resume.");
      return new Outcome(ExitStatus.FAILED, summary);
    }
    return new Outcome(flawed ? ExitStatus.FLAWED : ExitStatus.CLEAN, summary);
  }

  private static Instant slowest(List<ShardStatus> shards) {
    return Collections.min(ShardFollower.checkpoints(shards));
  }
}
