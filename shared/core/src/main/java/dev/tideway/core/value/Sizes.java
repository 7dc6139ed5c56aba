package dev.tideway.core.value;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** Rough sizes in memory and on the wire, for bounding batches. */
public final class Sizes {
  private static final long OVERHEAD = 16;

  private Sizes() {}

  /** Of source values or wire values. */
  public static long of(Iterable<?> values) {
    long bytes = 0;
    for (Object value : values) {
      bytes += ofOne(value);
    }
    return bytes;
  }

  public static long of(@Nullable Object[] values) {
    long bytes = 0;
    for (Object value : values) {
      bytes += ofOne(value);
    }
    return bytes;
  }

  private static long ofOne(@Nullable Object value) {
    if (value instanceof String text) {
      return OVERHEAD + text.length();
    }
    if (value instanceof byte[] binary) {
      return OVERHEAD + binary.length;
    }
    return OVERHEAD + (value instanceof List<?> items ? of(items) : 0);
  }
}
