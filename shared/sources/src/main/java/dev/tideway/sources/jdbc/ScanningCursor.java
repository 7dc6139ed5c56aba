package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.Sizes;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Gives the rows of a keyless table in the order of their hashes, which the database does not know.
 * Each scan of the whole table keeps as many of the next rows as fit in memory.
 */
final class ScanningCursor implements RowCursor {
  private static final long MAX_BYTES = 32 << 20;
  private static final int BYTES_PER_ENTRY = 200;

  private final Supplier<RowCursor> wholeTable;
  private final Predicate<String> wanted;
  private final @Nullable Key after;
  private final NavigableMap<String, Identical> held = new TreeMap<>();

  /** The lowest hash that no scan has kept yet; null when there is none. */
  private @Nullable String rest;

  private static final class Identical {
    final @Nullable Object[] row;
    long count;
    long given;

    Identical(@Nullable Object[] row) {
      this.row = row;
    }

    long bytes() {
      return BYTES_PER_ENTRY + Sizes.of(row);
    }
  }

  ScanningCursor(Supplier<RowCursor> wholeTable, KeyRange range, Predicate<String> wanted) {
    Key through = range.through();
    this.wholeTable = wholeTable;
    this.wanted =
        wanted.and(hash -> through == null || hash.compareTo(through.parts().getFirst()) <= 0);
    this.after = range.after();
    this.rest = after == null ? "" : after.parts().getFirst();
  }

  @Override
  public @Nullable Object @Nullable [] next() {
    while (!held.isEmpty() || rest != null) {
      if (held.isEmpty()) {
        scan(requireNonNull(rest));
        continue;
      }
      Identical first = held.firstEntry().getValue();
      if (first.given < first.count) {
        @Nullable Object[] row = Arrays.copyOf(first.row, first.row.length + 1);
        row[first.row.length] = new Key(List.of(held.firstKey(), Long.toString(++first.given)));
        return row;
      }
      held.pollFirstEntry();
    }
    return null;
  }

  private void scan(String from) {
    rest = null;
    long bytes = 0;
    try (RowCursor cursor = wholeTable.get()) {
      for (@Nullable Object[] row = cursor.next(); row != null; row = cursor.next()) {
        String hash = cursor.keyOf(row).parts().getFirst();
        if (hash.compareTo(from) < 0
            || (rest != null && hash.compareTo(rest) >= 0)
            || !wanted.test(hash)) {
          continue;
        }
        Identical same = held.get(hash);
        if (same == null) {
          same = new Identical(row);
          same.given =
              after != null && hash.equals(after.parts().getFirst())
                  ? Long.parseLong(after.parts().get(1))
                  : 0;
          held.put(hash, same);
          bytes += same.bytes();
        }
        same.count++;
        while (bytes > MAX_BYTES && held.size() > 1) {
          Map.Entry<String, Identical> last = held.pollLastEntry();
          bytes -= last.getValue().bytes();
          rest = last.getKey();
        }
      }
    }
  }

  @Override
  public Key keyOf(@Nullable Object[] row) {
    return (Key) requireNonNull(row[row.length - 1]);
  }

  @Override
  public void close() {
    held.clear();
    rest = null;
  }
}
