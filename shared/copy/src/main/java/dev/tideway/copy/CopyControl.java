package dev.tideway.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableMap;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Key;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.spanner.Migration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The three steps that sequence a copy, for the workflow and the in-process runner alike. Each may
 * be repeated.
 */
public final class CopyControl {
  /** A workflow's variables hold 512 KB, so lists in answers are cut short. */
  private static final int MAX_LISTED = 50;

  private static final int MAX_TABLES_LISTED = 1000;

  private final MetadataStore store;
  private final FileStore files;

  /** A run that is ready to be advanced. */
  public record Planned(String run, boolean resumed, List<String> warnings) {
    public Planned {
      warnings = List.copyOf(warnings.subList(0, Math.min(warnings.size(), MAX_LISTED)));
    }
  }

  /** What a worker needs to serve a run. It changes whenever the run is planned again. */
  public record Brief(String plan, Map<String, String> settings) {}

  public CopyControl(MetadataStore store, FileStore files) {
    this.store = store;
    this.files = files;
  }

  /** Starts a run, or resumes the job's unfinished one. */
  public Planned plan(CopyPreflight checked) {
    return new Planning(checked, store).record();
  }

  /** Enqueues the ranges that are ready, and again those that have gone silent. */
  public CopyProgress advance(String run, TaskQueue queue) {
    Advance.Result result =
        store.transact(transaction -> Advance.run(new Ledger(run), transaction, Instant.now()));
    Threads.mapInParallel(
        result.tasks(),
        task -> {
          queue.enqueue(task);
          return task;
        });
    result
        .supersededLetters()
        .forEach(new DeadLetters(files, result.settings().copyDeadLetterDirectory())::deleteAll);
    return result.progress();
  }

  /** Reports on the run, and closes it if it is done, so that the next plan starts a new one. */
  public CopyReport finish(String run) {
    Ledger ledger = new Ledger(run);
    return store.transact(
        transaction -> {
          OpenWork work = new OpenWork(ledger, transaction);
          CopyProgress progress = work.progress(Instant.now());
          if (progress.state() == CopyProgress.State.DONE) {
            transaction.put(Ledger.RUNS, run, work.run.asFinished());
          }
          Counts all = progress.counts();
          return new CopyReport(
              run,
              progress.state(),
              all.read(),
              all.written(),
              all.filtered(),
              all.rejected(),
              countsByTable(work, transaction.list(ledger.doneSteps()).values()),
              failures(work),
              Settings.parse(work.run.settings()).copyDeadLetterDirectory());
        });
  }

  public Brief brief(String run) {
    Ledger.Run stored = store.read(new Ledger(run)::load);
    return new Brief(stored.plan(), stored.settings());
  }

  /** The progress of a job's unfinished run, for those who only watch. */
  public Optional<CopyProgress> watch(Migration migration) {
    return store.read(
        view ->
            Planning.unfinishedRun(view, Planning.jobOf(migration))
                .map(run -> new OpenWork(new Ledger(run), view).progress(Instant.now())));
  }

  private static Map<String, Counts> countsByTable(
      OpenWork work, Collection<Ledger.StepState> done) {
    Map<String, Counts> tables = new TreeMap<>();
    Consumer<Map<String, Counts>> add =
        counts -> counts.forEach((table, more) -> tables.merge(table, more, Counts::plus));
    Stream.concat(done.stream(), work.steps.values().stream())
        .filter(state -> state.step().counts())
        .forEach(state -> add.accept(state.counts()));
    work.ranges.values().stream()
        .filter(range -> requireNonNull(work.steps.get(range.step())).step().counts())
        .forEach(range -> add.accept(range.tally().counts()));
    return tables.size() <= MAX_TABLES_LISTED
        ? tables
        : tables.entrySet().stream()
            .sorted(Comparator.comparing(table -> -table.getValue().rejected()))
            .limit(MAX_TABLES_LISTED)
            .collect(ImmutableMap.toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
  }

  private static List<String> failures(OpenWork work) {
    Stream<String> failed =
        work.ranges.values().stream()
            .filter(range -> range.claim().state() == Claim.State.FAILED)
            .collect(
                groupingBy(
                    range -> List.of(range.table(), range.shard(), range.claim().trouble()),
                    LinkedHashMap::new,
                    Collectors.toList()))
            .values()
            .stream()
            .map(CopyControl::describe);
    Stream<String> waiting =
        work.steps.values().stream()
            .filter(state -> !state.started())
            .map(
                state ->
                    state.step().name()
                        + " waits for "
                        + state.step().after().stream()
                            .filter(work.steps::containsKey)
                            .collect(joining(" and "))
                        + ".");
    return Stream.concat(failed, waiting).limit(MAX_LISTED).toList();
  }

  private static String describe(List<Range> alike) {
    Range range = alike.get(0);
    Key after = range.extent().keys().after();
    String where =
        after == null
            ? "from its start"
            : "after key " + Ascii.truncate(after.toString(), 100, "...");
    return "%s%s, %s%s: %s"
        .formatted(
            range.table(),
            range.shard().isEmpty() ? "" : " on shard " + range.shard(),
            where,
            alike.size() > 1 ? " and in " + (alike.size() - 1) + " more ranges" : "",
            range.claim().trouble());
  }
}
