package dev.tideway.core.value;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.HexFormat;

/** What a source column holds, whatever the database calls it. Each kind has one Java type. */
public enum ValueKind {
  /** Long. */
  INTEGER,
  /** BigDecimal. */
  DECIMAL,
  /** Float. */
  FLOAT32,
  /** Double. */
  FLOAT64,
  /** Boolean. */
  BOOLEAN,
  /** String. */
  TEXT,
  /** String. */
  JSON,
  /** byte[]. */
  BYTES,
  /** byte[], as an unsigned big-endian number of at most 64 bits. */
  BITS,
  /** LocalDate. */
  DATE,
  /**
   * Instant, or OffsetDateTime where the source keeps an offset. A wall-clock time without a zone
   * counts as UTC.
   */
  TIMESTAMP;

  private static final String MIDNIGHT = "T00:00:00Z";

  /** The exact text of a source value. */
  public static String format(Object value) {
    return switch (value) {
      case BigDecimal decimal -> decimal.toPlainString();
      case Instant instant -> TimeText.rfc3339(instant);
      case OffsetDateTime time -> TimeText.rfc3339(time);
      case LocalDate date -> TimeText.iso(date);
      case byte[] bytes -> HexFormat.of().formatHex(bytes);
      case OddValue odd -> odd.text();
      default -> value.toString();
    };
  }

  /** The inverse of {@link #format}. */
  public Object parse(String text) throws ValueException {
    try {
      return switch (this) {
        case INTEGER -> integer(text);
        case DECIMAL -> Numbers.decimal(text);
        case FLOAT32 -> Numbers.exactFloat(Numbers.exactDouble(text));
        case FLOAT64 -> Numbers.exactDouble(text);
        case BOOLEAN -> bool(text);
        case TEXT, JSON -> text;
        case BYTES, BITS -> HexFormat.of().parseHex(text);
        // The copy template writes a date into a STRING as its midnight.
        case DATE ->
            LocalDate.parse(
                text.endsWith(MIDNIGHT)
                    ? text.substring(0, text.length() - MIDNIGHT.length())
                    : text);
        case TIMESTAMP -> OffsetDateTime.parse(text).toInstant();
      };
    } catch (IllegalArgumentException | DateTimeException e) {
      throw ValueException.of("'" + text + "'", "cannot be read as " + Ascii.toLowerCase(name()));
    }
  }

  private static Long integer(String text) {
    long value = Long.parseLong(text);
    // 007 and 7 are different strings, and could be different keys.
    checkArgument(Long.toString(value).equals(text));
    return value;
  }

  private static Boolean bool(String text) {
    checkArgument(text.equals("true") || text.equals("false"));
    return text.equals("true");
  }
}
