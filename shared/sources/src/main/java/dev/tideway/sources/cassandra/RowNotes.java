package dev.tideway.sources.cassandra;

import dev.tideway.core.Names;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.core.value.ValueKind;
import java.time.Duration;
import java.util.Collection;
import java.util.Iterator;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * One fact about single rows, kept beside the checkpoint, for what a read of the row cannot tell.
 * Each note carries its state's time, so the latest stands.
 */
final class RowNotes {
  private final Cluster cluster;
  private final CheckpointId id;
  private final String fact;
  private final Duration lifetime;

  /** With a {@code lifetime} of zero, notes stay. */
  RowNotes(Cluster cluster, CheckpointId id, String fact, Duration lifetime) {
    this.cluster = cluster;
    this.id = id;
    this.fact = fact;
    this.lifetime = lifetime;
  }

  void put(Collection<TimedWriter.State> states) {
    change(
        states,
        "UPDATE %s USING TTL " + lifetime.toSeconds() + " AND TIMESTAMP ? SET noted = true");
  }

  void remove(Collection<TimedWriter.State> states) {
    change(states, "DELETE FROM %s USING TIMESTAMP ?");
  }

  private void change(Collection<TimedWriter.State> states, String start) {
    String cql = start.formatted(cluster.table(id.table())) + CheckpointRow.WHERE;
    cluster
        .answers(
            "write the checkpoint of",
            states,
            CheckedWrites.IN_FLIGHT,
            state ->
                cluster.start(
                    cluster
                        .prepare(cql)
                        .bind(
                            CheckedWrites.micros(state.time()),
                            id.spannerDatabase(),
                            id.stream(),
                            id.shard(),
                            subject(state))))
        .forEachRemaining(written -> {});
  }

  /** For each state's row, in order, the time of its note in microseconds; zero without one. */
  Iterator<Long> times(Collection<TimedWriter.State> states) {
    String cql = "SELECT writetime(noted) FROM " + cluster.table(id.table()) + CheckpointRow.WHERE;
    return cluster.answers(
        "read the checkpoint of",
        states,
        CheckedWrites.IN_FLIGHT,
        state ->
            cluster
                .start(
                    cluster
                        .prepare(cql)
                        .bind(id.spannerDatabase(), id.stream(), id.shard(), subject(state)))
                .thenApply(result ->
                    Optional.ofNullable(result.one()).map(row -> row.getLong(0)).orElse(0L)));
  }

  private String subject(TimedWriter.State state) {
    Stream<String> key =
        state.row().values().stream()
            .limit(state.table().key().size())
            .map(value -> value == null ? "" : "=" + ValueKind.format(value));
    return fact
        + " "
        + Names.fingerprint(Stream.concat(Stream.of(state.table().name()), key).toList());
  }
}
