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
    return source.fit(codec.fromWire(wire));
  }
}
