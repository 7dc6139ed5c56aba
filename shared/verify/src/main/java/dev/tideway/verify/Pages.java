package dev.tideway.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Cuts rows into pages, each of which is one look at the other side. */
final class Pages {
  static final int MAX_ROWS = 4000;
  private static final long MAX_BYTES = 2 << 20;

  private Pages() {}

  /** Empty once {@code rows} gives null. */
  static <T> List<T> next(Supplier<@Nullable T> rows, ToLongFunction<T> size) {
    List<T> page = new ArrayList<>();
    for (long bytes = 0; page.size() < MAX_ROWS && bytes < MAX_BYTES; ) {
      T row = rows.get();
      if (row == null) {
        break;
      }
      page.add(row);
      bytes += size.applyAsLong(row);
    }
    return page;
  }
}
