package dev.tideway.core.value;

import java.math.BigDecimal;
import java.time.Instant;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The Spanner column types that Tideway tells apart. */
public enum SpannerType {
  INT64,
  FLOAT32,
  FLOAT64,
  NUMERIC,
  /** The PostgreSQL dialect's numeric, which is much wider. */
  PG_NUMERIC,
  BOOL,
  STRING,
  BYTES,
  DATE,
  TIMESTAMP,
  JSON,
  /** The PostgreSQL dialect's jsonb, which keeps any number exactly. */
  PG_JSONB,
  UUID,
  ARRAY,
  /** No source column maps to it. */
  OTHER;

  /** The characters of a STRING(MAX), and the bytes of a BYTES(MAX). */
  public int longest() {
    return this == STRING ? 2_621_440 : 10 << 20;
  }

  /** A form of a wire value in which values that Spanner holds as one are equal. */
  public @Nullable Object normalize(@Nullable Object wire) {
    if (wire instanceof Double number && this == FLOAT32) {
      return number.floatValue();
    }
    if (!(wire instanceof String text)) {
      return wire;
    }
    return switch (this) {
      case NUMERIC, PG_NUMERIC ->
          text.equals("NaN") ? text : new BigDecimal(text).stripTrailingZeros();
      case TIMESTAMP -> Instant.parse(text);
      case JSON, PG_JSONB -> JsonText.meaning(text);
      case INT64, FLOAT32, FLOAT64, BOOL, STRING, BYTES, DATE, UUID, ARRAY, OTHER -> text;
    };
  }
}
