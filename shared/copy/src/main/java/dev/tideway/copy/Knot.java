package dev.tideway.copy;

import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Mutations;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All of a shard's rows of some tables whose NOT NULL references form a cycle. They go in one
 * commit.
 */
record Knot(List<CopyRow> rows) {
  private static final long MAX_BYTES = 32 << 20;
  private static final int MAX_PASSES = 20;

  /** Fails, with the way out, when one commit cannot hold the rows. */
  static Knot read(Source source, List<TableCopy> tables, Dialect dialect) {
    List<CopyRow> rows = new ArrayList<>();
    long mutations = 0;
    long bytes = 0;
    for (TableCopy table : tables) {
      try (RowCursor cursor = table.read(source, KeyRange.ALL)) {
        for (@Nullable Object[] values = cursor.next(); values != null; values = cursor.next()) {
          CopyRow row = new CopyRow(table, cursor, values, false);
          rows.add(row);
          mutations += row.format().mutationsPerRow();
          bytes += row.bytes();
          if (mutations > Mutations.MAX_PER_COMMIT || bytes > MAX_BYTES) {
            throw tooLarge(Lists.transform(tables, each -> each.table().spanner()), dialect);
          }
        }
      }
    }
    return new Knot(rows);
  }

  /**
   * Once a commit has been halved, a row can fail for want of one that came later, so go round
   * again.
   */
  void write(RowWriter writer) {
    List<CopyRow> pending = rows.stream().filter(CopyRow::isBoundForSpanner).toList();
    for (int pass = 0; pass < MAX_PASSES; pass++) {
      pending.forEach(CopyRow::forgive);
      writer.write(pending);
      List<CopyRow> refused = pending.stream().filter(CopyRow::isRejected).toList();
      if (refused.size() == pending.size()) {
        return;
      }
      pending = refused;
    }
  }

  private static TidewayException tooLarge(List<SpannerTable> tables, Dialect dialect) {
    List<String> names = tables.stream().map(SpannerTable::name).toList();
    List<ForeignKey> keys =
        tables.stream()
            .flatMap(table -> table.foreignKeys().stream())
            .filter(key -> names.contains(key.parent()) && !key.isInterleaving())
            .toList();
    Function<List<String>, String> list =
        columns -> columns.stream().map(dialect::quote).collect(joining(", ", "(", ")"));
    String drop =
        keys.stream()
            .map(key ->
                "ALTER TABLE %s DROP CONSTRAINT %s;"
                    .formatted(dialect.quote(key.table()), dialect.quote(key.name())))
            .collect(joining(" "));
    String restore =
        keys.stream()
            .map(key ->
                "ALTER TABLE %s ADD CONSTRAINT %s FOREIGN KEY %s REFERENCES %s %s%s;"
                    .formatted(
                        dialect.quote(key.table()),
                        dialect.quote(key.name()),
                        list.apply(key.columns()),
                        dialect.quote(key.parent()),
                        list.apply(key.parentColumns()),
                        key.cascades() ? " ON DELETE CASCADE" : ""))
            .collect(joining(" "));
    return new TidewayException(
        "The NOT NULL references of %s form a cycle, and its rows do not fit one commit. Before the copy run: %s After it run: %s"
            .formatted(String.join(", ", names), drop, restore));
  }
}
