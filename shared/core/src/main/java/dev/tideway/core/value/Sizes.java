package dev.tideway.core.value;

import java.util.List;

/** Rough sizes in memory and on the wire, for bounding batches. */
public final class Sizes {
  private static final int OVERHEAD = 16;

  private Sizes() {}

  /** Of source values or wire values. */
  public static long of(Iterable<?> values) {
    long bytes = 0;
    for (Object value : values) {
      bytes += OVERHEAD;
      if (value instanceof String text) {
        bytes += text.length();
      } else if (value instanceof byte[] binary) {
        bytes += binary.length;
      } else if (value instanceof List<?> items) {
        bytes += of(items);
      }
    }
    return bytes;
  }
}
