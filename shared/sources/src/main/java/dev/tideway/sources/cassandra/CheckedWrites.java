package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.ConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.core.value.ValueException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Writes rows under their commit times, and reads each back. Cassandra says nothing when a write
 * loses to a later or an equal timestamp, and a list that is written twice under one timestamp
 * holds its elements twice.
 */
final class CheckedWrites {
  static final String OUTDONE =
      "The row has a later write than this change, which therefore has no effect. Check that nothing else writes to the source, and the clocks of those that did";

  static final int IN_FLIGHT = 128;

  /** Each further one is a microsecond later, which settles a tie. */
  private static final int TRIES = 3;

  private final Cluster cluster;
  private final Function<SourceTable, TableCql> tables;

  CheckedWrites(Cluster cluster, Function<SourceTable, TableCql> tables) {
    this.cluster = cluster;
    this.tables = tables;
  }

  static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }

  /** Why rows did not land, by their places. */
  Map<Integer, String> write(Map<Integer, TimedWriter.State> states) {
    Map<Integer, String> failures = new TreeMap<>();
    Map<Integer, TimedWriter.State> pending = new TreeMap<>(states);
    for (int attempt = 0; attempt < TRIES; attempt++) {
      int delay = attempt;
      Iterator<Optional<String>> outcomes =
          cluster.answers("write to", pending.values(), IN_FLIGHT, state -> start(state, delay));
      for (Integer index : pending.keySet()) {
        failures.remove(index);
        outcomes.next().ifPresent(why -> failures.put(index, why));
      }
      pending.keySet().removeIf(index -> !OUTDONE.equals(failures.get(index)));
    }
    return failures;
  }

  private CompletionStage<Optional<String>> start(TimedWriter.State state, int delay) {
    TableCql cql = tables.apply(state.table());
    try {
      BoundStatement write = surer(cql.write(state, micros(state.time()) + delay), delay);
      BoundStatement read =
          surer(cql.selectOne(state.row().columns(), state.row().values()), delay);
      return cluster
          .start(write)
          .thenCompose(written -> cluster.start(read))
          .thenApply(result ->
              holds(cql, state, result.one()) ? Optional.<String>empty() : Optional.of(OUTDONE))
          .exceptionallyCompose(failure ->
              Refusals.of(failure).isPresent()
                  ? unlessAbsent(cql, state, Refusals.of(failure))
                  : CompletableFuture.failedFuture(failure));
    } catch (ValueException e) {
      return CompletableFuture.completedFuture(Optional.of(String.valueOf(e.getMessage())));
    }
  }

  /** No row has a key that Cassandra refuses, so its delete is done. */
  private static CompletionStage<Optional<String>> unlessAbsent(
      TableCql cql, TimedWriter.State state, Optional<String> refusal) {
    return state.isDeleted()
        ? Lookups.start(cql, state.row().columns(), state.row().values())
            .thenApply(stored -> stored.flatMap(_ -> refusal))
        : CompletableFuture.completedFuture(refusal);
  }

  /** Below a quorum, a read may only have come before the write. */
  private BoundStatement surer(BoundStatement statement, int attempt) {
    return attempt == TRIES - 1
            && !cluster.option(DefaultDriverOption.REQUEST_CONSISTENCY).matches(".*QUORUM|ALL")
        ? statement.setConsistencyLevel(ConsistencyLevel.LOCAL_QUORUM)
        : statement;
  }

  private static boolean holds(TableCql cql, TimedWriter.State state, @Nullable Row stored) {
    if (stored == null) {
      return state.isDeleted();
    }
    // Under such a key the partition's first row is read, whichever that is.
    boolean staticOnly = cql.isStaticOnly(state.row());
    if (state.isDeleted()) {
      return staticOnly && !TableCql.isStaticOnly(stored);
    }
    List<SourceColumn> columns = state.row().columns();
    @Nullable Object[] values = TableCql.decode(stored, columns);
    return IntStream.range(0, columns.size())
        .filter(i -> !staticOnly || cql.isStatic(columns.get(i)))
        .allMatch(i -> CqlType.of(columns.get(i)).isSame(values[i], state.row().values().get(i)));
  }
}
