package dev.tideway.core.schema;

import dev.tideway.core.value.Codec;
import dev.tideway.core.value.ValueException;
import org.jspecify.annotations.Nullable;

/** A source column, its Spanner column, and the codec between them. */
public record ColumnMapping(
    SourceColumn source, SourceType sourceType, SpannerColumn spanner, Codec codec) {
  /** A wire value as the source column would hold it. */
  public @Nullable Object toSource(@Nullable Object wire) throws ValueException {
    Object value = codec.fromWire(wire);
    if (value == null && !source.nullable()) {
      // Left to the database, an auto-increment or timestamp column would make up a value.
      throw new ValueException("the value is NULL, which the column does not allow");
    }
    return value == null ? null : sourceType.fit(value);
  }
}
