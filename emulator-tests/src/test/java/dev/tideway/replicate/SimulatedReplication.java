package dev.tideway.replicate;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.OutageException;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.Shards;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.IntegerSource;
import dev.tideway.tests.simulation.MemoryFiles;
import dev.tideway.tests.simulation.Network;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.SimulatedJob;
import dev.tideway.tests.simulation.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** Two real pollers and two real writers, between a model of Spanner and three shards. */
class SimulatedReplication extends SimulatedJob {
  private static final Duration CLOCK_ERROR = Duration.ofSeconds(3);

  private final StreamState state = new StreamState(metadata, SETTINGS);
  private final Epoch epoch =
      state.begin(
          Optional.empty(), new Epoch(2, "s", Simulation.START, "", "", Set.of(), Map.of()));
  private final ModelSpanner spanner;
  private final List<MemoryShard> shards;
  private final Network<byte[]> network;
  private final Map<Integer, Network.Receiver<byte[]>> writers = new HashMap<>();
  private final IdentityHashMap<byte[], List<String>> changesByFile = new IdentityHashMap<>();
  private final List<Node> nodes = new ArrayList<>();
  private final Instant end;

  SimulatedReplication(Simulation simulation) {
    super(simulation);
    this.spanner = new ModelSpanner(simulation, simulation.isCalm() ? 6 : 40);
    this.shards =
        ModelSpanner.SHARDS.stream()
            .map(id -> new MemoryShard(simulation, id, this::requireSnapshot))
            .toList();
    this.network =
        new Network<>(
            simulation,
            (message, acknowledge) ->
                writers.get(simulation.random.nextInt(2)).receive(message, acknowledge));
    this.end = simulation.oneOf(Instant.MAX, spanner.lastCommit());
  }

  ChangeStream stream(ChangeStream real) {
    return real;
  }

  BatchTransport transport(BatchTransport real) {
    return real;
  }

  Consumer<Batch> writer(Consumer<Batch> real) {
    return real;
  }

  @Override
  public void start() {
    for (int number = 0; number < 2; number++) {
      startPoller(number);
      startWriter(number);
    }
    simulation.every(Duration.ofSeconds(1), this::look);
  }

  private Node newNode(String name, Runnable restart) {
    Node node = new Node(simulation, name, CLOCK_ERROR);
    node.restartBy(restart);
    nodes.add(node);
    return node;
  }

  private void startPoller(int number) {
    Node node = newNode("poller " + number, () -> startPoller(number));
    // With no patience a full feed steps back at once, where it would wait in its monitor first.
    ShardFeed.Rules rules =
        new ShardFeed.Rules(
            epoch.id(),
            end,
            simulation.oneOf(300, 2000, 1 << 20),
            Duration.ofMillis(200),
            Duration.ZERO,
            transport(publisher(node)),
            node);
    Supplier<Router> routers =
        () ->
            new Router(
                SETTINGS,
                epoch,
                new ShardChooser(
                    SETTINGS, ModelSpanner.SHARDS, IntegerSource.MAPPER, Optional::empty),
                spanner.versions(node));
    Candidate candidate =
        new Candidate(
            node.randomName(),
            epoch,
            ModelSpanner.SHARDS,
            new StreamState(metadata.from(node), SETTINGS, node),
            starts -> new Term(stream(spanner.stream(node)), routers, starts, rules));
    var _ =
        node.repeat(
            node.pool("lease"),
            () -> {
              candidate.takeTurn(Candidate.LEASE);
              return Candidate.TURN_INTERVAL;
            });
  }

  /** Batches of a few changes already go through the bucket. */
  private BatchMessages messages(Node node) {
    return new BatchMessages(
        new MemoryFiles(node, bucket), SETTINGS, 150, Runtime.getRuntime().maxMemory());
  }

  private BatchTransport publisher(Node node) {
    BatchMessages messages = messages(node);
    return batch -> {
      CompletableFuture<Void> confirmed = new CompletableFuture<>();
      node.after(
          simulation.upTo(300),
          () -> {
            try {
              byte[] message = messages.encode(batch);
              node.tell("publish " + describe(batch), () -> network.send(batch.shard(), message));
              confirmed.complete(null);
            } catch (OutageException e) {
              confirmed.completeExceptionally(e);
            }
          });
      return confirmed;
    };
  }

  private static String describe(Batch batch) {
    return batch.shard() + " (" + batch.after() + ", " + batch.through() + "]";
  }

