package dev.tideway.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import dev.tideway.cli.runner.CloudRunner;
import dev.tideway.cli.runner.Runner;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** {@code tideway copy}. */
public final class CopyCommand {
  private static final Duration LOOK_INTERVAL = Duration.ofMillis(500);

  private CopyCommand() {}

  public static Outcome run(Invocation invocation) {
    if (invocation.runsInCloud()) {
      return runInCloud(invocation);
    }
    Console console = invocation.console();
    Stopwatch elapsed = Stopwatch.createStarted();
    try (Migration migration = invocation.open(ConnectionLimits.forCopy(invocation.settings()))) {
      CopyPreflight checked = new CopyPreflight(migration);
      checked.warnings().forEach(warning -> console.say("Warning: " + warning));
      CopyControl control = new CopyControl(migration.metadata(), migration.files());
      if (!invocation.settings().get(Catalog.RESTART) && control.watch(migration).isPresent()) {
        console.say("Resuming an unfinished copy.");
      }
      CopyReport report;
      try (Runner runner = invocation.runner(migration);
          CopyDisplay display = new CopyDisplay(console)) {
        report =
            follow(
                invocation,
                Threads.start("copy", () -> runner.copy(checked)),
                () -> control.watch(migration).ifPresent(display::show));
      }
      return conclude(report, console, elapsed.elapsed());
    }
  }

  private static Outcome runInCloud(Invocation invocation) {
    Console console = invocation.console();
    Stopwatch elapsed = Stopwatch.createStarted();
    CopyReport report;
    try (var runner =
            new CloudRunner(invocation.settings(), invocation.environment(), console::say);
        Migration migration = invocation.open(ConnectionLimits.forCopy(invocation.settings()));
        CopyDisplay display = new CopyDisplay(console)) {
      CopyControl control = new CopyControl(migration.metadata(), migration.files());
      // A look that is not allowed must fail before anything has started.
      control.watch(migration).ifPresent(display::show);
      report =
          follow(
              invocation,
              Threads.start("copy", runner::copy),
              () -> control.watch(migration).ifPresent(display::show));
    }
    return conclude(report, console, elapsed.elapsed());
  }

  private static CopyReport follow(
      Invocation invocation, CompletableFuture<CopyReport> copy, Runnable look) {
    while (!Threads.awaitDone(copy, LOOK_INTERVAL) && !invocation.isStopping()) {
      try {
        look.run();
      } catch (OutageException e) {
        invocation.console().progress("Progress is unknown: " + e.getMessage());
      }
    }
    if (invocation.isStopping()) {
      throw new TidewayException("Stopped. Run the same command again to resume.");
    }
    return Threads.join(copy);
  }

  private static Outcome conclude(CopyReport report, Console console, Duration elapsed) {
    boolean done = report.state() == CopyProgress.State.DONE;
    report.failures().forEach(failure -> console.say("Unfinished: " + failure));
    console.say(
        "%s %s of %s in %s."
            .formatted(
                done ? "Copied" : "So far copied",
                Console.count(report.written(), "row"),
                Console.count(report.tableCount(), "table"),
                Console.span(elapsed)));
    if (report.filtered() > 0) {
      console.say("The transformer filtered out " + Console.count(report.filtered(), "row") + ".");
    }
    if (report.rejected() > 0) {
      String tables =
          report.tables().entrySet().stream()
              .filter(table -> table.getValue().rejected() > 0)
              .limit(10)
              .map(table -> table.getKey() + " " + table.getValue().rejected())
              .collect(joining(", "));
      console.say(
          "Rejected %s (%s). Each is stored, with its cause, in %s. Once that is fixed, run tideway replay."
              .formatted(
                  Console.count(report.rejected(), "row"),
                  tables,
                  FileStore.join(report.deadLetterDirectory(), "severe")));
    }
    if (!report.reportFile().isEmpty()) {
      console.say("The report is in " + report.reportFile() + ".");
    }
    if (!done) {
      console.say("Once the cause is fixed, run the same command again to resume.");
    }
    return new Outcome(
        !done ? ExitStatus.FAILED : report.rejected() > 0 ? ExitStatus.FLAWED : ExitStatus.CLEAN,
        report);
  }
}
