package dev.tideway.replicate;

import dev.tideway.core.source.Checkpoint;
import dev.tideway.spanner.Migration;
import java.time.Instant;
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
    return "replicate-" + id + "-";
  }

  /** Whether every change would go to the same shard as when it began. */
  boolean routesAs(Migration migration) {
    return routing.equals(ShardChooser.fingerprint(migration));
  }
}
