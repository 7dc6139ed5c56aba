package dev.tideway.copy;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.Maps;
import dev.tideway.core.OutageException;
import dev.tideway.core.rows.ToSpanner;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.spanner.Mutations;
import dev.tideway.tests.simulation.Fault;
import dev.tideway.tests.simulation.MemoryFiles;
import dev.tideway.tests.simulation.Network;
import dev.tideway.tests.simulation.Node;
import dev.tideway.tests.simulation.SimulatedJob;
import dev.tideway.tests.simulation.Simulation;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * The real ledger, leases and range copier, between two shards and a model of Spanner that refuses
 * a negative v.
 */
class SimulatedCopy extends SimulatedJob {
  private static final ImmutableList<String> TABLES = ImmutableList.of("parent", "child");
  private static final Ledger LEDGER = new Ledger("run");

  /** Two clocks then differ by less than a lease's margin. */
  private static final Duration CLOCK_ERROR = Duration.ofMillis(900);

  /** Long enough for every frozen worker and late task to have its turn. */
  private static final Duration AFTERMATH = Duration.ofSeconds(60);

  private final Map<String, Map<String, NavigableMap<Long, Long>>> shards = new TreeMap<>();
  private final Map<Long, Long> parents = new TreeMap<>();
  private final Map<Long, Long> acceptable = new TreeMap<>();
  private final Set<Long> unacceptable = new TreeSet<>();
  private final Map<Long, Long> spanner = new TreeMap<>();
  private final Network<CopyTask> queue;
  private final Settings settings;
  private final Duration budget;
  private final List<Step> steps = new ArrayList<>();
  private int workers;

  SimulatedCopy(Simulation simulation) {
    super(simulation);
    this.queue = new Network<>(simulation, this::startWorker);
    this.budget = simulation.oneOf(Duration.ZERO, Duration.ofSeconds(2), CopyWorker.DEFAULT_BUDGET);
    this.settings =
        SETTINGS.overriddenBy(
            Settings.parse(
                Map.of(
                    "numPartitions",
                    simulation.oneOf("0", "2", "4"),
                    "maxConnections",
                    simulation.oneOf("1", "2", "4"),
                    "batchSizeForSpannerMutations",
                    simulation.oneOf("60", "120"))));
    for (String table : TABLES) {
      List.of("a", "b").forEach(shard -> fill(shard, table));
      // Estimates may be far off.
      steps.add(
          new Step(
              table,
              Step.Pass.ROWS,
              Map.of(table, simulation.oneOf(0L, 8L, 20L, 20_000L)),
              TABLES.subList(0, steps.size()),
              Map.of(),
              "",
              ""));
    }
  }

  private void fill(String shard, String table) {
    NavigableMap<Long, Long> rows = new TreeMap<>();
    for (int left = simulation.isCalm() ? 8 : simulation.random.nextInt(24); left > 0; left--) {
      long id = (long) acceptable.size() + unacceptable.size();
      long v = simulation.random.nextLong(-200, 1000);
      rows.put(id, v);
      if (v < 0) {
        unacceptable.add(id);
      } else {
        acceptable.put(id, v);
      }
    }
    if (table.equals("parent")) {
      parents.putAll(Maps.filterValues(rows, v -> v >= 0));
    }
    shards.computeIfAbsent(shard, _ -> new TreeMap<>()).put(table, rows);
  }

  Consumer<List<CopyRow>> committer(Consumer<List<CopyRow>> real) {
    return real;
  }

  Supplier<Duration> deadline(Supplier<Duration> real) {
    return real;
  }

  @Override
  public void start() {
    plan(metadata);
    // A workflow's retry may overlap the call that it gave up on.
    for (int number = simulation.oneOf(1, 2); number > 0; number--) {
      startControl("control " + number);
    }
  }

  private void plan(MetadataStore store) {
    Ledger.Run run =
        new Ledger.Run(
            "plan",
            simulation.now(),
            new Ledger.Start(Simulation.START, Set.of()),
            settings.asMap(),
            Maps.toMap(shards.keySet(), shard -> "server"),
            Counts.ZERO,
            0,
            false);
    store.update(transaction ->
        Planning.reconcile(transaction, LEDGER, run, steps, Set.of(), new ArrayList<>()));
  }

  private void startControl(String name) {
    Node node = new Node(simulation, name, CLOCK_ERROR);
    node.restartBy(() -> startControl(name));
    MetadataStore store = metadata.from(node);
    CopyControl control = new CopyControl(store, files(node), node);
    ExecutorService workflow = node.pool("workflow");
    var _ =
        node.repeat(
            workflow,
            () -> {
              try {
                CopyProgress progress =
                    control.advance(
                        LEDGER.run(),
                        task -> node.tell("enqueue " + task, () -> queue.send(task.name(), task)));
                requireSound(progress);
                if (progress.state() == CopyProgress.State.STALLED) {
                  // The user runs the same command again.
                  plan(store);
                } else if (progress.state() == CopyProgress.State.DONE) {
                  CopyReport report = control.finish(LEDGER.run());
                  if (report.state() == CopyProgress.State.DONE) {
                    workflow.shutdown();
                    requireComplete(report);
                  }
                }
              } catch (OutageException e) {
                simulation.note(name, "tries again");
              }
              return Duration.ofSeconds(2);
            });
  }

