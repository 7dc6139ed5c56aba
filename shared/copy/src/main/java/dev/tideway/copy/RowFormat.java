package dev.tideway.copy;

import com.google.common.base.CharMatcher;
import com.google.protobuf.ByteString;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Wire;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The columns that some rows write to a Spanner table, and how such rows compare with those that it
 * holds.
 */
final class RowFormat {
  private final SpannerTable table;
  private final List<SpannerColumn> columns;
  private final List<String> columnNames;
  private final int[] deferred;
  private final int[] maxLengths;
  private final boolean guarded;
  private final int ownerAt;
  private final int mutationsPerRow;
  private final List<String> missingKeyParts;

  /**
   * {@code ownerAt} is where the shard's id proves that a stored row is an earlier copy of the same
   * one; negative if nowhere.
   */
  RowFormat(
      SpannerTable table,
      List<SpannerColumn> columns,
      List<String> deferredColumns,
      boolean guarded,
      int ownerAt) {
    this.table = table;
    this.columns = columns;
    this.columnNames = columns.stream().map(SpannerColumn::name).toList();
    this.deferred =
        deferredColumns.stream()
            .mapToInt(columnNames::indexOf)
            .filter(index -> index >= 0)
            .toArray();
    this.guarded = guarded;
    this.maxLengths = columns.stream().mapToInt(SpannerColumn::maxLength).toArray();
    this.ownerAt = ownerAt;
    long computed =
        table.columns().stream()
            .filter(column -> column.generated() || column.hasDefault())
            .count();
    this.mutationsPerRow =
        columns.size()
            + table.indexCells()
            + (computed == 0 ? 0 : (int) computed + table.key().size());
    this.missingKeyParts =
        table.key().stream()
            .filter(
                part -> !columnNames.contains(part) && (guarded || !table.column(part).generated()))
            .toList();
  }

  String name() {
    return table.name();
  }

  List<SpannerColumn> columns() {
    return columns;
  }

  List<String> columnNames() {
    return columnNames;
  }

  /**
   * Whether a row that Spanner holds under the same key may be another row, which must not be
   * overwritten.
   */
  boolean isGuarded() {
    return guarded;
  }

  boolean isEarlierCopy(List<?> stored, List<?> wanted) {
    return ownerAt >= 0 && Objects.equals(stored.get(ownerAt), wanted.get(ownerAt));
  }

  /** The parts of Spanner's key that are not written, and that Spanner does not compute. */
  List<String> missingKeyParts() {
    return missingKeyParts;
  }

  /** What one row counts towards Spanner's limit on mutations. */
  int mutationsPerRow() {
    return mutationsPerRow;
  }

  /** Refuses a value that is too long here, which saves halving a commit to find it. */
  ByteString encode(@Nullable Object[] wire, boolean scaffold) throws ValueException {
    for (int i = 0; i < wire.length; i++) {
      if (wire[i] instanceof String text && text.length() > maxLengths[i]) {
        long length =
            columns.get(i).type() == SpannerType.BYTES
                ? CharMatcher.is('=').trimTrailingFrom(text).length() * 3L / 4
                : text.codePointCount(0, text.length());
        if (length > maxLengths[i]) {
          throw new ValueException(
              "%s: %s.%s is %s, and the value's length is %d"
                  .formatted(
                      RowWriter.REFUSED,
                      table.name(),
                      columnNames.get(i),
                      columns.get(i).typeName(),
                      length));
        }
      }
    }
    if (scaffold) {
      Arrays.stream(deferred).forEach(column -> wire[column] = null);
    }
    return Mutations.encode(wire);
  }

  /** Whether a stored row equals a wanted one. */
  boolean same(List<?> stored, List<?> wanted) {
    return Wire.normalize(columns, stored).equals(Wire.normalize(columns, wanted));
  }

  /** Whether a stored row is the wanted one, but still without its references. */
  boolean isScaffoldOf(List<?> stored, List<?> wanted) {
    List<@Nullable Object> scaffold = new ArrayList<>(wanted);
    Arrays.stream(deferred).forEach(column -> scaffold.set(column, null));
    return !scaffold.equals(wanted) && same(stored, scaffold);
  }

  List<@Nullable Object> keyOf(List<?> wire) {
    return table.key().stream()
        .<@Nullable Object>map(column -> wire.get(columnNames.indexOf(column)))
        .toList();
  }

  List<@Nullable Object> normalKeyOf(List<?> wire) {
    return Wire.normalize(table.key().stream().map(table::column).toList(), keyOf(wire));
  }
}
