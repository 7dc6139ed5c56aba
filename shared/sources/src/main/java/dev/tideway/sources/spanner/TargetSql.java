package dev.tideway.sources.spanner;

import static java.util.stream.Collectors.joining;

import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.value.SpannerType;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Query;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** One statement on the target. Its parameters take their types from the columns that they meet. */
final class TargetSql {
  /** Below Spanner's limits on a statement's parameters and on its nested conditions. */
  private static final int MAX_VALUES = 900;

  private static final int MAX_KEYS = 50;

  private final Dialect dialect;
  private final List<Query.Parameter> parameters = new ArrayList<>();

  private TargetSql(Dialect dialect) {
    this.dialect = dialect;
  }

  static int rowsPerStatement(Edit edit) {
    return edit.isDelete()
        ? MAX_KEYS
        : Math.max(1, MAX_VALUES / Math.max(1, edit.columns().size()));
  }

  /** The DML that does what some edits do, which are alike and have distinct keys. */
  static Query dml(Dialect dialect, List<Edit> edits) {
    TargetSql sql = new TargetSql(dialect);
    SourceTable table = edits.getFirst().table();
    String text =
        edits.getFirst().isDelete()
            ? "DELETE FROM " + dialect.quote(table.name()) + " AS t0 WHERE " + sql.hasKeyOf(edits)
            : sql.upsert(table, edits);
    return new Query(text, sql.parameters);
  }

  private String upsert(SourceTable table, List<Edit> edits) {
    List<String> columns = edits.getFirst().columns();
    String rows =
        " INTO %s (%s) VALUES %s"
            .formatted(
                dialect.quote(table.name()),
                list(columns, "%s"),
                edits.stream()
                    .map(edit ->
                        edit.wire().stream().map(this::bind).collect(joining(", ", "(", ")")))
                    .collect(joining(", ")));
    return switch (dialect) {
      case GOOGLE_SQL -> "INSERT OR UPDATE" + rows;
      case POSTGRESQL ->
          "INSERT%s ON CONFLICT (%s) DO UPDATE SET %s"
              .formatted(rows, list(table.key(), "%s"), list(columns, "%1$s = excluded.%1$s"));
    };
  }

  /** Finds the keys of the rows at the end of a way from the deleted ones, each followed by a 1. */
  static Query referring(Dialect dialect, List<Edit> deletes, ShardTransaction.Referrer way) {
    TargetSql sql = new TargetSql(dialect);
    StringBuilder from =
        new StringBuilder(dialect.quote(deletes.getFirst().table().name()) + " AS t0");
    int depth = 0;
    for (var hop = Optional.of(way); hop.isPresent(); hop = hop.get().onward()) {
      ForeignKey key = hop.get().key();
      StringJoiner on = new StringJoiner(" AND ").setEmptyValue("TRUE");
      for (int i = 0; i < key.columns().size(); i++) {
        String parent = sql.column(depth, key.parentColumns().get(i));
        String child = sql.column(depth + 1, key.columns().get(i));
        // A row whose key has a NULL can have interleaved children too.
        on.add(
            key.isInterleaving() && hop.get().table().column(key.columns().get(i)).nullable()
                ? "(%1$s = %2$s OR (%1$s IS NULL AND %2$s IS NULL))".formatted(parent, child)
                : parent + " = " + child);
      }
      from.append(" JOIN %s AS t%d ON %s".formatted(dialect.quote(key.table()), ++depth, on));
    }
    int last = depth;
    String keys =
        way.last().table().key().stream()
            .map(part -> sql.column(last, part) + ", ")
            .collect(joining());
    return new Query(
        "SELECT " + keys + "1 FROM " + from + " WHERE " + sql.hasKeyOf(deletes), sql.parameters);
  }

  private String hasKeyOf(List<Edit> deletes) {
    StringJoiner any = new StringJoiner(" OR ");
    for (Edit delete : deletes) {
      StringJoiner all = new StringJoiner(" AND ", "(", ")").setEmptyValue("TRUE");
      for (int i = 0; i < delete.columns().size(); i++) {
        Object value = delete.wire().get(i);
        all.add(
            column(0, delete.columns().get(i))
                + (value == null ? " IS NULL" : " = " + bind(value)));
      }
      any.add(all.toString());
    }
    return any.toString();
  }

  private String column(int table, String name) {
    return "t" + table + "." + dialect.quote(name);
  }

  private String list(List<String> columns, String form) {
    return columns.stream().map(dialect::quote).map(form::formatted).collect(joining(", "));
  }

  private String bind(@Nullable Object wire) {
    parameters.add(new Query.Parameter(SpannerType.OTHER, wire));
    return dialect.parameter(parameters.size());
  }
}
