package dev.tideway.verify;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.google.common.base.Ascii;
import dev.tideway.copy.Counts;
import dev.tideway.core.Json;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Row;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One row in which the two sides differ. Values are as Spanner holds them, or would.
 *
 * @param table Spanner's
 * @param columns those that differ, in a row that both sides have
 * @param source the source's row; empty when it has none
 * @param spanner the same for Spanner
 * @param cause why the source's row cannot be in Spanner, if it cannot
 */
public record Difference(
    Kind kind,
    String table,
    String shard,
    Map<String, @Nullable Object> key,
    List<Column> columns,
    Map<String, @Nullable Object> source,
    Map<String, @Nullable Object> spanner,
    String cause) {
  private static final int MAX_SHOWN = 60;

  /** From Spanner's point of view. */
  public enum Kind {
    MISSING,
    EXTRA,
    DIFFERENT
  }

  /** One column's two values. */
  public record Column(
      String name, @JsonInclude @Nullable Object source, @JsonInclude @Nullable Object spanner) {}

  static Difference missing(SpannerTable table, String shard, Row source) {
    return new Difference(
        Kind.MISSING,
        table.name(),
        shard,
        source.only(table.key()).toMap(),
        List.of(),
        source.toMap(),
        Map.of(),
        "");
  }

  static Difference unfit(SpannerTable table, String shard, Key sourceKey, ValueException cause) {
    return new Difference(
        Kind.MISSING,
        table.name(),
        shard,
        Map.of("source key", sourceKey.toString()),
        List.of(),
        Map.of(),
        Map.of(),
        String.valueOf(cause.getMessage()));
  }

  static Difference extra(SpannerTable table, String shard, Row spanner) {
    return new Difference(
        Kind.EXTRA,
        table.name(),
        shard,
        spanner.only(table.key()).toMap(),
        List.of(),
        Map.of(),
        spanner.toMap(),
        "");
  }

  static Difference different(
      SpannerTable table, String shard, Row source, Row spanner, List<String> columns) {
    return new Difference(
        Kind.DIFFERENT,
        table.name(),
        shard,
        spanner.only(table.key()).toMap(),
        columns.stream()
            .map(name -> new Column(name, source.get(name), spanner.get(name)))
            .toList(),
        source.toMap(),
        spanner.toMap(),
        "");
  }

  /** Equal rows count as written, and those that were only passed over as filtered. */
  static Counts count(long equal, long passed, List<Difference> found) {
    return new Counts(
        equal + passed + found.size(),
        equal,
        passed,
        found.size(),
        found.stream().collect(groupingBy(each -> each.kind().name(), Collectors.counting())));
  }

  /** In one line, with long values cut short. */
  public String describe() {
    String row =
        table
            + key.entrySet().stream()
                .map(part -> part.getKey() + " = " + shown(part.getValue()))
                .collect(joining(", ", " (", ")"))
            + (shard.isEmpty() ? "" : " of shard " + shard);
    return switch (kind) {
      case MISSING -> row + " is missing from Spanner" + (cause.isEmpty() ? "" : ": " + cause);
      case EXTRA -> row + " is only in Spanner";
      case DIFFERENT ->
          row
              + " differs: "
              + columns.stream()
                  .limit(5)
                  .map(column ->
                      "%s is %s in the source and %s in Spanner"
                          .formatted(
                              column.name(), shown(column.source()), shown(column.spanner())))
                  .collect(joining("; "));
    };
  }

  private static String shown(@Nullable Object value) {
    if (value == null) {
      return "NULL";
    }
    // Spanner gives its exact numbers as text.
    return Ascii.truncate(
        value instanceof String text && text.matches("-?\\d+(\\.\\d+)?") ? text : Json.write(value),
        MAX_SHOWN,
        "...");
  }
}
