package dev.tideway.cli;

import com.google.common.base.Stopwatch;
import dev.tideway.cli.runner.Runner;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.functions.Replays;
import dev.tideway.replicate.Cutback;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.Seal;
import dev.tideway.replicate.ShardStatus;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** {@code tideway cutback}. */
public final class CutbackCommand {
  /**
   * The answer.
   *
   * @param time the shards were to have all that was committed before this
   * @param reasons why it is not safe
   */
  public record Summary(
      boolean safe, Instant time, List<String> reasons, boolean sealed, List<ShardStatus> shards) {}

  private CutbackCommand() {}

  public static Outcome run(Invocation given) {
    Invocation invocation =
        given
            .with(
                given
                    .settings()
                    .without(ReplicateSettings.END)
                    .without(ReplicateSettings.START)
                    .without(Catalog.RESTART)
                    .without(Catalog.RUNNER))
            .namingItsStream();
    invocation.settings().require(ReplicateSettings.CHANGE_STREAM);
    Console console = invocation.console();
    try (Migration migration = invocation.openForReplication()) {
      ReplicatePreflight checked = new ReplicatePreflight(migration);
      Cutback cutback = new Cutback(migration, checked);
      ReplicationWatch watch = new ReplicationWatch(migration, cutback.epoch());
      catchUp(invocation, migration, cutback, watch);
      List<ShardStatus> shards = watch.look();
      List<String> reasons = cutback.objections(shards);
      if (reasons.isEmpty() && invocation.settings().get(ToolSettings.SEAL)) {
        Seal.apply(migration, checked, cutback.epoch()).forEach(console::say);
        // A write may have come between the yes and the seal.
        shards = watch.look();
        reasons = cutback.objections(shards);
      }
      Summary summary =
          new Summary(
              reasons.isEmpty(),
              cutback.time(),
              reasons,
              shards.stream().allMatch(ShardStatus::sealed),
              shards);
      tell(summary, console);
      return new Outcome(summary.safe ? ExitStatus.CLEAN : ExitStatus.FLAWED, summary);
    }
  }

  private static void catchUp(
      Invocation invocation, Migration migration, Cutback cutback, ReplicationWatch watch) {
    Stopwatch waited = Stopwatch.createStarted();
    ShardFollower follower = new ShardFollower(invocation, watch, Optional.of(cutback.time()));
    List<ShardStatus> first = watch.look();
    if (!follower.behind(first).isEmpty()) {
      invocation
          .console()
          .say("Waiting until every shard has Spanner's changes through " + cutback.time() + ".");
      // This poller only stands by while another one has the lease.
      try (Runner runner = invocation.runner(migration)) {
        follower.follow(runner.replicate(cutback.epoch()), first, shard -> false);
      }
      new Replays(migration, invocation::isStopping).run(DeadLetters.Folder.RETRY);
    }
    invocation.pause(
        Duration.ofSeconds(invocation.settings().get(ToolSettings.QUIET_SECONDS))
            .minus(waited.elapsed()));
    if (invocation.isStopping()) {
      throw new TidewayException("Stopped before there was an answer.");
    }
  }

  private static void tell(Summary summary, Console console) {
    console.say(
        summary.safe
            ? "Yes: every shard has all of Spanner's changes, and Spanner is quiet."
            : "No: going back is not safe.");
    summary.reasons.forEach(reason -> console.say("- " + reason));
    if (summary.sealed) {
      console.say("The shards are sealed: Tideway writes to them no more.");
    } else if (summary.safe) {
      console.say("Before the application writes to the source, run this with --seal.");
    }
  }
}
