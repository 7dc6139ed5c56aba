package dev.tideway.sources.jdbc;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Numbers;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.nio.charset.Charset;
import java.time.Instant;
import java.time.temporal.ChronoField;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks against changes that SQL databases make to a value without an error. */
public final class Fits {
  private static final Instant FIRST_INSTANT = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant END_OF_TIME = Instant.parse("9999-12-31T23:59:59Z").plusSeconds(1);

  private Fits() {}

  /** They round decimal places. */
  public static JdbcType decimal(JdbcType type, int precision, int scale) {
    return type.holding(precision, scale)
        .fitting(value ->
            Numbers.requireDigits((BigDecimal) value, precision - scale, scale)
                .setScale(Math.max(scale, 0), RoundingMode.UNNECESSARY));
  }

  /** They round fractions of a second. */
  public static JdbcType timestamp(JdbcType type, int digits) {
    return type.holding(Capacity.UNLIMITED, digits)
        .fitting(value -> {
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
    requireRoom(length, maxCharacters, "characters");
    return length;
  }

  /** They fill a value of a fixed length up with zeros. */
  public static byte[] exactLength(byte[] bytes, long length) throws ValueException {
    if (bytes.length != length) {
      throw new ValueException(
          "the value has "
              + bytes.length
              + " bytes, but the column "
              + (bytes.length > length ? "keeps " : "always holds ")
              + length);
    }
    return bytes;
  }

  /**
   * They store a question mark or a look-alike for a character that a character set lacks. Returns
   * the number of bytes.
   */
  @CanIgnoreReturnValue
  public static int requireCharacters(String text, Charset characterSet) throws ValueException {
    byte[] bytes = text.getBytes(characterSet);
    if (!new String(bytes, characterSet).equals(text)) {
      throw ValueException.of(
          "'" + text + "'",
          "has a character that the column's character set, " + characterSet + ", lacks");
    }
    return bytes.length;
  }

  /**
   * Text of so many units, in a column that keeps {@code length} of them. One of fixed length gives
   * it back with spaces.
   */
  public static String text(String text, long used, long length, String units, boolean fixed)
      throws ValueException {
    requireRoom(used, length, units);
    return fixed ? text + " ".repeat((int) (length - used)) : text;
  }

  /** For a range that is narrower than the type's digits suggest. */
  public static <T extends Comparable<? super T>> T within(T value, T least, T greatest)
      throws ValueException {
    if (value.compareTo(least) < 0 || value.compareTo(greatest) > 0) {
      throw ValueException.of(value, "is outside the column's range, " + least + " to " + greatest);
    }
    return value;
  }

  /** They round fractions of a second, which are the second group of the {@code form}. */
  public static void requireTime(String text, Pattern form, int digits) throws ValueException {
    Matcher parts = form.matcher(text);
    if (!parts.matches()) {
      throw ValueException.of("'" + text + "'", "is not a time such as 13:05:00");
    }
    TimeText.requireDigits(text, TimeText.nanos(parts.group(2)), digits);
  }

  private static void requireRoom(long used, long length, String units) throws ValueException {
    if (used > length) {
      throw new ValueException(
          "the text has " + used + " " + units + ", but the column keeps " + length);
    }
  }
}
