package dev.tideway.replicate;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.OutageException;
import dev.tideway.core.mapping.NameRules;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.Shards;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * The real feed, message format, writer and rewind requests, between two pollers and a transport
 * that repeats, reorders and loses. After every delivery the shard must be Spanner at its
 * checkpoint.
 */
class WriterRulePropertyTest {
  private static final Instant START = Instant.parse("2031-04-09T00:00:00Z");
  private static final int COMMITS = 60;
  private static final Settings SETTINGS =
      Settings.parse(
          Map.of(
              "projectId", "p", "instanceId", "in", "databaseId", "db", "changeStreamName", "s"));

  private final MemoryStore metadata = new MemoryStore();
  private final StreamState state = new StreamState(metadata, SETTINGS);
  private final MemoryShard shard = new MemoryShard();
  private final BatchMessages messages = new BatchMessages(new LocalFileStore(), SETTINGS);
  private final BatchWriter writer =
      new BatchWriter(
          SETTINGS,
          new ShardViews(
              new Shards(List.of(shard)),
              new SchemaMapper(NameRules.NONE, ValueRules.EXACT),
              Optional.empty(),
              () -> List.of(MemoryShard.SPANNER_TABLE)),
          new Versions(null),
          metadata,
          new LocalFileStore());
  private final Epoch epoch =
      state.begin(Optional.empty(), new Epoch(2, "s", START, "", "", Set.of(), Map.of()));
  private final NavigableMap<Instant, List<Change>> history = new TreeMap<>();
  private final List<byte[]> network = new ArrayList<>();
  private final List<CompletableFuture<Void>> unconfirmed = new ArrayList<>();
  private final List<MemoryShard.Contents> backups = new ArrayList<>();
  private final ShardFeed[] pollers = new ShardFeed[2];
  private Instant clock = START;
  private Random random;

