package dev.tideway.sources.cassandra;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tideway.core.OutageException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.source.TimedWriter;
import dev.tideway.core.value.RowKey;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.UUID;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Writes to a keyspace, under its checkpoint's lease. */
final class CassandraWriter implements TimedWriter {
  private static final Logger LOG = LoggerFactory.getLogger(CassandraWriter.class);
  private static final RetryPolicy<Boolean> UNTIL_FREE =
      RetryPolicy.<Boolean>builder()
          .handleResult(false)
          .abortOn(RuntimeException.class)
          .withMaxAttempts(-1)
          .withDelay(Duration.ofMillis(10), Duration.ofMillis(200))
          .withMaxDuration(Duration.ofSeconds(50))
          .build();

  private final Cluster cluster;
  private final CheckpointRow row;
  private final UUID holder = UUID.randomUUID();
  private final CheckpointRow.Stored stored;
  private final Map<String, TableCql> tables = new HashMap<>();
  private final CheckedWrites writes;
  private final StaticValues statics;

  /**
   * The rows that were written ahead of the checkpoint, as by a replay. Their earlier changes are
   * still to come, and rightly lose.
   */
  private final RowNotes ahead;

  private final List<State> landed = new ArrayList<>();
  private boolean leased;

  CassandraWriter(Cluster cluster, CheckpointId id) {
    this.cluster = cluster;
    this.writes = new CheckedWrites(cluster, this::cqlOf);
    this.statics = new StaticValues(cluster, id, this::cqlOf, writes);
    this.ahead = new RowNotes(cluster, id, "ahead", Checkpoint.LONGEST_LAG);
    this.row = new CheckpointRow(cluster, id);
    this.leased = Failsafe.with(UNTIL_FREE).get(() -> row.lease(holder));
    if (!leased) {
      throw new OutageException(
          "Other writers keep the checkpoint of " + cluster.shard + " busy.", null);
    }
    this.stored = row.read();
  }

  @Override
  public Optional<Checkpoint> checkpoint() {
    return stored.checkpoint();
  }

  private TableCql cqlOf(SourceTable table) {
    return tables.computeIfAbsent(table.name(), _ -> new TableCql(cluster, table));
  }

  @Override
  public Map<Integer, RowException> write(List<State> states) {
    Map<Integer, State> plain = new TreeMap<>();
    Map<Integer, State> withStatics = new TreeMap<>();
    for (int place = 0; place < states.size(); place++) {
      State state = states.get(place);
      (state.table().has(SourceTable.Trait.STATIC_COLUMNS) ? withStatics : plain).put(place, state);
    }
    Map<Integer, String> failures = writes.write(plain);
    failures.putAll(statics.write(withStatics));
    IntStream.range(0, states.size())
        .filter(place -> !failures.containsKey(place))
        .mapToObj(states::get)
        .forEach(landed::add);
    excuseLosers(states, failures);
    return Maps.transformValues(
        failures, why -> new RowException(why, why.equals(CheckedWrites.OUTDONE)));
  }

  /** Takes out of the failures those that lost to a later state from Spanner. */
  private void excuseLosers(List<State> states, Map<Integer, String> failures) {
    List<Integer> losers =
        List.copyOf(Maps.filterValues(failures, CheckedWrites.OUTDONE::equals).keySet());
    if (!losers.isEmpty() && !Objects.equals(row.read().revision(), stored.revision())) {
      throw overtaken();
    }
    Iterator<Long> noted = ahead.times(Lists.transform(losers, states::get));
    for (Integer place : losers) {
      if (noted.next() >= CheckedWrites.micros(states.get(place).time())) {
        failures.remove(place);
      }
    }
  }

  private OutageException overtaken() {
    return new OutageException(
        "Another writer has moved the checkpoint of " + cluster.shard + ".", null);
  }

  @Override
  public Map<RowKey, SourceRow> lock(
      SourceTable table, List<SourceColumn> columns, List<SourceRow> keys) {
    Map<RowKey, SourceRow> found = new HashMap<>();
    Lookups.rows(cqlOf(table), columns, Lists.transform(keys, SourceRow::values))
        .forEachRemaining(each -> {
          SourceRow values =
              new SourceRow(
                  columns,
                  Arrays.asList(TableCql.decode(each, columns)).subList(0, columns.size()));
          found.put(values.key(table), values);
        });
    return found;
  }

  @Override
  public long count(SourceTable table, SourceRow values) {
    List<SourceColumn> columns = values.columns();
    return lock(table, columns, List.of(values)).values().stream()
        .filter(found ->
            IntStream.range(0, columns.size())
                .allMatch(i ->
                    CqlType.of(columns.get(i))
                        .isSame(found.values().get(i), values.values().get(i))))
        .count();
  }

  @Override
  public boolean isCurrent(Collection<SourceTable> written) {
    return CassandraCatalog.isCurrent(cluster, written);
  }

  @Override
  public void commit(Optional<Checkpoint> next) {
    Instant through = next.or(stored::checkpoint).map(Checkpoint::through).orElse(Instant.MIN);
    ahead.put(landed.stream().filter(state -> state.time().isAfter(through)).toList());
    if (next.isPresent()) {
      if (!row.move(stored, next.get())) {
        throw overtaken();
      }
      leased = false;
    }
  }

  @Override
  public void close() {
    try {
      if (leased) {
        leased = false;
        row.release(holder);
      }
    } catch (OutageException e) {
      LOG.debug("The lease is left to expire", e);
    }
  }
}
