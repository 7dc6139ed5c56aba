package dev.tideway.replicate;

import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.Migration;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * One unbroken history of replication, from a time at which the shards equalled Spanner.
 *
 * @param id when it was made, in microseconds, so that a later epoch has the larger id
 * @param stream the change stream, as Spanner spells it
 * @param start the first commit time that it carries
 * @param routing a fingerprint of what decides a change's shard
 * @param letters its dead-letter directory
 * @param leftOutTables the tables that only Spanner had at the start
 * @param leftOutColumns the same for columns, by table
 */
public record Epoch(
    long id,
    String stream,
    Instant start,
    String routing,
    String letters,
    Set<String> leftOutTables,
    Map<String, Set<String>> leftOutColumns) {
  /** For letters that no replication of Tideway's has left. It is never stored. */
  static Epoch beforeReplication(Instant now, Map<String, Set<String>> leftOutColumns) {
    return new Epoch(1, "", now, "", "", Set.of(), leftOutColumns);
  }

  boolean hasStream() {
    return !stream.isEmpty();
  }

  public Instant madeAt() {
    return Instant.EPOCH.plus(id, ChronoUnit.MICROS);
  }

  /** The checkpoint of a shard that has applied nothing yet. */
  Checkpoint origin() {
    return new Checkpoint(id, start.minusNanos(1), 0, 0);
  }

  /** Where a shard stands in this epoch. A checkpoint of an older one says nothing about it. */
  Checkpoint standing(Optional<Checkpoint> stored) {
    return stored.filter(checkpoint -> checkpoint.epoch() >= id).orElseGet(this::origin);
  }

  /** What the names of its dead-letter files start with. */
  String letterPrefix() {
    return DeadLetters.REPLICATE_PREFIX + id + "-";
  }

  /** Whether every change would go to the same shard as when it began. */
  boolean routesAs(Migration migration) {
    return routing.equals(ShardChooser.fingerprint(migration));
  }

  /** Whether its dead-letter directory is a local one that this machine lacks. */
  public boolean hasLettersElsewhere() {
    return !FileStore.isBucketPath(letters) && !Files.isDirectory(Path.of(letters));
  }
}