  private void startWriter(int number) {
    Node node = newNode("writer " + number, () -> startWriter(number));
    Versions versions = spanner.versions(node);
    ShardViews views =
        new ShardViews(
            new Shards(Lists.transform(shards, shard -> shard.from(node))),
            IntegerSource.MAPPER,
            Optional.empty(),
            versions::tables,
            (_, _, _) -> {});
    Consumer<Batch> writer =
        writer(new BatchWriter(SETTINGS, views, versions, metadata.from(node), files(node))::write);
    BatchMessages messages = messages(node);
    writers.put(
        number,
        (message, acknowledge) ->
            node.after(
                simulation.upTo(100),
                () -> {
                  try {
                    messages.deliver(message, writer);
                    node.step("acknowledge", Fault.OUTAGE);
                    acknowledge.run();
                  } catch (OutageException e) {
                    simulation.note("writer " + number, "refuses a message");
                  }
                }));
  }

  private void look() {
    for (MemoryShard shard : shards) {
      if (simulation.strikes(Fault.RESTORE)) {
        shard.restoreBackup();
      }
      if (simulation.strikes(Fault.REORDER)) {
        sendFromEarlierEpoch(shard);
      }
    }
    state
        .positions(epoch)
        .forEach((shard, position) ->
            simulation.require(
                spanner.dueThrough(shard, position.quietThrough()).size()
                    == spanner.dueThrough(shard, position.confirmed()).size(),
                () -> "Status would call " + shard + " current while it has changes to come"));
    if (simulation.isCalm()
        && nodes.stream().noneMatch(Node::isFrozen)
        && shards.stream()
            .allMatch(shard -> !checkpoint(shard).through().isBefore(spanner.lastCommit()))) {
      // Whoever has just woken has its turn first.
      simulation.after(
          Duration.ofSeconds(1),
          () -> {
            shards.forEach(this::requireSnapshot);
            simulation.end();
          });
    }
  }

  private void sendFromEarlierEpoch(MemoryShard shard) {
    Instant at = spanner.lastCommit();
    Change stale =
        Change.of(
            new Origin(at, "stale", "0", 1, ""),
            "t",
            Operation.DELETE,
            ModelSpanner.keyOf(0),
            Row.EMPTY,
            null);
    network.send(
        shard.id,
        new BatchMessages(new LocalFileStore(), SETTINGS)
            .encode(new Batch(epoch.id() - 1, shard.id, Instant.EPOCH, at, at, List.of(stale))));
  }

  private Checkpoint checkpoint(MemoryShard shard) {
    return epoch.standing(shard.contents.checkpoint());
  }

  /** A reader sees only what a commit leaves, so this runs after each. */
  private void requireSnapshot(MemoryShard shard) {
    Checkpoint checkpoint = checkpoint(shard);
    List<ModelSpanner.Due> due = spanner.dueThrough(shard.id, checkpoint.through());
    Map<Long, Long> expected = new TreeMap<>();
    Map<Long, Long> found = new TreeMap<>(shard.contents.rows());
    List<ModelSpanner.Due> rejected =
        new ArrayList<>(due.stream().filter(ModelSpanner.Due::homeless).toList());
    Maps.filterValues(spanner.at(checkpoint.through()), value -> value.shard().equals(shard.id))
        .forEach((id, value) -> {
          if (value.v() >= 0) {
            expected.put(id, value.v());
          } else {
            found.remove(id);
            rejected.add(Iterables.getLast(Iterables.filter(due, change -> change.id() == id)));
          }
        });
    simulation.require(
        found.equals(expected),
        () ->
            "%s is no snapshot: at %s it has %s, and Spanner %s"
                .formatted(shard.id, checkpoint.through(), found, expected));
    simulation.require(
        checkpoint.applied() + checkpoint.rejected() == due.size(),
        () -> "%s counts %s for %d changes".formatted(shard.id, checkpoint, due.size()));
    Set<String> letters = new HashSet<>();
    filesOfRejections()
        .forEach(file ->
            letters.addAll(changesByFile.computeIfAbsent(file, SimulatedReplication::changesIn)));
    for (ModelSpanner.Due change : rejected) {
      simulation.require(
          letters.contains(change.at() + "{\"id\":\"" + change.id() + "\"}"),
          () -> "No letter holds " + change);
    }
  }

  /** Each as its time and its key. */
  private static List<String> changesIn(byte[] file) {
    return MemoryFiles.messages(file).stream()
        .map(message ->
            Instant.ofEpochSecond(
                    message.at("/commitTimestamp/seconds").asLong(),
                    message.at("/commitTimestamp/nanos").asLong())
                + message.at("/mod/keysJson").asString())
        .toList();
  }
}
