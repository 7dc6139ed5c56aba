package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.collect.Lists;
import dev.tideway.core.Names;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.spanner.Migration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;

/** Writes a checked plan into the ledger: as a new run, or over the job's unfinished one. */
final class Planning {

  private static final int LEFT_OUT_PER_PAGE = 1000;

  private final Plan checked;
  private final Migration migration;
  private final MetadataStore store;

  Planning(Plan checked, MetadataStore store) {
    this.checked = checked;
    this.migration = checked.migration();
    this.store = store;
  }

  /** The same source, target and tables make the same job. */
  static String jobOf(Migration migration) {
    List<String> parts =
        new ArrayList<>(
            List.of(
                migration.spanner().path(),
                migration.settings().onlyVerifies() ? "verify" : "copy",
                new TreeSet<>(migration.settings().find(CopySettings.TABLES).orElse(List.of()))
                    .toString()));
    for (Source source : migration.shards().all()) {
      ShardConfig shard = source.config();
      parts.addAll(List.of(shard.id(), shard.server(), shard.database(), shard.namespace()));
    }
    return Names.fingerprint(parts);
  }

  static Optional<String> unfinishedRun(MetadataStore.View view, String job) {
    return view.get(Ledger.JOBS, job).filter(run -> !new Ledger(run).load(view).finished());
  }

  CopyControl.Planned record() {
    String job = jobOf(migration);
    boolean restart = migration.settings().get(Catalog.RESTART);
    EarlierWork earlier =
        store.read(view ->
            new EarlierWork(
                migration, view, unfinishedRun(view, job).filter(_ -> !restart).map(Ledger::new)));
    Set<String> lost = earlier.lost(checked.steps());
    Ledger.Start start = earlier.start(checked);
    String fresh = Names.random();
    Map<String, LogPosition> positions = new TreeMap<>();
    Threads.mapInParallel(
            migration.shards().all(),
            source -> Map.entry(source.config().id(), LogPosition.of(source)))
        .forEach(entry -> positions.put(entry.getKey(), entry.getValue()));
    List<String> supersededLetters = new ArrayList<>();
    String run =
        store.transact(transaction -> {
          supersededLetters.clear();
          Optional<String> unfinished = unfinishedRun(transaction, job);
          Ledger ledger = new Ledger(unfinished.filter(_ -> !restart).orElse(fresh));
          if (restart) {
            unfinished
                .filter(old -> !old.equals(fresh))
                .map(Ledger::new)
                .ifPresent(old -> abandon(transaction, old));
          }
          transaction.put(Ledger.JOBS, job, ledger.run());
          reconcile(transaction, ledger, newRun(start), checked.steps(), lost, supersededLetters);
          recordForReport(transaction, ledger, positions);
          return ledger.run();
        });
    new CopyFiles(migration.settings(), migration.files()).discardAll(supersededLetters);
    return new CopyControl.Planned(run, !run.equals(fresh), checked.warnings());
  }

  /** A resumed run keeps the positions from before its first read. */
  private void recordForReport(
      MetadataStore.Transaction transaction, Ledger ledger, Map<String, LogPosition> positions) {
    if (transaction.list(ledger.positions()).isEmpty()) {
      positions.forEach((shard, position) -> transaction.put(ledger.positions(), shard, position));
    }
    transaction
        .list(ledger.leftOut())
        .keySet()
        .forEach(page -> transaction.delete(ledger.leftOut(), page));
    List<List<LeftOut>> pages = Lists.partition(checked.leftOut(), LEFT_OUT_PER_PAGE);
    for (int page = 0; page < pages.size(); page++) {
      transaction.put(
          ledger.leftOut(),
          Strings.padStart(Integer.toString(page), 6, '0'),
          pages.get(page).toArray(LeftOut[]::new));
    }
  }

  /** Its workers lose their leases, and whoever advances it finds it stalled. */
  private static void abandon(MetadataStore.Transaction transaction, Ledger old) {
    transaction
        .list(old.ranges())
        .forEach((id, range) ->
            transaction.put(
                old.ranges(),
                id,
                range.with(range.claim().failed("The run was abandoned by --restart."))));
  }

  /** Keeps the state of each step that is still planned as it was, and starts the others over. */
  static void reconcile(
      MetadataStore.Transaction transaction,
      Ledger ledger,
      Ledger.Run fresh,
      List<Step> steps,
      Set<String> lost,
      List<String> supersededLetters) {
    Map<String, Ledger.StepState> done = transaction.list(ledger.doneSteps());
    Map<String, Ledger.StepState> known = new HashMap<>(done);
    known.putAll(transaction.list(ledger.openSteps()));
    Set<String> kept = new HashSet<>();
    for (Step step : steps) {
      Ledger.StepState state = known.get(step.name());
      boolean scaffoldsKept =
          step.pass() != Step.Pass.ROWS
              || step.deferred().isEmpty()
              || kept.containsAll(step.after());
      if (state != null
          && state.step().signature().equals(step.signature())
          && !lost.contains(step.name())
          && scaffoldsKept) {
        kept.add(step.name());
      }
    }
    known.forEach((name, state) -> {
      if (!kept.contains(name)) {
        transaction.delete(ledger.openSteps(), name);
        transaction.delete(ledger.doneSteps(), name);
        if (state.started()) {
          supersededLetters.add(ledger.filePrefix(state.round()));
        }
      }
    });
    transaction
        .list(ledger.ranges())
        .forEach((id, range) -> {
          if (kept.contains(range.step())) {
            transaction.put(ledger.ranges(), id, range.with(range.claim().resumed()));
          } else {
            transaction.delete(ledger.ranges(), id);
          }
        });
    Ledger.Run run = fresh;
    for (Step step : steps) {
      Ledger.StepState state =
          kept.contains(step.name())
              ? requireNonNull(known.get(step.name()))
              : Ledger.StepState.waiting(step);
      if (kept.contains(step.name()) && done.containsKey(step.name())) {
        run = run.plus(state);
      } else {
        transaction.put(
            ledger.openSteps(),
            step.name(),
            new Ledger.StepState(step, state.round(), state.counts(), state.again()));
      }
    }
    transaction.put(Ledger.RUNS, ledger.run(), run);
  }

  private Ledger.Run newRun(Ledger.Start start) {
    Map<String, String> servers = new TreeMap<>();
    migration
        .shards()
        .all()
        .forEach(source -> servers.put(source.config().id(), source.config().server()));
    return new Ledger.Run(
        Names.random(),
        Instant.now(),
        start,
        migration.settings().without(Catalog.RESTART).withoutSecrets().asMap(),
        servers,
        Counts.ZERO,
        0,
        false);
  }
}
