package dev.tideway.core.schema;

import dev.tideway.core.value.Garbled;
import dev.tideway.core.value.ValueException;
import org.jspecify.annotations.Nullable;

/**
 * A column of the source.
 *
 * @param mandatory whether an insert must give it a value
 * @param insertOnly whether an update may not
 */
public record SourceColumn(
    String name,
    String typeName,
    SourceType type,
    boolean nullable,
    boolean generated,
    boolean mandatory,
    boolean insertOnly) {
  /** As {@link SourceType#fit}, for NULL too. */
  public @Nullable Object fit(@Nullable Object value) throws ValueException {
    if (value == null && !nullable) {
      // Left to the database, an auto-increment or timestamp column would make up a value.
      throw new ValueException("the value is NULL, which the column does not allow");
    }
    return value == null ? null : type.fit(value);
  }

  /** As {@link #fit}, for a value that was read from the column and is to be written again. */
  public @Nullable Object fitStored(@Nullable Object value) throws ValueException {
    if (value instanceof Garbled) {
      throw ValueException.of(value, "is not valid text");
    }
    return fit(value);
  }
}
