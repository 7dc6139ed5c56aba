package dev.tideway.sources.cassandra;

import static java.util.stream.Collectors.groupingBy;

import com.datastax.oss.driver.api.core.cql.Row;
import com.google.common.collect.Maps;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.source.TimedWriter.State;
import dev.tideway.core.value.RowKey;
import java.time.Duration;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Map.Entry;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Writes rows to tables with static columns, whose values belong to a partition. Cassandra keeps
 * them when the last row goes, and then shows them as a row without a clustering key. They must go
 * too, unless Spanner has that very row.
 */
final class StaticValues {
  /** No change stream keeps a change for longer, so by then its batch is complete. */
  private static final Duration LONGEST_RETENTION = Duration.ofDays(30);

  private final Cluster cluster;
  private final Function<SourceTable, TableCql> tables;
  private final CheckedWrites writes;

  /** The rows without a clustering key that Spanner has. Other rows of the partition hide them. */
  private final RowNotes inSpanner;

  /** The partitions that rows were deleted from. A kill may have left their static values. */
  private final RowNotes emptied;

  StaticValues(
      Cluster cluster,
      CheckpointId id,
      Function<SourceTable, TableCql> tables,
      CheckedWrites writes) {
    this.cluster = cluster;
    this.tables = tables;
    this.writes = writes;
    this.inSpanner = new RowNotes(cluster, id, "static", Duration.ZERO);
    this.emptied = new RowNotes(cluster, id, "emptied", LONGEST_RETENTION);
  }

  /** Why rows did not land, by their places. */
  Map<Integer, String> write(Map<Integer, State> states) {
    Map<Integer, String> failures = new TreeMap<>();
    Map<Integer, State> rows = new TreeMap<>();
    // For each partition the delete of its static values, in the place of its latest change.
    Map<Integer, State> clearings = new TreeMap<>();
    Set<Integer> withDeletes = new HashSet<>();
    Set<Integer> disowned = new HashSet<>();
    for (List<Entry<Integer, State>> partition : latestFirstByPartition(states)) {
      int place = partition.getFirst().getKey();
      clearings.put(place, clearing(partition.getFirst().getValue()));
      boolean staticsAreSet = false;
      for (Entry<Integer, State> entry : partition) {
        State state = entry.getValue();

        if (state.isDeleted()) {
          withDeletes.add(place);
          if (isStaticOnly(state)) {
            disowned.add(place);
          } else {
            rows.put(entry.getKey(), state);
          }
        } else if (isStaticOnly(state) && !hasOnlyStaticValues(state)) {
          failures.put(
              entry.getKey(),
              "A row without a clustering key must have static values, and no others");
        } else if (!staticsAreSet) {
          rows.put(entry.getKey(), state);
          staticsAreSet = state.row().columns().stream().anyMatch(cql(state)::isStatic);
        } else if (!isStaticOnly(state)) {
          // A list that is written twice under one time would hold its elements twice.
          rows.put(entry.getKey(), withoutStatics(state));
        }
      }
    }
    // What the source shows before the batch, Spanner has, unless the batch deletes it.
    inSpanner.put(
        unnoted(
                emptied,
                withoutRows(Maps.filterKeys(clearings, place -> !disowned.contains(place))))
            .values());
    emptied.put(Maps.filterKeys(clearings, withDeletes::contains).values());
    List<State> staticOnly = states.values().stream().filter(this::isStaticOnly).toList();
    inSpanner.put(staticOnly.stream().filter(state -> !state.isDeleted()).toList());
    inSpanner.remove(staticOnly.stream().filter(State::isDeleted).toList());

    failures.putAll(writes.write(rows));
    Map<Integer, State> left =
        unnoted(inSpanner, withoutRows(Maps.filterKeys(clearings, withDeletes::contains)));
    writes.write(left).forEach(failures::putIfAbsent);
    return failures;
  }

  private static Map<Integer, State> unnoted(RowNotes notes, Map<Integer, State> states) {
    Map<Integer, State> left = new TreeMap<>(states);
    Iterator<Long> noted = notes.times(List.copyOf(left.values()));
    left.values().removeIf(_ -> noted.next() > 0);
    return left;
  }

  private Collection<List<Entry<Integer, State>>> latestFirstByPartition(
      Map<Integer, State> states) {
    Comparator<Entry<Integer, State>> byTime =
        Entry.comparingByValue(Comparator.comparing(State::time));
    return states.entrySet().stream()
        .sorted(byTime.thenComparing(Entry::getKey).reversed())
        .collect(groupingBy(entry -> partitionOf(entry.getValue())))
        .values();
  }

  private List<?> partitionOf(State state) {
    return List.of(
        state.table().name(),
        RowKey.of(state.row().values().toArray(), cql(state).partitionKey.size()));
  }

  /** Those whose partitions have static values and no row. */
  private Map<Integer, State> withoutRows(Map<Integer, State> clearings) {
    Map<Integer, State> found = new TreeMap<>(clearings);
    Iterator<Optional<Row>> shown =
        cluster.answers(
            "read static values from",
            List.copyOf(found.values()),
            Lookups.IN_FLIGHT,
            state -> Lookups.start(cql(state), List.of(), state.row().values()));
    found.values().removeIf(_ -> shown.next().isEmpty());
    return found;
  }

  private State clearing(State state) {
    List<SourceColumn> key = state.table().keyColumns();
    Object[] partition = state.row().values().subList(0, cql(state).partitionKey.size()).toArray();
    return new State(
        state.table(),
        new SourceRow(key, Arrays.asList(Arrays.copyOf(partition, key.size()))),
        true,
        state.time());
  }

  private State withoutStatics(State state) {
    return new State(
        state.table(),
        state.row().only(column -> !cql(state).isStatic(column)),
        false,
        state.time());
  }

  private boolean hasOnlyStaticValues(State state) {
    SourceRow row = state.row();
    List<SourceColumn> filled =
        IntStream.range(state.table().key().size(), row.columns().size())
            .filter(i -> !CqlType.of(row.columns().get(i)).isSame(null, row.values().get(i)))
            .mapToObj(row.columns()::get)
            .toList();
    return !filled.isEmpty() && filled.stream().allMatch(cql(state)::isStatic);
  }

  private boolean isStaticOnly(State state) {
    return cql(state).isStaticOnly(state.row());
  }

  private TableCql cql(State state) {
    return tables.apply(state.table());
  }
}
