package dev.tideway.verify;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Maps;
import dev.tideway.copy.CopyFiles;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.Counts;
import dev.tideway.core.Json;
import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * How the two sides differ.
 *
 * @param missing rows that only the source has
 * @param extra rows that only Spanner has
 * @param tables the number of differences in each table that has any
 * @param failures what could not be compared, and why
 */
public record VerifyReport(
    String run,
    CopyProgress.State state,
    long equal,
    long missing,
    long extra,
    long different,
    Map<String, Long> tables,
    List<String> failures) {
  public static VerifyReport of(CopyReport ledger) {
    Function<Difference.Kind, Long> count = kind -> ledger.kinds().getOrDefault(kind.name(), 0L);
    return new VerifyReport(
        ledger.run(),
        ledger.state(),
        ledger.written(),
        count.apply(Difference.Kind.MISSING),
        count.apply(Difference.Kind.EXTRA),
        count.apply(Difference.Kind.DIFFERENT),
        new TreeMap<>(
            Maps.transformValues(
                Maps.filterValues(ledger.tables(), counts -> counts.rejected() > 0),
                Counts::rejected)),
        ledger.failures());
  }

  public long differences() {
    return missing + extra + different;
  }

  /** What the run found, one file at a time. */
  public Stream<List<Difference>> read(Migration migration) {
    return new CopyFiles(migration.settings(), migration.files())
        .differences(run).stream()
            .map(path ->
                new String(migration.files().require(path, Integer.MAX_VALUE - 8), UTF_8)
                    .lines()
                    .map(line -> Json.read(line, Difference.class))
                    .toList());
  }

  public static String directory(Migration migration) {
    return new CopyFiles(migration.settings(), migration.files()).differencesDirectory();
  }
}
