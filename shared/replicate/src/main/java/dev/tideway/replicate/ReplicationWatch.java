package dev.tideway.replicate;

import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.spanner.Migration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/**
 * Looks at replication from outside, through the shards' checkpoints and the metadata, wherever it
 * runs.
 */
public final class ReplicationWatch {
  private final Migration migration;
  private final Epoch epoch;
  private final StreamState state;
  private final Map<String, Checkpoint> lastSeen = new ConcurrentHashMap<>();

  public ReplicationWatch(Migration migration, Epoch epoch) {
    this.migration = migration;
    Settings settings = migration.settings().with(ReplicateSettings.CHANGE_STREAM, epoch.stream());
    this.epoch = epoch;
    this.state = new StreamState(migration.metadata(), settings);
  }

  /** What cannot be read now shows as trouble, beside what was last seen. */
  public List<ShardStatus> look() {
    Map<String, StreamState.Position> positions = new HashMap<>();
    Map<String, StreamState.Trouble> troubles = new HashMap<>();
    String outage = "";
    try {
      positions.putAll(state.positions(epoch));
      troubles.putAll(state.troubles(epoch));
    } catch (OutageException e) {
      outage = TidewayException.describe(e);
    }
    String sharedTrouble = outage;
    return Threads.mapInParallel(
        migration.shards().all(),
        source -> {
          String shard = source.config().id();
          return status(
              source,
              Optional.ofNullable(positions.get(shard)),
              Optional.ofNullable(troubles.get(shard)),
              sharedTrouble);
        });
  }

  private ShardStatus status(
      Source source,
      Optional<StreamState.Position> position,
      Optional<StreamState.Trouble> fromWriter,
      String outage) {
    String shard = source.config().id();
    String unreadable = "";
    try {
      lastSeen.put(shard, state.checkpoint(epoch, source));
    } catch (TidewayException e) {
      unreadable = TidewayException.describe(e);
    }
    Checkpoint checkpoint = lastSeen.getOrDefault(shard, epoch.origin());
    Instant through = checkpoint.through();
    Instant current =
        position
            .filter(sent -> !sent.confirmed().isAfter(through))
            .map(StreamState.Position::quietThrough)
            .filter(through::isBefore)
            .orElse(through);
    String trouble =
        Stream.of(
                unreadable,
                fromWriter
                    .filter(reported -> reported.at().isAfter(through))
                    .map(StreamState.Trouble::message)
                    .orElse(""),
                position.map(StreamState.Position::trouble).orElse(""),
                outage)
            .filter(text -> !text.isEmpty())
            .findFirst()
            .orElse("");
    return new ShardStatus(
        shard,
        through,
        current,
        checkpoint.applied(),
        checkpoint.rejected(),
        checkpoint.sealed(),
        trouble);
  }

  /** Whether rejected changes of this epoch lie in the dead-letter directory. */
  public boolean hasDeadLetters() {
    return !new DeadLetters(migration.files(), epoch.letters())
        .list(epoch.letterPrefix())
        .isEmpty();
  }

  public boolean hasPoller() {
    return state.hasPoller();
  }
}
