package dev.tideway.sources.spanner;

import static java.util.Objects.requireNonNullElse;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.SpannerType;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.SchemaChanges;
import dev.tideway.spanner.SchemaReader;
import dev.tideway.spanner.SpannerDatabase;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Moves the target's sequences past the values that the origin's have given out. Both reverse the
 * bits of a counter, so left alone they would give the very same ones.
 */
final class Sequences {
  private static final Pattern NEXT_VALUE =
      Pattern.compile(
          "(?i)GET_NEXT_SEQUENCE_VALUE\\s*\\(\\s*SEQUENCE\\s+([\\w.`]+)|nextval\\('([\\w.\"]+)'");

  /**
   * No counter gets this far. A value that reverses to more, as a small id does, came from
   * elsewhere.
   */
  private static final long MAX_COUNTER = 1L << 48;

  private Sequences() {}

  /** Returns what it did. */
  static List<String> advance(SpannerDatabase database, List<SourceTable> tables) {
    Map<Counter, Long> used = new LinkedHashMap<>();
    for (SourceTable table : tables) {
      for (SourceColumn column : table.columns()) {
        counterOf(database.dialect(), table, TargetType.of(column).column())
            .ifPresent(counter -> used.merge(counter, highest(database, table, column), Math::max));
      }
    }
    List<String> moved = new ArrayList<>();
    used.forEach((counter, highest) -> {
      if (highest > number(database, counter.state())) {
        SchemaChanges.apply(database, counter.restart().formatted(highest + 1));
        moved.add("the counter of " + counter.name() + " to " + (highest + 1));
      }
    });
    return moved;
  }

  /**
   * Its {@code state} asks where it stands, and {@code restart} is DDL with a place for a number.
   */
  private record Counter(String name, Query state, String restart) {}

  private static Optional<Counter> counterOf(
      Dialect dialect, SourceTable table, SpannerColumn column) {
    boolean postgres = dialect == Dialect.POSTGRESQL;
    if (column.defaultValue().equals(SchemaReader.IDENTITY)) {
      String name = table.name() + "." + column.name();
      return Optional.of(
          new Counter(
              name,
              call(dialect, "get_table_column_identity_state('" + name + "')"),
              "ALTER TABLE "
                  + dialect.quote(table.name())
                  + " ALTER COLUMN "
                  + dialect.quote(column.name())
                  + (postgres ? "" : " ALTER IDENTITY")
                  + " RESTART COUNTER WITH %s"));
    }
    Matcher call = NEXT_VALUE.matcher(column.defaultValue());
    if (column.type() != SpannerType.INT64 || !call.find()) {
      return Optional.empty();
    }
    String name = requireNonNullElse(call.group(1), call.group(2)).replaceAll("[`\"]", "");
    return Optional.of(
        new Counter(
            name,
            call(
                dialect,
                "get_internal_sequence_state("
                    + (postgres ? "'" + call.group(2) + "'" : "SEQUENCE " + dialect.quote(name))
                    + ")"),
            "ALTER SEQUENCE "
                + dialect.quote(name)
                + (postgres
                    ? " RESTART COUNTER WITH %s"
                    : " SET OPTIONS (start_with_counter = %s)")));
  }

  private static long highest(SpannerDatabase database, SourceTable table, SourceColumn column) {
    Dialect dialect = database.dialect();
    Query query =
        new Query(
            "SELECT MAX(n) FROM (SELECT %sbit_reverse(%s, true) AS n FROM %s) AS counters WHERE n < %s"
                .formatted(
                    functionPrefix(dialect),
                    dialect.quote(column.name()),
                    dialect.quote(table.name()),
                    dialect.parameter(1)),
            new Query.Parameter(SpannerType.INT64, Long.toString(MAX_COUNTER)));
    return number(database, query);
  }

  private static Query call(Dialect dialect, String function) {
    return new Query("SELECT " + functionPrefix(dialect) + function);
  }

  private static String functionPrefix(Dialect dialect) {
    return dialect == Dialect.POSTGRESQL ? "spanner." : "";
  }

  /** An empty table, and a counter that was never used, give NULL. */
  private static long number(SpannerDatabase database, Query query) {
    return Long.parseLong(
        Objects.toString(database.read(reads -> reads.query(query)).getFirst().getFirst(), "0"));
  }
}
