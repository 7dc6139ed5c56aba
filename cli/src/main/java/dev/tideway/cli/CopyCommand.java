package dev.tideway.cli;

import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.core.Json;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Cutover;
import java.time.Duration;
import tools.jackson.databind.node.ObjectNode;

/** {@code tideway copy}. */
public final class CopyCommand {
  private CopyCommand() {}

  public static Outcome run(Invocation invocation) {
    Settings settings = invocation.settings();
    if (settings.onlyVerifies()) {
      return VerifyCommand.run(invocation);
    }
    Outcome copied = copy(invocation.with(settings.without(ToolSettings.VERIFY)));
    if (settings.get(ToolSettings.VERIFY).equals("none") || copied.status() == ExitStatus.FAILED) {
      return copied;
    }
    Outcome verified = VerifyCommand.run(invocation);
    ObjectNode both = Json.read(Json.write(copied.summary()), ObjectNode.class);
    return new Outcome(
        verified.status() == ExitStatus.CLEAN ? copied.status() : verified.status(),
        both.putPOJO("verification", verified.summary()));
  }

  private static Outcome copy(Invocation invocation) {
    Stopwatch elapsed = Stopwatch.createStarted();
    try (Migration migration = invocation.open(ConnectionLimits.forCopy(invocation.settings()))) {
      return conclude(
          RangeRun.follow(invocation, migration, Cutover::planCopy),
          invocation.console(),
          elapsed.elapsed());
    }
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
