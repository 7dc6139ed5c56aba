package dev.tideway.sources.jdbc;

import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.RowCursor;
import org.jspecify.annotations.Nullable;

/**
 * Refuses a table that has two rows with one key. It reads a row ahead, as work that had taken the
 * first would resume after their key, and never meet the second.
 */
final class DistinctKeyCursor implements RowCursor {
  private final SourceTable table;
  private final RowCursor ordered;
  private @Nullable Object @Nullable [] ahead;

  DistinctKeyCursor(SourceTable table, RowCursor ordered) {
    this.table = table;
    this.ordered = ordered;
  }

  @Override
  public @Nullable Object @Nullable [] next() {
    @Nullable Object[] row = ahead == null ? ordered.next() : ahead;
    ahead = row == null ? null : ordered.next();
    if (row != null && ahead != null && keyOf(row).equals(keyOf(ahead))) {
      throw new TidewayException(
          "Table %s has several rows with the key %s = %s, which its database does not enforce. Remove the repeats, or drop the key there, so that the table is copied as one without a key."
              .formatted(table.name(), table.key(), keyOf(row).parts()));
    }
    return row;
  }

  @Override
  public Key keyOf(@Nullable Object[] row) {
    return ordered.keyOf(row);
  }

  @Override
  public void close() {
    ordered.close();
  }
}
