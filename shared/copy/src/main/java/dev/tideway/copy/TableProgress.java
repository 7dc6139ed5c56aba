package dev.tideway.copy;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * How far one table of a copy is, or the tables of one cycle.
 *
 * @param expected an estimate, until it is done
 * @param waitsFor why it is not moving; empty when it is, or is done
 */
public record TableProgress(
    String table, long read, long rejected, long expected, boolean done, String waitsFor) {
  static List<TableProgress> of(OpenWork work, Collection<Ledger.StepState> finished) {
    ListMultimap<String, Range> ranges = Multimaps.index(work.ranges.values(), Range::step);
    List<TableProgress> tables = new ArrayList<>();
    for (Ledger.StepState state : Iterables.concat(finished, work.steps.values())) {
      Step step = state.step();
      boolean done = !work.steps.containsKey(step.name());
      List<Range> own = ranges.get(step.name());
      Counts counts =
          Counts.sum(
              Stream.concat(
                      Stream.of(state.counts()), own.stream().map(range -> range.tally().counts()))
                  .flatMap(each -> each.values().stream())
                  .toList());
      long ahead =
          state.started()
              ? own.stream().mapToLong(range -> range.extent().estimatedRows()).sum()
              : step.estimatedRowsPerShard() * work.run.servers().size();
      String waitsFor =
          Stream.concat(
                  Stream.of(
                      step.after().stream()
                          .filter(work.steps::containsKey)
                          .collect(joining(" and "))),
                  own.stream().map(range -> range.claim().trouble()))
              .filter(text -> !text.isEmpty())
              .findFirst()
              .orElse(
                  done
                          || work.ranges.values().stream()
                              .anyMatch(range -> range.claim().occupiesWorker(Instant.now()))
                      ? ""
                      : "a copy to be running");
      if (step.counts() || !done) {
        tables.add(
            new TableProgress(
                step.name(),
                counts.read(),
                counts.rejected(),
                counts.read() + ahead,
                done,
                waitsFor));
      }
    }
    tables.sort(Comparator.comparing(TableProgress::table));
    return tables;
  }
}
