package dev.tideway.cli.status;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tideway.cli.Console;
import dev.tideway.copy.TableProgress;
import dev.tideway.core.replay.LetterGroup;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Where a migration stands at one time. */
public record Status(
    String database,
    Instant at,
    List<Table> tables,
    List<Shard> shards,
    List<LetterGroup> deadLetters) {
  /** One table of the copy. Rate and time left are null until it has been seen to move. */
  public record Table(
      @JsonUnwrapped TableProgress progress,
      @Nullable Long rowsPerSecond,
      @Nullable Long secondsLeft) {
    int percent() {
      return progress.done()
          ? 100
          : (int) Math.min(99, 100 * progress.read() / Math.max(1, progress.expected()));
    }

    String state() {
      if (progress.done()) {
        return "done";
      }
      if (rowsPerSecond != null && secondsLeft != null) {
        return Console.count(rowsPerSecond, "row")
            + "/s, "
            + Console.span(Duration.ofSeconds(secondsLeft))
            + " left";
      }
      return progress.waitsFor().isEmpty() ? "copying" : "waits for " + progress.waitsFor();
    }
  }

  /** One shard of replication. {@code waitsFor} is empty when nothing holds it up. */
  public record Shard(
      String shard,
      Instant checkpoint,
      double lagSeconds,
      long applied,
      long rejected,
      boolean sealed,
      String waitsFor) {
    String name() {
      return shard.isEmpty() ? "source" : shard;
    }

    String lag() {
      return sealed ? "" : Console.span(Duration.ofMillis((long) (lagSeconds * 1000)));
    }

    String state() {
      return sealed ? "sealed" : waitsFor.isEmpty() ? "replicating" : waitsFor;
    }
  }
}
