package dev.tideway.copy;

import static java.util.stream.Collectors.toSet;

import dev.tideway.core.store.MetadataStore;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** A run's unfinished steps and ranges, as one transaction or snapshot sees them. */
final class OpenWork {
  private static final int MAX_WAIT_SECONDS = 10;

  /** Seconds of running for each second of waiting between rounds. */
  private static final int WAIT_DIVISOR = 120;

  final Map<String, Ledger.StepState> steps;
  final Map<String, Range> ranges;
  Ledger.Run run;

  OpenWork(Ledger ledger, MetadataStore.View view) {
    run = ledger.load(view);
    steps = new LinkedHashMap<>(view.list(ledger.openSteps()));
    ranges = new LinkedHashMap<>(view.list(ledger.ranges()));
  }

  boolean isReady(Ledger.StepState state) {
    return !state.started() && state.step().after().stream().noneMatch(steps::containsKey);
  }

  Set<String> stepsWithRanges() {
    return ranges.values().stream().map(Range::step).collect(toSet());
  }

  CopyProgress progress(Instant now) {
    Counts counts = run.counts();
    long done = run.rowsDone();
    long ahead = 0;
    Map<String, Counts> readByStep = new HashMap<>();
    steps.forEach((name, state) -> readByStep.put(name, Counts.sum(state.counts().values())));
    for (Range range : ranges.values()) {
      readByStep.merge(range.step(), Counts.sum(range.tally().counts().values()), Counts::plus);
      ahead += range.extent().estimatedRows();
    }
    for (Ledger.StepState state : steps.values()) {
      Counts read = readByStep.getOrDefault(state.step().name(), Counts.ZERO);
      counts = state.step().counts() ? counts.plus(read) : counts;
      done += read.read();
      ahead +=
          state.started()
              ? 0
              : state.step().estimatedRowsPerShard()
                  * (state.step().isPerShard() ? run.servers().size() : 1);
    }
    int wait =
        (int)
            Math.min(
                MAX_WAIT_SECONDS,
                1 + Math.max(0, Duration.between(run.plannedAt(), now).toSeconds()) / WAIT_DIVISOR);
    String trouble =
        ranges.values().stream()
            .map(range -> range.claim().trouble())
            .filter(text -> !text.isEmpty())
            .findFirst()
            .orElse("");
    return new CopyProgress(state(), counts, done, done + ahead, wait, trouble);
  }

  private CopyProgress.State state() {
    if (steps.isEmpty()) {
      return CopyProgress.State.DONE;
    }
    Set<String> busy = stepsWithRanges();
    boolean alive =
        ranges.values().stream().anyMatch(range -> range.claim().state() != Claim.State.FAILED)
            || steps.values().stream()
                .anyMatch(state ->
                    state.started() ? !busy.contains(state.step().name()) : isReady(state));
    return alive ? CopyProgress.State.RUNNING : CopyProgress.State.STALLED;
  }
}
