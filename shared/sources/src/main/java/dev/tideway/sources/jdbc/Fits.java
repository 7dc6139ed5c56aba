package dev.tideway.sources.jdbc;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Numbers;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.temporal.ChronoField;

/** Checks against changes that SQL databases make to a value without an error. */
public final class Fits {
  private static final Instant FIRST_INSTANT = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant END_OF_TIME = Instant.parse("9999-12-31T23:59:59Z").plusSeconds(1);

  private Fits() {}

  /** They round decimal places. */
  public static JdbcType decimal(JdbcType type, int precision, int scale) {
    return type.holding(precision, scale)
        .fitting(
            value ->
                Numbers.requireDigits((BigDecimal) value, precision - scale, scale)
                    .setScale(Math.max(scale, 0), RoundingMode.UNNECESSARY));
  }

  /** They round fractions of a second. */
  public static JdbcType timestamp(JdbcType type, int digits) {
    return type.holding(Capacity.UNLIMITED, digits)
        .fitting(
            value -> {
              Instant instant = (Instant) value;
              if (instant.isBefore(FIRST_INSTANT) || !instant.isBefore(END_OF_TIME)) {
                throw ValueException.of(value, "is outside the years 1 to 9999");
              }
              TimeText.requireDigits(value, instant.get(ChronoField.NANO_OF_SECOND), digits);
              return value;
            });
  }

  /** They cut trailing spaces that exceed the length. Returns the number of characters. */
  @CanIgnoreReturnValue
  public static int requireLength(String text, long maxCharacters) throws ValueException {
    int length = text.codePointCount(0, text.length());
    if (length > maxCharacters) {
      throw new ValueException(
          "the text has " + length + " characters, but the column keeps " + maxCharacters);
    }
    return length;
  }
}
