package dev.tideway.cli;

import dev.tideway.cli.runner.CloudRunner;
import dev.tideway.cli.runner.Runner;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.Plan;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * Takes a copy or a comparison through the range ledger, on the chosen runner, and shows its
 * progress.
 */
final class RangeRun {
  private static final Duration LOOK_INTERVAL = Duration.ofMillis(500);

  private RangeRun() {}

  static CopyReport follow(
      Invocation invocation, Migration migration, Function<Migration, Plan> planner) {
    Console console = invocation.console();
    boolean comparing = invocation.settings().onlyVerifies();
    CopyControl control = new CopyControl(migration.metadata(), migration.files());
    try (CopyDisplay display = new CopyDisplay(console, comparing ? "Comparing" : "Copying")) {
      Runnable look = () -> control.watch(migration).ifPresent(display::show);
      if (invocation.runsInCloud()) {
        try (var runner =
            new CloudRunner(invocation.settings(), invocation.environment(), console::say)) {
          // A look that is not allowed must fail before anything has started.
          look.run();
          return await(invocation, Threads.start("copy", runner::copy), look);
        }
      }
      Plan checked = planner.apply(migration);
      checked.warnings().forEach(warning -> console.say("Warning: " + warning));
      if (!invocation.settings().get(Catalog.RESTART) && control.watch(migration).isPresent()) {
        console.say("Resuming an unfinished " + (comparing ? "comparison." : "copy."));
      }
      try (Runner runner = invocation.runner(migration)) {
        return await(invocation, Threads.start("copy", () -> runner.copy(checked)), look);
      }
    }
  }

  private static CopyReport await(
      Invocation invocation, CompletableFuture<CopyReport> run, Runnable look) {
    while (!Threads.awaitDone(run, LOOK_INTERVAL) && !invocation.isStopping()) {
      try {
        look.run();
      } catch (OutageException e) {
        invocation.console().progress("Progress is unknown: " + e.getMessage());
      }
    }
    if (invocation.isStopping()) {
      throw new TidewayException("Stopped. Run the same command again to resume.");
    }
    return Threads.join(run);
  }
}
