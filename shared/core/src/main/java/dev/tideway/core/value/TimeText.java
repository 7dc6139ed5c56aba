package dev.tideway.core.value;

import com.google.common.base.Strings;
import com.google.common.math.IntMath;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import org.jspecify.annotations.Nullable;

/**
 * Dates and times as text. Written by hand, as java.time's formatters cost more than a whole row.
 */
public final class TimeText {
  private static final int SECONDS_PER_DAY = 86_400;
  private static final int DATE_LENGTH = "2031-04-09".length();
  private static final int SECONDS_LENGTH = "2031-04-09T22:15:00".length();
  private static final int NANO_DIGITS = 9;

  private TimeText() {}

  /** UTC with Z, seconds always shown, and no trailing zeros: 2031-04-09T22:15:00.25Z. */
  public static String rfc3339(Instant instant) {
    return format(instant, 'T', "Z");
  }

  /** As SQL writes it, in UTC: 2031-04-09 22:15:00.25. */
  public static String sql(Instant instant) {
    return format(instant, ' ', "");
  }

  private static String format(Instant instant, char separator, String zone) {
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(instant.getEpochSecond(), SECONDS_PER_DAY));
    int second = Math.floorMod(instant.getEpochSecond(), SECONDS_PER_DAY);
    StringBuilder text = new StringBuilder(32).append(date).append(separator);
    twoDigits(text, second / 3600).append(':');
    twoDigits(text, second / 60 % 60).append(':');
    twoDigits(text, second % 60);
    int nanos = instant.getNano();
    if (nanos != 0) {
      text.append('.');
      for (int unit = 100_000_000; nanos != 0; unit /= 10) {
        text.append((char) ('0' + nanos / unit));
        nanos %= unit;
      }
    }
    return text.append(zone).toString();
  }

  @CanIgnoreReturnValue
  private static StringBuilder twoDigits(StringBuilder text, int value) {
    return text.append((char) ('0' + value / 10)).append((char) ('0' + value % 10));
  }

  /** A LocalDate from a server's 2031-04-09, or else an {@link OddValue}. */
  public static Object date(String text) {
    try {
      return text.length() == DATE_LENGTH ? datePart(text) : new OddValue(text);
    } catch (NumberFormatException | DateTimeException e) {
      return new OddValue(text);
    }
  }

  /**
   * An Instant from a server's 2031-04-09 22:15:00.25 followed by {@code utc}, or else an {@link
   * OddValue}.
   */
  public static Object timestamp(String text, String utc) {
    int end = text.length() - utc.length();
    if (end < SECONDS_LENGTH || !text.endsWith(utc)) {
      return new OddValue(text);
    }
    try {
      int nanos = 0;
      if (end > SECONDS_LENGTH) {
        nanos = number(text, SECONDS_LENGTH + 1, end);
        for (int digits = end - SECONDS_LENGTH - 1; digits < NANO_DIGITS; digits++) {
          nanos *= 10;
        }
      }
      int second = number(text, 11, 13) * 3600 + number(text, 14, 16) * 60 + number(text, 17, 19);
      return Instant.ofEpochSecond(datePart(text).toEpochDay() * SECONDS_PER_DAY + second, nanos);
    } catch (NumberFormatException | DateTimeException e) {
      return new OddValue(text);
    }
  }

  private static LocalDate datePart(String text) {
    if (text.charAt(4) != '-') {
      throw new DateTimeException("The year does not have four digits");
    }
    return LocalDate.of(number(text, 0, 4), number(text, 5, 7), number(text, 8, 10));
  }

  private static int number(String text, int from, int to) {
    return Integer.parseInt(text, from, to, 10);
  }

  /** Refuses a fraction of a second that a column with so many digits would round. */
  public static void requireDigits(Object value, int nanos, int digits) throws ValueException {
    if (nanos % IntMath.pow(10, NANO_DIGITS - digits) != 0) {
      throw ValueException.of(
          value, "has more than the " + digits + " digits of a second that the column keeps");
    }
  }

  /** From the digits after a second's point, of which there are at most nine. */
  public static int nanos(@Nullable String fraction) {
    return Integer.parseInt(Strings.padEnd(Strings.nullToEmpty(fraction), NANO_DIGITS, '0'));
  }
}
