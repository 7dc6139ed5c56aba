package dev.tideway.spanner;

import dev.tideway.core.schema.SpannerTable;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** Spanner's tables, and their rows as they were at some time. */
public interface Versions {
  Instant now();

  /** As they are defined now. */
  List<SpannerTable> tables();

  /**
   * The rows with these keys, in their order, with {@link Row#EMPTY} where there was none. Empty
   * when Spanner no longer keeps that version.
   */
  Optional<List<Row>> byKey(Instant time, SpannerTable table, List<Row> keys);

  /**
   * The rows that have the values of one of the patterns, so far as SQL can compare them. Empty
   * when Spanner no longer keeps that version.
   */
  Optional<List<Row>> like(Instant time, SpannerTable table, List<Row> patterns);
}
