package dev.tideway.cli;

import com.fasterxml.jackson.annotation.JsonUnwrapped;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyProgress;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.replicate.RestoreDoubts;
import dev.tideway.replicate.TriggerDoubts;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Cutover;
import dev.tideway.verify.Difference;
import dev.tideway.verify.Repair;
import dev.tideway.verify.VerifyPlan;
import dev.tideway.verify.VerifyReport;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** {@code tideway verify}. */
public final class VerifyCommand {
  private static final int SHOWN = 20;
  private static final int LISTED = 100;

  /**
   * What the last comparison found.
   *
   * @param repaired how many fewer differences there are than before the repair
   * @param sample the first differences; {@code directory} has them all
   */
  public record Summary(
      @JsonUnwrapped VerifyReport report,
      long repaired,
      List<Difference> sample,
      String directory) {}

  private VerifyCommand() {}

  public static Outcome run(Invocation given) {
    Optional<String> side = given.settings().find(ToolSettings.REPAIR);
    Invocation invocation =
        given
            .with(given.settings().with(ToolSettings.VERIFY, "only").without(ToolSettings.REPAIR))
            .namingItsStream();
    Console console = invocation.console();
    try (Migration migration = invocation.open(ConnectionLimits.forCopy(invocation.settings()))) {
      boolean mendsSpanner = side.equals(Optional.of("spanner"));
      if (mendsSpanner) {
        new Cutover(migration).requireThatSpannerMayBeMended();
      }
      Summary found = compare(invocation, migration, 0);
      if (side.isPresent()
          && found.report.state() == CopyProgress.State.DONE
          && found.report.differences() > 0) {
        console.say(
            "Mending " + (mendsSpanner ? "Spanner" : "the source") + ", and comparing again.");
        Repair repair = new Repair(migration);
        (mendsSpanner ? repair.mendSpanner(found.report) : repair.mendSource(found.report))
            .forEach(cause -> console.say("Cannot mend " + cause));
        found = compare(invocation, migration, found.report.differences());
      }
      if (found.report.state() != CopyProgress.State.DONE) {
        return new Outcome(ExitStatus.FAILED, found);
      }
      return new Outcome(
          found.report.differences() > 0 ? ExitStatus.FLAWED : ExitStatus.CLEAN, found);
    }
  }

  /** A run that starts now, takes every table and finds nothing clears the shards for a cutback. */
  private static VerifyReport follow(Invocation invocation, Migration migration) {
    boolean whole =
        invocation.settings().find(CopySettings.TABLES).isEmpty()
            && new CopyControl(migration.metadata(), migration.files()).watch(migration).isEmpty();
    List<Runnable> dispelling = whole ? dispelling(migration, invocation.console()) : List.of();
    VerifyReport report = VerifyReport.of(RangeRun.follow(invocation, migration, VerifyPlan::of));
    if (report.state() == CopyProgress.State.DONE && report.differences() == 0) {
      dispelling.forEach(Runnable::run);
    }
    return report;
  }

  /** A comparison in the cloud needs no route to the shards, but this does. */
  private static List<Runnable> dispelling(Migration migration, Console console) {
    try {
      return List.of(
          new RestoreDoubts(migration.metadata(), migration.settings())
              .dispelling(migration.shards()),
          new TriggerDoubts(migration).dispelling());
    } catch (TidewayException e) {
      console.say("This comparison will not count for cutback. " + TidewayException.describe(e));
      return List.of();
    }
  }

  private static Summary compare(Invocation invocation, Migration migration, long before) {
    Console console = invocation.console();
    VerifyReport report = follow(invocation, migration);
    List<Difference> sample = report.read(migration).flatMap(List::stream).limit(LISTED).toList();
    String directory = VerifyReport.directory(migration);
    sample.stream().limit(SHOWN).map(Difference::describe).forEach(console::say);
    report.failures().forEach(failure -> console.say("Unfinished: " + failure));
    console.say(
        String.format(
            Locale.ROOT,
            "%s equal, %,d different, %,d missing from Spanner, %,d only in Spanner.",
            Console.count(report.equal(), "row"),
            report.different(),
            report.missing(),
            report.extra()));
    if (report.differences() > 0) {
      console.say(
          "Every difference is in "
              + directory
              + ", in the files named for run "
              + report.run()
              + ".");
    }
    if (report.state() != CopyProgress.State.DONE) {
      console.say("Once the cause is fixed, run the same command again to resume.");
    }
    return new Summary(report, Math.max(0, before - report.differences()), sample, directory);
  }
}
