package dev.tideway.copy;

import com.google.protobuf.ByteString;
import dev.tideway.core.rows.SpannerRow;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.Sizes;
import dev.tideway.core.value.ValueException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A row on its way to Spanner. Its source values are kept in case it goes into a file. */
final class CopyRow {
  /** Spanner's limit for a whole commit. */
  private static final int MAX_BYTES = 100 << 20;

  private final TableCopy copy;
  private final RowCursor cursor;
  private final @Nullable Object[] values;
  private RowFormat format;
  private ByteString wire = ByteString.EMPTY;
  private boolean filtered;
  private @Nullable String rejection;

  /** A row that does not convert is rejected from the start. */
  CopyRow(TableCopy copy, RowCursor cursor, @Nullable Object[] values, boolean scaffold) {
    this.copy = copy;
    this.cursor = cursor;
    this.values = values;
    this.format = copy.usualFormat();
    try {
      adopt(convert(), scaffold);
    } catch (ValueException e) {
      rejection = e.getMessage();
    }
  }

  Optional<SpannerRow> convert() throws ValueException {
    return copy.converter().convert(values, cursor::keyOf);
  }

  /** Takes what the transformer made of it. */
  void adopt(Optional<SpannerRow> converted, boolean scaffold) throws ValueException {
    filtered = converted.isEmpty();
    rejection = null;
    if (filtered) {
      return;
    }
    SpannerRow row = converted.orElseThrow();
    format = copy.formatOf(row);
    if (!format.missingKeyParts().isEmpty()) {
      throw new ValueException(
          "The transformer gave no value for Spanner's key column "
              + format.missingKeyParts().getFirst());
    }
    if (!row.shape().rekeyed() && copy.mergesIdenticalRows() && !key().parts().get(1).equals("1")) {
      throw new ValueException(
          "The table has an identical row, and Spanner's key cannot hold both. Give it a key column synth_id STRING(50)");
    }
    wire = format.encode(row.wire(), scaffold);
    if (wire.size() > MAX_BYTES) {
      throw new ValueException(
          "The row has " + wire.size() + " bytes, more than one commit to Spanner can hold");
    }
  }

  TableCopy copy() {
    return copy;
  }

  RowFormat format() {
    return format;
  }

  @Nullable Object[] values() {
    return values;
  }

  Key key() {
    return cursor.keyOf(values);
  }

  /** Empty when the row did not convert. */
  ByteString wire() {
    return wire;
  }

  /** Roughly, in memory or in a commit. */
  long bytes() {
    return Math.max(wire.size(), Sizes.of(values));
  }

  /** Whether it is to be written, or has been. */
  boolean isBoundForSpanner() {
    return !filtered && rejection == null;
  }

  boolean isFiltered() {
    return filtered;
  }

  boolean isRejected() {
    return rejection != null;
  }

  @Nullable String rejection() {
    return rejection;
  }

  void reject(String cause) {
    rejection = cause;
  }

  void forgive() {
    rejection = null;
  }
}
