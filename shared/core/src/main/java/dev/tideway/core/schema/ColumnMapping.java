package dev.tideway.core.schema;

import dev.tideway.core.value.Codec;
import dev.tideway.core.value.ValueException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A source column, its Spanner column, and the codec between them.
 *
 * @param mismatch why no value but NULL passes, if so
 * @param keepsValuesApart whether different values of the source are different in Spanner too
 */
public record ColumnMapping(
    SourceColumn source,
    SpannerColumn spanner,
    Codec codec,
    Optional<String> mismatch,
    boolean keepsValuesApart) {
  /** A wire value as the source column would hold it. */
  public @Nullable Object toSource(@Nullable Object wire) throws ValueException {
    Object value = codec.fromWire(wire);
    if (value == null && !source.nullable()) {
      // Left to the database, an auto-increment or timestamp column would make up a value.
      throw new ValueException("the value is NULL, which the column does not allow");
    }
    return value == null ? null : source.type().fit(value);
  }
}