  static LongStream seeds() {
    return LongStream.range(0, 300);
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void theShardIsAlwaysASnapshotAndEndsCurrent(long seed) {
    random = new Random(seed);
    writeHistory();
    restart(0);
    restart(1);
    for (int step = 0; step < 400; step++) {
      misbehave();
    }
    shard.nextCommit = MemoryShard.Fault.NONE;
    for (int round = 0; round < 200 && !checkpoint().through().equals(history.lastKey()); round++) {
      clock = clock.plusSeconds(61);
      takeTurn(0);
      poll(0, COMMITS);
      List.copyOf(unconfirmed).forEach(publish -> publish.complete(null));
      while (!network.isEmpty()) {
        deliver(network.remove(0));
      }
    }

    assertThat(checkpoint().through()).isEqualTo(history.lastKey());
    requireSnapshot();
  }

  @Test
  void aWriterThatHasNotHeardOfANewEpochStillLeavesItsShardAlone() {
    Change change = change(START.plusSeconds(1), Operation.INSERT, 1, 1);
    writer.write(new Batch(epoch.id(), "", epoch.origin().through(), START, clock, List.of()));
    MemoryShard.Contents restarted =
        new MemoryShard.Contents(
            Map.of(), Optional.of(new Checkpoint(epoch.id() + 1, START, 0, 0)));
    shard.contents = restarted;
    writer.write(new Batch(epoch.id(), "", START, START.plusSeconds(1), clock, List.of(change)));
    assertThat(shard.contents).isEqualTo(restarted);
  }

  private void misbehave() {
    clock = clock.plusMillis(random.nextInt(500));
    int poller = random.nextInt(2);
    int dice = random.nextInt(100);
    if (dice < 25) {
      poll(poller, random.nextInt(4));
    } else if (dice < 45 && !unconfirmed.isEmpty()) {
      CompletableFuture<Void> publish = unconfirmed.remove(random.nextInt(unconfirmed.size()));
      var unused =
          dice < 42
              ? publish.complete(null)
              : publish.completeExceptionally(new OutageException("no reply", null));
    } else if (dice < 80 && !network.isEmpty()) {
      int index = random.nextInt(3) == 0 ? random.nextInt(network.size()) : 0;
      shard.nextCommit =
          random.nextInt(8) == 0
              ? List.of(MemoryShard.Fault.values()).get(1 + random.nextInt(2))
              : MemoryShard.Fault.NONE;
      deliver(random.nextInt(4) == 0 ? network.get(index) : network.remove(index));
    } else if (dice < 84 && !network.isEmpty()) {
      network.remove(random.nextInt(network.size()));
    } else if (dice < 95) {
      takeTurn(poller);
    } else if (dice < 97) {
      restart(poller);
    } else if (dice < 98 && !backups.isEmpty()) {
      shard.contents = backups.get(random.nextInt(backups.size()));
    } else {
      Change poison = change(history.lastKey(), Operation.INSERT, 0, -1);
      deliver(
          messages.encode(
              new Batch(
                  epoch.id() - 1,
                  "",
                  checkpoint().through(),
                  history.lastKey(),
                  clock,
                  List.of(poison))));
    }
  }

  private void writeHistory() {
    for (int commit = 0; commit < COMMITS; commit++) {
      Instant at = START.plusMillis(commit);
      history.put(
          at,
          IntStream.range(0, 1 + random.nextInt(3))
              .mapToObj(
                  i ->
                      change(
                          at,
                          List.of(Operation.values()).get(random.nextInt(3)),
                          random.nextInt(8),
                          random.nextInt(1_000_000)))
              .toList());
    }
  }

  private static Change change(Instant at, Operation operation, long id, long value) {
    Row values =
        operation == Operation.DELETE
            ? Row.EMPTY
            : new Row(List.of("v"), List.of(Long.toString(value)));
    return Change.of(
        new Origin(at, "txn", "0", 1, ""),
        "t",
        operation,
        new Row(List.of("id"), List.of(Long.toString(id))),
        values,
        null);
  }

  /** Leases of no length, so that both pollers lead at once. */
  private StreamState.Turn save(int poller, Map<String, StreamState.Position> positions) {
    return state.takeTurn(epoch, "poller " + poller, positions, Duration.ofSeconds(-1));
  }

  private void restart(int poller) {
    Instant from =
        Optional.ofNullable(save(poller, Map.of()).positions().get(""))
            .map(StreamState.Position::confirmed)
            .orElse(epoch.origin().through());
    pollers[poller] =
        new ShardFeed(
            "",
            from,
            new ShardFeed.Terms(
                epoch.id(),
                history.lastKey(),
                Long.MAX_VALUE,
                Duration.ofMillis(200),
                Duration.ZERO,
                this::publish,
                () -> clock));
  }

  private void takeTurn(int poller) {
    save(poller, Map.of("", pollers[poller].status()))
        .rewinds()
        .values()
        .forEach(request -> pollers[poller].rewind(request.to(), request.batchCutAt()));
  }

  private void poll(int poller, int commits) {
    pollers[poller]
        .claim(position -> true)
        .ifPresent(
            hold -> {
              history.tailMap(hold.start, false).entrySet().stream()
                  .limit(commits)
                  .forEach(commit -> hold.offer(commit.getKey(), commit.getValue()));
              hold.release();
            });
    pollers[poller].pump();
  }

  private CompletableFuture<Void> publish(Batch batch) {
    network.add(messages.encode(batch));
    CompletableFuture<Void> confirmation = new CompletableFuture<>();
    unconfirmed.add(confirmation);
    return confirmation;
  }

  private void deliver(byte[] message) {
    Instant before = checkpoint().through();
    try {
      messages.deliver(message, writer::write);
    } catch (OutageException refused) {
      network.add(message);
    }
    assertThat(checkpoint().through()).isAfterOrEqualTo(before);
    requireSnapshot();
    backups.add(shard.contents);
  }

  private Checkpoint checkpoint() {
    return epoch.standing(shard.contents.checkpoint());
  }

  private void requireSnapshot() {
    List<Change> changes =
        history.headMap(checkpoint().through(), true).values().stream()
            .flatMap(List::stream)
            .toList();
    Map<Long, Long> expected = new HashMap<>();
    for (Change change : changes) {
      expected.compute(
          Long.valueOf((String) change.keys().get("id")),
          (id, old) ->
              change.operation() == Operation.DELETE
                  ? null
                  : Long.valueOf((String) change.values().get("v")));
    }
    assertThat(shard.contents.rows()).isEqualTo(expected);
    assertThat(checkpoint().applied()).as("changes applied, each once").isEqualTo(changes.size());
  }
}
