package dev.tideway.verify;

import dev.tideway.core.Findings;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.stream.StreamDefinition;
import java.time.Duration;

/** Whether Spanner keeps changes and versions long enough for a shard that falls behind. */
final class RetentionChecks {
  private static final Duration ADVISED_CHANGES = Duration.ofDays(7);
  private static final Duration ADVISED_VERSIONS = Duration.ofDays(1);
  private static final String DEFAULT_VERSIONS = "1h";

  private RetentionChecks() {}

  static void run(Migration migration, Findings findings) {
    SpannerDatabase spanner = migration.spanner();
    migration
        .settings()
        .find(ReplicateSettings.CHANGE_STREAM)
        .flatMap(name -> StreamDefinition.read(spanner, name))
        .ifPresent(stream -> {
          checkChanges(stream, spanner.dialect(), findings);
          checkVersions(spanner, migration.settings().get(Catalog.DATABASE), findings);
        });
  }

  private static void checkChanges(StreamDefinition stream, Dialect dialect, Findings findings) {
    String period = stream.options().getOrDefault("retention_period", "");
    if (!period.isEmpty() && duration(period).compareTo(ADVISED_CHANGES) < 0) {
      findings.warn(
          "Change stream %s keeps changes for %s, and a shard that falls further behind cannot catch up. Run: ALTER CHANGE STREAM %s SET %s(retention_period = '7d')"
              .formatted(
                  stream.name(),
                  period,
                  stream.name(),
                  dialect == Dialect.POSTGRESQL ? "" : "OPTIONS "));
    }
  }

  private static void checkVersions(SpannerDatabase spanner, String name, Findings findings) {
    Query option =
        new Query(
            "SELECT option_value FROM information_schema.database_options WHERE option_name = 'version_retention_period'");
    String period =
        spanner.read(reads -> reads.query(option)).stream()
            .map(row -> String.valueOf(row.getFirst()))
            .findFirst()
            .orElse(DEFAULT_VERSIONS);
    if (duration(period).compareTo(ADVISED_VERSIONS) < 0) {
      findings.warn(
          "Spanner keeps earlier versions for %s. For a shard that lags more, replay and verify must use the present instead of its checkpoint. Run: ALTER DATABASE %s SET %s"
              .formatted(
                  period,
                  spanner.dialect().quote(name),
                  spanner.dialect() == Dialect.POSTGRESQL
                      ? "spanner.version_retention_period = '1d'"
                      : "OPTIONS (version_retention_period = '1d')"));
    }
  }

  /** As in 7d, 36h, 90m and 3600s. */
  private static Duration duration(String period) {
    return Duration.parse(period.endsWith("d") ? "P" + period : "PT" + period);
  }
}
