package dev.tideway.core.value;

import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Source values as a key in a map: equal exactly when the values are, with no collation. Timestamps
 * are equal when their instants are.
 */
public record RowKey(List<@Nullable Object> parts) {
  /** The first {@code length} values. */
  public static RowKey of(@Nullable Object[] values, int length) {
    List<@Nullable Object> parts = new ArrayList<>(length);
    for (int i = 0; i < length; i++) {
      Object value = values[i];
      if (value instanceof byte[] bytes) {
        parts.add(ByteBuffer.wrap(bytes));
      } else if (value instanceof OffsetDateTime time) {
        parts.add(time.toInstant());
      } else {
        parts.add(value instanceof BigDecimal decimal ? decimal.stripTrailingZeros() : value);
      }
    }
    return new RowKey(parts);
  }
}
