package dev.tideway.cli;

import dev.tideway.core.settings.MappingSettings;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Checkup;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** {@code tideway check}. */
public final class CheckCommand {
  /** What the checks found. */
  public record Summary(long errors, long warnings, List<Checkup.Finding> findings) {}

  private CheckCommand() {}

  public static Outcome run(Invocation invocation) {
    List<Checkup.Finding> findings = new ArrayList<>(check(invocation));
    if (findings.stream().anyMatch(finding -> finding.check().equals(Checkup.PLUG_INS))) {
      findings.addAll(check(invocation.with(withoutPlugIns(invocation.settings()))));
    }
    List<Checkup.Finding> errorsLast =
        findings.stream().sorted(Comparator.comparing(Checkup.Finding::error)).toList();
    long errors = errorsLast.stream().filter(Checkup.Finding::error).count();
    Summary summary = new Summary(errors, errorsLast.size() - errors, errorsLast);
    errorsLast.forEach(finding ->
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
            "Found %s and %s."
                .formatted(
                    Console.count(errors, "error"), Console.count(summary.warnings, "warning")));
    return new Outcome(errors > 0 ? ExitStatus.REFUSED : ExitStatus.CLEAN, summary);
  }

  private static Settings withoutPlugIns(Settings settings) {
    return settings
        .without(MappingSettings.TRANSFORMER_JARS)
        .without(MappingSettings.TRANSFORMER_CLASS)
        .without(MappingSettings.TRANSFORMER_PARAMETERS)
        .without(ReplicateSettings.FETCHER_JARS)
        .without(ReplicateSettings.FETCHER_CLASS);
  }

  private static List<Checkup.Finding> check(Invocation invocation) {
    try (Migration migration = invocation.open(ConnectionLimits.forCopy(invocation.settings()))) {
      return Checkup.of(migration);
    }
  }
}
