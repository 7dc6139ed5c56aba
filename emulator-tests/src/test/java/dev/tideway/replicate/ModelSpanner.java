package dev.tideway.replicate;

import com.google.common.collect.ImmutableList;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import dev.tideway.spanner.stream.StreamRecord;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.IntegerSource;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.Simulation;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/**
 * A random history of one table, whose rows move between shards, on partitions that split and
 * merge.
 */
final class ModelSpanner {
  static final ImmutableList<String> SHARDS = ImmutableList.of("a", "b", "c");
  static final SpannerTable TABLE = IntegerSource.inSpanner("t");

  private static final String NO_SHARD = "unlisted";
  private static final int KEYS = 10;
  private static final long TICK_MILLIS = 100;

  private final Simulation simulation;
  private final String captureType;
  private final List<Partition> partitions = new ArrayList<>();
  private final NavigableMap<Instant, Map<Long, Value>> states =
      new TreeMap<>(Map.of(Instant.MIN, Map.of()));
  private final List<Due> changes = new ArrayList<>();

  /** A row without its key. Shards refuse a negative {@code v}. */
  record Value(long v, String shard) {
    Row asRow() {
      return new Row(List.of("v", SchemaMapper.SHARD_COLUMN), List.of(Long.toString(v), shard));
    }
  }

  /** A change that a shard must count. A homeless one it must store too. */
  record Due(String shard, Instant at, long id, boolean homeless) {}

  private record Partition(
      String token, Instant start, List<StreamRecord> records, List<Partition> children) {
    boolean covers(Instant time) {
      return !time.isBefore(start)
          && (children.isEmpty() || time.isBefore(children.getFirst().start));
    }
  }

  ModelSpanner(Simulation simulation, int commits) {
    this.simulation = simulation;
    this.captureType = simulation.oneOf("NEW_ROW", Router.ROWS_WITH_OLD_VALUES);
    List<Partition> live =
        new ArrayList<>(List.of(newPartition(Instant.EPOCH), newPartition(Instant.EPOCH)));
    Instant at = Simulation.START;
    for (int commit = 0; commit < commits; commit++) {
      if (simulation.random.nextInt(4) == 0) {
        repartition(live, at);
      }
      commit(live, at);
      at =
          simulation.random.nextInt(5) == 0
              ? at.plusNanos(1000)
              : tickBefore(at).plusMillis(TICK_MILLIS * simulation.random.nextInt(1, 10));
    }
  }

  private Partition newPartition(Instant start) {
    Partition partition =
        new Partition(
            Integer.toString(partitions.size()), start, new ArrayList<>(), new ArrayList<>());
    partitions.add(partition);
    return partition;
  }

  private void repartition(List<Partition> live, Instant at) {
    List<Partition> parents = new ArrayList<>();
    for (int n = Math.min(live.size(), simulation.oneOf(1, 2, 2)); n > 0; n--) {
      parents.add(live.remove(simulation.random.nextInt(live.size())));
    }
    // A partition lives for some time.
    if (parents.stream().anyMatch(parent -> parent.start().equals(at))) {
      live.addAll(parents);
      return;
    }
    for (int n = parents.size() == 1 ? simulation.oneOf(1, 2, 3) : 1; n > 0; n--) {
      Partition child = newPartition(at);
      live.add(child);
      for (Partition parent : parents) {
        parent.children().add(child);
        parent.records().add(new StreamRecord.Children(at, List.of(child.token())));
      }
    }
  }

  /** One transaction, or two that share a commit time. */
  private void commit(List<Partition> live, Instant at) {
    Map<Long, Value> state = new TreeMap<>(states.lastEntry().getValue());
    for (long id :
        simulation.random.longs(simulation.random.nextInt(1, 5), 0, KEYS).distinct().toArray()) {
      Value before = state.get(id);
      Value after = before != null && simulation.random.nextInt(4) == 0 ? null : nextValue(before);
      state.compute(id, (key, old) -> after);
      StreamRecord.Mod mod =
          new StreamRecord.Mod(
              keyOf(id),
              after == null ? Row.EMPTY : after.asRow(),
              before == null || captureType.equals("NEW_ROW") ? Row.EMPTY : before.asRow());
      live.get(simulation.random.nextInt(live.size()))
          .records()
          .add(
              new StreamRecord.Data(
                  new Origin(at, simulation.oneOf("x", "x", "y"), Long.toString(id), 1, ""),
                  TABLE.name(),
                  before == null
                      ? Operation.INSERT
                      : after == null ? Operation.DELETE : Operation.UPDATE,
                  captureType,
                  Set.of(),
                  List.of(mod)));
      expect(at, id, after == null ? before : after);
      if (before != null
          && after != null
          && !before.shard().equals(after.shard())
          && !before.shard().equals(NO_SHARD)) {
        expect(at, id, before);
      }
    }
    states.put(at, state);
  }