  private void startWorker(CopyTask task, Runnable acknowledge) {
    Node node = new Node(simulation, "worker " + ++workers, CLOCK_ERROR);
    node.loopsShareMonitor();
    node.after(
        simulation.upTo(200),
        () -> {
          try {
            new TaskRunner(
                    metadata.from(node),
                    node,
                    budget,
                    (lease, timeIsUp) -> copy(node, lease, timeIsUp))
                .run(task);
            acknowledge.run();
          } catch (OutageException e) {
            simulation.note("queue", "a task has failed");
          }
        });
  }

  private void copy(Node node, Lease lease, BooleanSupplier timeIsUp) {
    Range range = lease.range();
    MemoryTables source = new MemoryTables(node, range.shard(), shards.get(range.shard()));
    TableMapping mapping = source.mapping(range.table());
    TableCopy table =
        new TableCopy(
            new ToSpanner(mapping, range.shard(), ValueRules.EXACT, Optional.empty(), false),
            List.of(),
            false,
            false);

    RangeProgress progress =
        new RangeProgress(lease, new CopyFiles(settings, files(node)), List.of(table));
    RangeCutter.cut(lease, (keys, rows) -> source.keyAfter(mapping.source(), keys, rows));
    new RangeCopier(
            settings, node, table, false, progress, committer(rows -> commit(node, lease, rows)))
        .copy(source, lease.range(), timeIsUp);
  }

  private void commit(Node node, Lease lease, List<CopyRow> rows) {
    Instant deadline = simulation.now().plus(deadline(lease::timeLeft).get());
    node.tell(
        "commit through " + rows.getLast().key(),
        () -> {
          if (simulation.now().isAfter(deadline)) {
            throw new OutageException("Simulated deadline", null);
          }
          Range range = lease.range();
          simulation.require(
              metadata
                  .read(view -> view.get(LEDGER.ranges(), range.id()))
                  .filter(stored -> stored.claim().isLeasedTo(range.claim().owner()))
                  .isPresent(),
              () -> "A commit has outlived its lease");
          simulation.require(
              range.table().equals("parent") || spanner.keySet().containsAll(parents.keySet()),
              () -> "A row is missing when its children come");
          for (CopyRow row : rows) {
            List<Object> wire = Mutations.decode(row.wire());
            long v = Long.parseLong((String) wire.get(1));
            if (v < 0) {
              row.reject("v is negative");
            } else {
              spanner.put(Long.valueOf((String) wire.getFirst()), v);
            }
          }
        });
  }

  private void requireSound(CopyProgress progress) {
    simulation.require(
        progress.counts().written() <= spanner.size(),
        () ->
            "A row is missing, or counted twice: "
                + progress
                + " with "
                + spanner.size()
                + " in Spanner");
    List<Claim> claims =
        metadata.read(view -> view.list(LEDGER.ranges())).values().stream()
            .map(Range::claim)
            .toList();
    claims.forEach(claim ->
        simulation.require(
            claim.trouble().matches("|Simulated .*|The lease .*|No copy function .*"),
            claim::trouble));
    Instant surelyNow = simulation.now().plus(CLOCK_ERROR.multipliedBy(2));
    long leases =
        claims.stream()
            .filter(
                claim -> claim.state() == Claim.State.LEASED && claim.until().isAfter(surelyNow))
            .count();
    simulation.require(
        leases <= settings.get(CopySettings.MAX_CONNECTIONS),
        () -> leases + " leases exceed maxConnections");
  }

  private void requireComplete(CopyReport report) {
    simulation.require(
        spanner.equals(acceptable),
        () -> "A row is missing: " + Maps.difference(acceptable, spanner));
    simulation.require(
        report.written() == acceptable.size() && report.rejected() == unacceptable.size(),
        () -> "The counts are wrong: " + report);
    simulation.after(
        AFTERMATH,
        () -> {
          requireLetters();
          simulation.end();
        });
  }

  private void requireLetters() {
    List<Long> letters =
        filesOfRejections().stream()
            .flatMap(file -> MemoryFiles.messages(file).stream())
            .map(message -> message.get("id").asLong())
            .sorted()
            .toList();
    simulation.require(
        Set.copyOf(letters).equals(unacceptable),
        () -> "The letters " + letters + " are not the rejected rows " + unacceptable);
    // A worker that stores letters after its lease has ended takes them back, unless it fails
    // again.
    boolean mayRepeat =
        simulation.struck().contains(Fault.FREEZE)
            && !Collections.disjoint(
                simulation.struck(), List.of(Fault.CRASH, Fault.OUTAGE, Fault.LOST_REPLY));
    simulation.require(
        mayRepeat || letters.size() == unacceptable.size(),
        () -> "A letter is stored twice: " + letters);
  }
}
