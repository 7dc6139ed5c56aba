package dev.tideway.copy;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import dev.tideway.core.Json;
import dev.tideway.core.Scheduler;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.LastCopy;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * The three steps that sequence a copy, for the workflow and the in-process runner alike. Each may
 * be repeated.
 */
public final class CopyControl {
  private static final int MAX_WARNING_LENGTH = 2000;

  private final MetadataStore store;
  private final FileStore files;
  private final Scheduler scheduler;

  /** A run that is ready to be advanced. */
  public record Planned(String run, boolean resumed, List<String> warnings) {
    public Planned {
      warnings =
          warnings.stream()
              .limit(CopyReport.MAX_LISTED)
              .map(text -> Ascii.truncate(text, MAX_WARNING_LENGTH, "..."))
              .toList();
    }
  }

  /** What a worker needs to serve a run. It changes whenever the run is planned again. */
  public record Brief(String plan, Map<String, String> settings) {}

  public CopyControl(MetadataStore store, FileStore files) {
    this(store, files, Scheduler.system());
  }

  CopyControl(MetadataStore store, FileStore files, Scheduler scheduler) {
    this.scheduler = scheduler;
    this.store = store;
    this.files = files;
  }

  /** Starts a run, or resumes the job's unfinished one. */
  public Planned plan(Plan checked) {
    return new Planning(checked, store).record();
  }

  /** Enqueues the ranges that are ready, and again those that have gone silent. */
  public CopyProgress advance(String run, TaskQueue queue) {
    Advance.Result result =
        store.transact(
            transaction -> Advance.run(new Ledger(run), transaction, scheduler, queue.capacity()));
    scheduler.forEachInParallel(result.tasks(), queue::enqueue);
    new CopyFiles(result.settings(), files).discardAll(result.supersededLetters());
    return result.progress();
  }

  /** Reports on the run, and closes it if it is done, so that the next plan starts a new one. */
  public CopyReport finish(String run) {
    Ledger ledger = new Ledger(run);
    CopyReport report = store.read(view -> Reporting.of(ledger, view, files, scheduler.instant()));
    try {
      if (!report.reportFile().isEmpty()) {
        files.write(report.reportFile(), Json.writeForPeople(report).getBytes(UTF_8));
      }
    } catch (TidewayException e) {
      // It must not hide why the run is unfinished, nor let it pass for finished.
      return report.failing(TidewayException.describe(e)).inBrief();
    }
    if (report.state() == CopyProgress.State.DONE) {
      store.update(transaction -> {
        Ledger.Run stored = ledger.load(transaction);
        Settings settings = Settings.parse(stored.settings());
        if (!stored.finished() && !settings.onlyVerifies()) {
          LastCopy.endsNow(transaction, settings);
        }
        transaction.put(Ledger.RUNS, run, stored.asFinished());
      });
    }
    return report.inBrief();
  }

  public Brief brief(String run) {
    Ledger.Run stored = store.read(new Ledger(run)::load);
    return new Brief(stored.plan(), stored.settings());
  }

  /** The progress of a job's unfinished run, for those who only watch. */
  public Optional<CopyProgress> watch(Migration migration) {
    return store.read(view ->
        Planning.unfinishedRun(view, Planning.jobOf(migration))
            .map(run -> new OpenWork(new Ledger(run), view).progress(scheduler.instant())));
  }

  /** Each table of the job's latest run, finished or not. */
  public List<TableProgress> tables(Migration migration) {
    return store.read(view ->
        view.get(Ledger.JOBS, Planning.jobOf(migration))
            .map(Ledger::new)
            .map(ledger ->
                TableProgress.of(
                    new OpenWork(ledger, view), view.list(ledger.doneSteps()).values()))
            .orElse(List.of()));
  }
}