  private Value nextValue(Value before) {
    int dice = simulation.random.nextInt(20);
    String shard =
        dice == 0
            ? NO_SHARD
            : before == null || dice < 6
                ? SHARDS.get(simulation.random.nextInt(SHARDS.size()))
                : before.shard();
    return new Value(simulation.random.nextLong(-100_000, 1_000_000), shard);
  }

  private void expect(Instant at, long id, Value row) {
    boolean homeless = row.shard().equals(NO_SHARD);
    changes.add(new Due(homeless ? SHARDS.getFirst() : row.shard(), at, id, homeless));
  }

  static Row keyOf(long id) {
    return new Row(List.of("id"), List.of(Long.toString(id)));
  }

  private static Instant tickBefore(Instant time) {
    return Instant.ofEpochMilli(time.toEpochMilli() / TICK_MILLIS * TICK_MILLIS);
  }

  Instant lastCommit() {
    return states.lastKey();
  }

  Map<Long, Value> at(Instant time) {
    return states.floorEntry(time).getValue();
  }

  List<Due> dueThrough(String shard, Instant time) {
    return changes.stream()
        .filter(change -> change.shard().equals(shard) && !change.at().isAfter(time))
        .toList();
  }

  ChangeStream stream(Node node) {
    return new ChangeStream() {
      // Windows so end on, and just beside, the times of commits and handovers.
      @Override
      public Instant now() {
        node.step("read the time", Fault.OUTAGE);
        return tickBefore(simulation.now().minusMillis(1))
            .plusNanos(simulation.oneOf(-1000, 0, 0, 1000));
      }

      @Override
      public PartitionQuery query(String token, Instant start, Instant end) {
        Iterator<StreamRecord> records = recordsOf(token, start, end).iterator();
        return new PartitionQuery() {
          @Override
          public StreamRecord next() {
            if (!records.hasNext()) {
              return null;
            }
            node.step("read a record", Fault.OUTAGE);
            return records.next();
          }

          @Override
          public void close() {}
        };
      }
    };
  }

  private List<StreamRecord> recordsOf(String token, Instant start, Instant end) {
    if (token == null) {
      return List.of(
          new StreamRecord.Children(
              start,
              partitions.stream()
                  .filter(partition -> partition.covers(start))
                  .map(Partition::token)
                  .toList()));
    }
    Partition partition = partitions.get(Integer.parseInt(token));
    simulation.require(
        partition.covers(start), () -> "A query starts outside its partition, at " + start);
    List<StreamRecord> records = new ArrayList<>(partition.records());
    records.removeIf(record -> record.at().isBefore(start) || record.at().isAfter(end));
    if (partition.covers(end) && simulation.random.nextInt(4) == 0) {
      records.add(new StreamRecord.Heartbeat(end));
    }
    return List.copyOf(records);
  }

  Versions versions(Node node) {
    return new Versions() {
      @Override
      public Instant now() {
        return simulation.now();
      }

      @Override
      public List<SpannerTable> tables() {
        return List.of(TABLE);
      }

      @Override
      public Optional<List<Row>> byKey(Instant time, SpannerTable table, List<Row> keys) {
        node.step("read old rows", Fault.OUTAGE);
        return Optional.of(
            keys.stream()
                .map(key ->
                    Optional.ofNullable(at(time).get(Long.valueOf((String) key.get("id"))))
                        .map(value -> key.overlaidWith(value.asRow()))
                        .orElse(Row.EMPTY))
                .toList());
      }

      @Override
      public Optional<List<Row>> like(Instant time, SpannerTable table, List<Row> patterns) {
        throw new UnsupportedOperationException("Only a replay searches");
      }
    };
  }
}
