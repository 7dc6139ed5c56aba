package dev.tideway.cli;

import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Checkup;
import java.util.Comparator;
import java.util.List;

/** {@code tideway check}. */
public final class CheckCommand {
  /** What the checks found. */
  public record Summary(long errors, long warnings, List<Checkup.Finding> findings) {}

  private CheckCommand() {}

  public static Outcome run(Invocation invocation) {
    try (Migration migration = invocation.open(ConnectionLimits.forCopy(invocation.settings()))) {
      List<Checkup.Finding> findings =
          Checkup.of(migration).stream()
              .sorted(Comparator.comparing(Checkup.Finding::error))
              .toList();
      long errors = findings.stream().filter(Checkup.Finding::error).count();
      Summary summary = new Summary(errors, findings.size() - errors, findings);
      findings.forEach(
          finding ->
              invocation
                  .console()
                  .say(
                      "%-7s [%s] %s"
                          .formatted(
                              finding.error() ? "Error" : "Warning",
                              finding.check(),
                              finding.message())));
      invocation
          .console()
          .say(
              "Checked Spanner and %s: %s, %s."
                  .formatted(
                      Console.count(migration.shards().ids().size(), "shard"),
                      Console.count(errors, "error"),
                      Console.count(summary.warnings, "warning")));
      return new Outcome(errors > 0 ? ExitStatus.REFUSED : ExitStatus.CLEAN, summary);
    }
  }
}
