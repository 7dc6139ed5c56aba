package dev.tideway.copy;

import dev.tideway.core.TidewayException;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/**
 * The shelves of one run in the metadata store. Finished work leaves the two that {@code advance}
 * reads.
 */
record Ledger(String run) {
  /** The latest run of each job, by the job's fingerprint. */
  static final Shelf<String> JOBS = new Shelf<>("copy/1/jobs", String.class);

  static final Shelf<Run> RUNS = new Shelf<>("copy/1/runs", Run.class);

  /**
   * One copy, from its first plan to its finish.
   *
   * @param plan changes each time the run is planned, so that workers reload what they cached
   * @param servers the server of each shard
   * @param counts of the finished steps
   * @param rowsDone rows that the finished steps read, those of first passes among them
   */
  record Run(
      String plan,
      Instant plannedAt,
      Start start,
      Map<String, String> settings,
      Map<String, String> servers,
      Counts counts,
      long rowsDone,
      boolean finished) {
    Run plus(StepState done) {
      Counts read = Counts.sum(done.counts().values());
      return new Run(
          plan,
          plannedAt,
          start,
          settings,
          servers,
          done.step().counts() ? counts.plus(read) : counts,
          rowsDone + read.read(),
          finished);
    }

    Run asFinished() {
      return new Run(plan, plannedAt, start, settings, servers, counts, rowsDone, true);
    }
  }

  /**
   * How Spanner stood before a run wrote anything.
   *
   * @param filled the tables that had rows: those of cycles and, once replication has begun, all
   */
  record Start(Instant at, Set<String> filled) {}

  /**
   * A step, with the counts of its finished ranges by source table.
   *
   * @param round names this go at the step; empty until its ranges exist
   * @param again whether rows that it counted were withdrawn, so that it must run once more
   */
  record StepState(Step step, String round, Map<String, Counts> counts, boolean again) {
    static StepState waiting(Step step) {
      return new StepState(step, "", Map.of(), false);
    }

    boolean started() {
      return !round.isEmpty();
    }
  }

  Shelf<StepState> openSteps() {
    return new Shelf<>("copy/1/" + run + "/steps", StepState.class);
  }

  Shelf<StepState> doneSteps() {
    return new Shelf<>("copy/1/" + run + "/done", StepState.class);
  }

  Shelf<Range> ranges() {
    return new Shelf<>("copy/1/" + run + "/ranges", Range.class);
  }

  /** The range that last leased each slot. */
  Shelf<String> slots() {
    return new Shelf<>("copy/1/" + run + "/slots", String.class);
  }

  /** By shard: where its log stood before the first read. */
  Shelf<LogPosition> positions() {
    return new Shelf<>("copy/1/" + run + "/positions", LogPosition.class);
  }

  /** What the plan leaves out, in pages. */
  Shelf<LeftOut[]> leftOut() {
    return new Shelf<>("copy/1/" + run + "/leftOut", LeftOut[].class);
  }

  Run load(MetadataStore.View view) {
    return view.get(RUNS, run)
        .orElseThrow(
            () -> new TidewayException("The metadata database knows no copy run " + run + "."));
  }

  /** What the names of the files of one round of a step start with. */
  String filePrefix(String round) {
    return filePrefix() + round + "-";
  }

  String filePrefix() {
    return DeadLetters.COPY_PREFIX + run + "-";
  }
}
