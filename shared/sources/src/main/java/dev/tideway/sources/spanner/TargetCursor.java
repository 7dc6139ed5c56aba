package dev.tideway.sources.spanner;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.Value;
import com.google.spanner.v1.KeySet;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.RowCursor;
import dev.tideway.spanner.KeyRanges;
import dev.tideway.spanner.RowStream;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.Wire;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Streams rows of the target. Each has its key's wire values behind the requested columns. */
final class TargetCursor implements RowCursor {
  private final List<SourceColumn> columns;
  private final List<String> key;
  private final List<String> read;
  private final RowStream rows;

  TargetCursor(
      SpannerDatabase database, SourceTable table, List<SourceColumn> columns, KeySet keys) {
    List<String> names =
        Stream.concat(WireRows.names(columns).stream(), table.key().stream()).distinct().toList();
    this.columns = columns;
    this.key = table.key();
    this.read = names;
    this.rows = database.read(reads -> reads.stream(table.name(), names, keys, 0));
  }

  @Override
  public @Nullable Object @Nullable [] next() {
    List<Value> next = rows.next();
    if (next == null) {
      return null;
    }
    List<@Nullable Object> wire = Wire.fromProto(next);
    List<@Nullable Object> values = WireRows.fromWire(columns, pick(wire, WireRows.names(columns)));
    values.add(pick(wire, key));
    return values.toArray();
  }

  private List<?> pick(List<?> wire, List<String> names) {
    return names.stream().map(name -> wire.get(read.indexOf(name))).toList();
  }

  @Override
  public Key keyOf(@Nullable Object[] row) {
    return KeyRanges.toKey((List<?>) requireNonNull(row[columns.size()]));
  }

  @Override
  public void close() {
    rows.close();
  }
}
