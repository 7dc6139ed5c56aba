package dev.tideway.core.source;

import org.jspecify.annotations.Nullable;

/** Rows of one table, in key order. */
public interface RowCursor extends AutoCloseable {
  /**
   * The next row, or null at the end. It starts with the source values of the requested columns;
   * the source may keep more behind them, for {@link #keyOf}.
   */
  @Nullable Object @Nullable [] next();

  Key keyOf(@Nullable Object[] row);

  /** Returns at once, even with rows left unread. */
  @Override
  void close();
}
