package dev.tideway.replicate;

import com.google.common.collect.ImmutableList;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerException;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.StreamDefinition;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Checks that a change stream carries every change, whole. */
final class StreamChecks {
  private static final ImmutableList<String> FILTERS =
      ImmutableList.of("exclude_insert", "exclude_update", "exclude_delete", "exclude_ttl_deletes");

  static final String CAPTURE_OLD_VALUES =
      "value_capture_type = '" + Router.ROWS_WITH_OLD_VALUES + "'";

  private StreamChecks() {}

  static String alter(StreamDefinition stream, Dialect dialect, String option) {
    return "ALTER CHANGE STREAM %s SET %s(%s)"
        .formatted(stream.name(), dialect == Dialect.POSTGRESQL ? "" : "OPTIONS ", option);
  }

  private static String create(String name, Dialect dialect) {
    return "CREATE CHANGE STREAM %s FOR ALL %s (%s)"
        .formatted(name, dialect == Dialect.POSTGRESQL ? "WITH" : "OPTIONS", CAPTURE_OLD_VALUES);
  }

  static StreamDefinition require(SpannerDatabase spanner, String name) {
    return StreamDefinition.read(spanner, name)
        .orElseThrow(() ->
            new PreflightException(
                "Spanner has no change stream %s. Check changeStreamName, or run: %s"
                    .formatted(name, create(name, spanner.dialect()))));
  }

  static void check(StreamDefinition stream, Dialect dialect, Findings findings) {
    UnaryOperator<String> alter = option -> "Run: " + alter(stream, dialect, option);
    if (!Router.WHOLE_ROW_CAPTURE.contains(stream.captureType())) {
      findings.problem(
          "Change stream %s captures %s, which leaves out unchanged columns. %s"
              .formatted(stream.name(), stream.captureType(), alter.apply(CAPTURE_OLD_VALUES)));
    }
    FILTERS.stream()
        .filter(stream::isOn)
        .forEach(filter ->
            findings.problem(
                "Change stream %s has %s, so changes would be lost. %s"
                    .formatted(stream.name(), filter, alter.apply(filter + " = false"))));
    if (stream.options().getOrDefault("partition_mode", "").startsWith("MUTABLE")) {
      findings.problem(
          "Change stream %s uses mutable key ranges, which Tideway does not read. Make another, and name it in changeStreamName: %s"
              .formatted(stream.name(), create(stream.name() + "_2", dialect)));
    }
  }

  static void requireHistory(ChangeStream stream, String name, Instant from) {
    Optional<String> refusal = refusalOf(stream, from);
    if (refusal.isPresent()) {
      throw new PreflightException(
          "Change stream %s does not reach back to %s (%s). If the shards equal Spanner at a time that it covers, start there with --restart --startTimestamp=TIME. To keep more from now on, raise its retention_period with ALTER CHANGE STREAM."
              .formatted(name, from, refusal.get()));
    }
  }

  /** The first time from {@code wanted} on that the stream covers, to the millisecond. */
  static Instant earliestKept(ChangeStream stream, Instant wanted, Instant now) {
    if (refusalOf(stream, wanted).isEmpty()) {
      return wanted;
    }
    Instant gone = wanted;
    Instant kept = now;
    while (Duration.between(gone, kept).toMillis() > 0) {
      Instant middle = gone.plus(Duration.between(gone, kept).dividedBy(2));
      if (refusalOf(stream, middle).isEmpty()) {
        kept = middle;
      } else {
        gone = middle;
      }
    }
    return kept;
  }

  /** Asks the stream itself, which knows both its retention and when it was created. */
  static Optional<String> refusalOf(ChangeStream stream, Instant from) {
    try (ChangeStream.PartitionQuery query = stream.query(null, from, from)) {
      query.next();
      return Optional.empty();
    } catch (SpannerException e) {
      if (!e.mayBlameRows()) {
        throw e;
      }
      return Optional.of(e.detail());
    }
  }
}
