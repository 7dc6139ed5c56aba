package dev.tideway.copy;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.common.collect.Streams;
import com.google.common.math.IntMath;
import dev.tideway.core.Scheduler;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.MetadataStore;
import java.math.RoundingMode;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * One round of sequencing, within one transaction: close finished steps, start ready ones, and hand
 * out ranges.
 */
final class Advance {
  /** Steps wait to start while this many ranges are live, which bounds what a round reads. */
  private static final int ENOUGH_RANGES = 1000;

  private static final long SMALL_ROWS = 10_000;
  private static final int MAX_RANGES_PER_TASK = 20;

  private final Ledger ledger;
  private final MetadataStore.Transaction transaction;
  private final Scheduler scheduler;
  private final Instant now;
  private final OpenWork work;
  private final Settings settings;
  private final List<CopyTask> tasks = new ArrayList<>();
  private final List<String> supersededLetters = new ArrayList<>();

  /** What the caller does once the transaction has committed. */
  record Result(
      CopyProgress progress,
      List<CopyTask> tasks,
      Settings settings,
      List<String> supersededLetters) {}

  private Advance(Ledger ledger, MetadataStore.Transaction transaction, Scheduler scheduler) {
    this.ledger = ledger;
    this.transaction = transaction;
    this.scheduler = scheduler;
    this.now = scheduler.instant();
    this.work = new OpenWork(ledger, transaction);
    this.settings = Settings.parse(work.run.settings());
  }

  static Result run(
      Ledger ledger, MetadataStore.Transaction transaction, Scheduler scheduler, int maxTasks) {
    Advance advance = new Advance(ledger, transaction, scheduler);
    advance.closeFinishedSteps();
    advance.startReadySteps();
    advance.handOutRanges(maxTasks);
    return new Result(
        advance.work.progress(advance.now),
        advance.tasks,
        advance.settings,
        advance.supersededLetters);
  }

  private void closeFinishedSteps() {
    Set<String> busy = work.stepsWithRanges();
    Ledger.Run before = work.run;
    for (Ledger.StepState state : List.copyOf(work.steps.values())) {
      String name = state.step().name();
      if (!state.started() || busy.contains(name)) {
        continue;
      }
      if (state.again()) {
        supersededLetters.add(ledger.filePrefix(state.round()));
        put(Ledger.StepState.waiting(state.step()));
      } else {
        work.steps.remove(name);
        work.run = work.run.plus(state);
        transaction.delete(ledger.openSteps(), name);
        transaction.put(ledger.doneSteps(), name, state);
      }
    }
    if (!work.run.equals(before)) {
      transaction.put(Ledger.RUNS, ledger.run(), work.run);
    }
  }

  private void startReadySteps() {
    long failed =
        work.ranges.values().stream()
            .filter(range -> range.claim().state() == Claim.State.FAILED)
            .count();
    for (Ledger.StepState state : List.copyOf(work.steps.values())) {
      if (work.ranges.size() - failed < ENOUGH_RANGES && work.isReady(state)) {
        Step step = state.step();
        put(new Ledger.StepState(step, scheduler.randomName(), Map.of(), false));
        for (String table :
            Iterables.limit(
                step.tables().keySet(),
                step.pass() == Step.Pass.TOGETHER ? 1 : Integer.MAX_VALUE)) {
          Range.Extent whole =
              RangeCutter.whole(
                  step.tables().getOrDefault(table, 0L), settings.get(CopySettings.PARTITIONS));
          Iterables.limit(work.run.servers().keySet(), step.isPerShard() ? Integer.MAX_VALUE : 1)
              .forEach(shard ->
                  put(
                      new Range(
                          scheduler.randomName(),
                          step.name(),
                          table,
                          shard,
                          whole,
                          Range.Tally.NONE,
                          Claim.FREE)));
        }
      }
    }
  }

  private void handOutRanges(int maxTasks) {
    Set<String> busySlots =
        work.ranges.values().stream()
            .map(Range::claim)
            .filter(claim -> claim.occupiesWorker(now))
            .map(Claim::slot)
            .collect(toSet());
    Map<String, List<Range>> waiting = new TreeMap<>();
    for (Range range : List.copyOf(work.ranges.values())) {
      Claim claim = range.claim();
      if (claim.needsTask(now) && claim.hopeless()) {
        put(
            range.with(
                claim.failed(
                    claim.trouble().isEmpty()
                        ? "No copy function finished a task for it. See the function's log and the queue."
                        : claim.trouble())));
      } else if (claim.needsTask(now)) {
        waiting
            .computeIfAbsent(
                work.run.servers().getOrDefault(range.shard(), ""), server -> new ArrayList<>())
            .add(range);
      }
    }
    int cap = ConnectionLimits.tasksPerServer(settings);
    int share = IntMath.divide(maxTasks, Math.max(1, waiting.size()), RoundingMode.UP);
    waiting.forEach((server, ranges) -> {
      List<String> free =
          IntStream.range(0, Math.min(cap, share))
              .mapToObj(number -> server + "#" + number)
              .filter(slot -> !busySlots.contains(slot))
              .limit(Math.max(0, maxTasks - busySlots.size() - tasks.size()))
              .toList();
      if (!free.isEmpty()) {
        Streams.forEachPair(bundle(ranges, free.size()).stream(), free.stream(), this::handOut);
      }
    });
  }

  /** Large ranges go alone and first, those still to be cut before all. Small ones share tasks. */
  private static List<List<Range>> bundle(List<Range> waiting, int free) {
    waiting.sort(
        Comparator.comparingLong((Range range) -> range.extent().estimatedRows()).reversed());
    List<List<Range>> bundles = new ArrayList<>();
    List<Range> small = new ArrayList<>();
    for (Range range : waiting) {
      if (range.extent().estimatedRows() < SMALL_ROWS) {
        small.add(range);
      } else {
        bundles.add(List.of(range));
      }
    }
    // A task keeps to one shard, and so to one connection.
    int perTask = Math.min(MAX_RANGES_PER_TASK, 1 + Math.max(0, small.size() - 1) / free);
    small.stream()
        .collect(groupingBy(Range::shard))
        .values()
        .forEach(ofShard -> bundles.addAll(Lists.partition(ofShard, perTask)));
    return bundles;
  }

  private void handOut(List<Range> ranges, String slot) {
    CopyTask task =
        new CopyTask(scheduler.randomName(), ledger.run(), ranges.stream().map(Range::id).toList());
    ranges.forEach(range -> put(range.with(range.claim().queued(slot, now))));
    tasks.add(task);
  }

  private void put(Range range) {
    work.ranges.put(range.id(), range);
    transaction.put(ledger.ranges(), range.id(), range);
  }

  private void put(Ledger.StepState state) {
    work.steps.put(state.step().name(), state);
    transaction.put(ledger.openSteps(), state.step().name(), state);
  }
}
