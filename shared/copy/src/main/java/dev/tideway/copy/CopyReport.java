package dev.tideway.copy;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.google.common.collect.ImmutableMap;
import dev.tideway.core.Json;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * How a run ended.
 *
 * @param tables the counts by source table
 * @param failures what is unfinished, and why
 * @param sourcePositions by shard
 * @param reportFile holds all of this, with no list cut short
 */
public record CopyReport(
    String run,
    CopyProgress.State state,
    long read,
    long written,
    long filtered,
    long rejected,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Long> kinds,
    int tableCount,
    Map<String, Counts> tables,
    List<String> failures,
    List<LeftOut> leftOut,
    Map<String, LogPosition> sourcePositions,
    String deadLetterDirectory,
    String reportFile) {
  /** A workflow's variables hold 512 KB. */
  static final int MAX_LISTED = 50;

  private static final int MAX_TABLES_LISTED = 500;
  private static final int MAX_POSITIONS_LENGTH = 20_000;

  /** For a run whose report cannot be stored. */
  CopyReport failing(String why) {
    return new CopyReport(
        run,
        CopyProgress.State.STALLED,
        read,
        written,
        filtered,
        rejected,
        kinds,
        tableCount,
        tables,
        Stream.concat(Stream.of(why), failures.stream()).toList(),
        leftOut,
        sourcePositions,
        deadLetterDirectory,
        "");
  }

  CopyReport inBrief() {
    Map<String, Counts> someTables =
        tables.entrySet().stream()
            .sorted(Comparator.comparingLong(table -> -table.getValue().rejected()))
            .limit(MAX_TABLES_LISTED)
            .collect(ImmutableMap.toImmutableMap(Map.Entry::getKey, Map.Entry::getValue));
    return new CopyReport(
        run,
        state,
        read,
        written,
        filtered,
        rejected,
        kinds,
        tableCount,
        someTables,
        failures.stream().limit(MAX_LISTED).toList(),
        leftOut.stream().limit(MAX_LISTED).toList(),
        Json.write(sourcePositions).length() > MAX_POSITIONS_LENGTH ? Map.of() : sourcePositions,
        deadLetterDirectory,
        reportFile);
  }
}
