package dev.tideway.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.base.Strings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.ShardStatus;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** Shows how the shards move, until all have reached a time or the user stops it. */
final class ShardFollower {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(1);
  private static final Duration QUICK_INTERVAL = Duration.ofMillis(150);
  private static final Duration INTERVAL_PER_SHARD = Duration.ofMillis(2);
  private static final int SHARDS_SHOWN = 4;

  private final Invocation invocation;
  private final Console console;
  private final ReplicationWatch watch;
  private final Optional<Instant> end;
  private final Map<String, String> troubles = new HashMap<>();

  ShardFollower(Invocation invocation, ReplicationWatch watch, Optional<Instant> end) {
    this.invocation = invocation;
    this.console = invocation.console();
    this.watch = watch;
    this.end = end;
  }

  /**
   * With an end, it gives up once no shard has moved for patienceSeconds.
   *
   * @param busy whether a shard that has not moved is known to be at work all the same
   */
  void follow(Runnable requireAlive, List<ShardStatus> first, Predicate<ShardStatus> busy) {
    int patience = invocation.settings().get(ToolSettings.PATIENCE_SECONDS);
    Stopwatch heldUp = Stopwatch.createStarted();
    List<ShardStatus> shards = first;
    // The wait for an end is a cutback's downtime.
    Duration interval =
        end.isEmpty()
            ? LOOK_INTERVAL
            : Collections.min(
                List.of(
                    QUICK_INTERVAL.plus(INTERVAL_PER_SHARD.multipliedBy(first.size())),
                    LOOK_INTERVAL));
    while (!behind(shards).isEmpty()
        && !(end.isPresent() && heldUp.elapsed().toSeconds() >= patience)) {
      invocation.pause(interval);

      if (invocation.isStopping()) {
        return;
      }
      requireAlive.run();
      List<ShardStatus> earlier = shards;
      shards = watch.look();
      if (behind(shards).stream().anyMatch(busy)
          || !checkpoints(behind(shards)).equals(checkpoints(behind(earlier)))) {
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
            (shard.shard().isEmpty() ? "The source" : "Shard " + shard.shard())
                + (shard.trouble().isEmpty() ? " is moving again." : " waits: " + shard.trouble()));
      }
    }
    Instant now = Instant.now();
    String lags =
        shards.stream()
            .sorted(Comparator.comparing(ShardStatus::currentThrough))
            .limit(SHARDS_SHOWN)
            .sorted(Comparator.comparing(ShardStatus::shard))
            .map(shard ->
                (shard.shard() + " " + Console.span(Duration.between(shard.currentThrough(), now)))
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

  List<ShardStatus> behind(List<ShardStatus> shards) {
    return shards.stream()
        .filter(shard -> !shard.sealed() && shard.checkpoint().isBefore(end.orElse(Instant.MAX)))
        .toList();
  }

  static List<Instant> checkpoints(List<ShardStatus> shards) {
    return shards.stream().map(ShardStatus::checkpoint).toList();
  }

  static long gain(
      List<ShardStatus> earlier, List<ShardStatus> later, ToLongFunction<ShardStatus> counter) {
    return Math.max(
        0, later.stream().mapToLong(counter).sum() - earlier.stream().mapToLong(counter).sum());
  }
}
