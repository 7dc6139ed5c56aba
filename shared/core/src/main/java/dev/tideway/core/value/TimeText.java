package dev.tideway.core.value;

import com.google.common.base.Strings;
import com.google.common.math.IntMath;
import java.nio.charset.StandardCharsets;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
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

  /** The same with an offset: 2031-04-09T22:15:00.25+05:30. */
  static String rfc3339(OffsetDateTime time) {
    return format(time.toLocalDateTime().toInstant(ZoneOffset.UTC), 'T', time.getOffset().getId());
  }

  /** As SQL writes it, in UTC: 2031-04-09 22:15:00.25. */
  public static String sql(Instant instant) {
    return format(instant, ' ', "");
  }

  /** 2031-04-09. */
  static String iso(LocalDate date) {
    return hasFourDigits(date)
        ? new String(dateDigits(date, DATE_LENGTH), StandardCharsets.ISO_8859_1)
        : date.toString();
  }

  private static String format(Instant instant, char separator, String zone) {
    LocalDate date = LocalDate.ofEpochDay(Math.floorDiv(instant.getEpochSecond(), SECONDS_PER_DAY));
    int second = Math.floorMod(instant.getEpochSecond(), SECONDS_PER_DAY);
    int end = SECONDS_LENGTH + 1 + NANO_DIGITS;
    byte[] text = dateDigits(date, end + zone.length());
    text[DATE_LENGTH] = (byte) separator;
    text[13] = ':';
    text[16] = ':';
    text[SECONDS_LENGTH] = '.';
    digits(text, 11, 13, second / 3600);
    digits(text, 14, 16, second / 60 % 60);
    digits(text, 17, 19, second % 60);
    digits(text, SECONDS_LENGTH + 1, end, instant.getNano());
    while (text[end - 1] == '0') {
      end--;
    }
    end -= end == SECONDS_LENGTH + 1 ? 1 : 0;
    for (int i = 0; i < zone.length(); i++) {
      text[end++] = (byte) zone.charAt(i);
    }
    String whole = new String(text, 0, end, StandardCharsets.ISO_8859_1);
    return hasFourDigits(date) ? whole : date + whole.substring(DATE_LENGTH);
  }

  private static boolean hasFourDigits(LocalDate date) {
    return date.getYear() >= 0 && date.getYear() <= 9999;
  }

  private static byte[] dateDigits(LocalDate date, int length) {
    byte[] text = new byte[length];
    text[4] = '-';
    text[7] = '-';
    digits(text, 0, 4, date.getYear());
    digits(text, 5, 7, date.getMonthValue());
    digits(text, 8, 10, date.getDayOfMonth());
    return text;
  }

  private static void digits(byte[] text, int from, int to, int value) {
    int rest = value;
    for (int at = to - 1; at >= from; at--) {
      text[at] = (byte) ('0' + rest % 10);
      rest /= 10;
    }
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
    if (from >= to || to - from > NANO_DIGITS) {
      throw new NumberFormatException();
    }
    int value = 0;
    for (int at = from; at < to; at++) {
      int digit = text.charAt(at) - '0';
      if (digit < 0 || digit > 9) {
        throw new NumberFormatException();
      }
      value = value * 10 + digit;
    }
    return value;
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
