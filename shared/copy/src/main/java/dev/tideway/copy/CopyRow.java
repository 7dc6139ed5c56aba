package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.value.Sizes;
import dev.tideway.core.value.ValueException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A row on its way to Spanner. Its source values are kept in case it becomes a dead letter. */
final class CopyRow {
  private final RowFormat format;
  private final @Nullable Object[] values;
  private ByteString wire = ByteString.EMPTY;
  private @Nullable String rejection;

  /** A row that does not convert is rejected from the start. */
  CopyRow(RowFormat format, @Nullable Object[] values, boolean scaffold) {
    this.format = format;
    this.values = values;
    try {
      wire = format.encode(values, scaffold);
    } catch (ValueException e) {
      rejection = e.getMessage();
    }
  }

  RowFormat format() {
    return format;
  }

  @Nullable Object[] values() {
    return values;
  }

  /** Empty when the row did not convert. */
  ByteString wire() {
    return wire;
  }

  long bytes() {
    return wire.isEmpty() ? Sizes.of(Arrays.asList(values)) : wire.size();
  }

  boolean isRejected() {
    return rejection != null;
  }

  void reject(String cause) {
    rejection = cause;
  }

  void forgive() {
    rejection = null;
  }

  DeadLetter letter() {
    return format.letter(values, requireNonNull(rejection));
  }
}
