package dev.tideway.replicate;

import com.google.api.gax.rpc.StatusCode;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerException;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Looks up what a column held just before a commit, for a record that does not say. */
interface OldRows {
  /**
   * The column's value in each of the rows, in order; an empty row where there was none.
   *
   * @throws ValueException when Spanner no longer keeps that version
   */
  List<Row> before(Instant commit, SpannerTable table, String column, List<Row> keys)
      throws ValueException;

  static OldRows in(SpannerDatabase spanner) {
    return (commit, table, column, keys) -> {
      List<SpannerColumn> keyColumns = table.key().stream().map(table::column).toList();
      List<List<@Nullable Object>> wanted =
          keys.stream()
              .map(row -> table.key().stream().<@Nullable Object>map(row::get).toList())
              .toList();
      List<String> columns = Stream.concat(table.key().stream(), Stream.of(column)).toList();
      Map<List<?>, Row> found = new HashMap<>();
      try {
        for (List<@Nullable Object> row :
            spanner.readAt(
                commit.minusNanos(1_000),
                reads -> reads.read(table.name(), columns, Wire.keys(wanted)))) {
          found.put(Wire.normalize(keyColumns, row), new Row(columns, row));
        }
      } catch (SpannerException e) {
        if (e.code() != StatusCode.Code.FAILED_PRECONDITION) {
          throw e;
        }
        throw new ValueException(
            "The row's shard before the change is unknown, as Spanner no longer keeps that version. Use the capture type NEW_ROW_AND_OLD_VALUES");
      }
      return wanted.stream()
          .map(key -> found.getOrDefault(Wire.normalize(keyColumns, key), Row.EMPTY))
          .toList();
    };
  }
}
