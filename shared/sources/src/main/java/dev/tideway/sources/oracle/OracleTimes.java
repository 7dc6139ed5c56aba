package dev.tideway.sources.oracle;

import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.CommonTypes;
import dev.tideway.sources.jdbc.Fits;
import dev.tideway.sources.jdbc.JdbcType;
import dev.tideway.sources.jdbc.OffsetTimestamps;
import java.sql.Types;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Oracle's dates and intervals. They travel as text in a named format: no time zone or session
 * setting can then shift one, and a DATE column is compared with a DATE, which its index needs.
 */
final class OracleTimes {
  private static final String SECONDS = "SYYYY-MM-DD HH24:MI:SS";
  private static final String NANOS = SECONDS + ".FF9";
  private static final Instant FIRST_SKIPPED = Instant.parse("1582-10-05T00:00:00Z");
  private static final Instant FIRST_GREGORIAN = Instant.parse("1582-10-15T00:00:00Z");
  private static final Pattern MONTHS = Pattern.compile("([+-]?)(\\d{1,9})-(0?\\d|1[01])");
  private static final Pattern DAYS =
      Pattern.compile(
          "([+-]?)(\\d{1,9}) ([01]?\\d|2[0-3]):([0-5]?\\d):([0-5]?\\d)(?:\\.(\\d{1,9}))?");

  private OracleTimes() {}

  /** It has a time of day, in whole seconds. */
  static JdbcType date() {
    return moment(0, "uuuu-MM-dd HH:mm:ss")
        .selecting(shownAs(SECONDS))
        .boundAs("TO_DATE(?, '" + SECONDS + "')")
        .withoutZone();
  }

  static JdbcType wallClock(int digits) {
    return timestamp(digits).withoutZone();
  }

  static JdbcType withOffset(int digits) {
    String format = NANOS + " TZH:TZM";
    return OffsetTimestamps.like(timestamp(digits), shownAs("TZH:TZM"))
        .selecting(shownAs(format))
        .boundAs("TO_TIMESTAMP_TZ(?, '" + format + "')")
        .renderedAs(Rendering.TIMESTAMP_WITH_ZONE);
  }

  /** WITH LOCAL TIME ZONE, which stores no zone. */
  static JdbcType instant(int digits) {
    return timestamp(digits)
        .selecting(column -> shownAs(NANOS).apply("SYS_EXTRACT_UTC(" + column + ")"))
        .boundAs("FROM_TZ(TO_TIMESTAMP(?, '" + NANOS + "'), '+00:00')")
        .renderedAs(Rendering.TIMESTAMP_WITH_ZONE);
  }

  private static JdbcType timestamp(int digits) {
    return moment(digits, "uuuu-MM-dd HH:mm:ss.SSSSSSSSS")
        .selecting(shownAs(NANOS))
        .boundAs("TO_TIMESTAMP(?, '" + NANOS + "')");
  }

  private static UnaryOperator<String> shownAs(String format) {
    return column -> "TO_CHAR(" + column + ", '" + format + "')";
  }

  /** A date before Christ, or one that only the Julian calendar has, is read as an odd value. */
  private static JdbcType moment(int digits, String pattern) {
    DateTimeFormatter format =
        DateTimeFormatter.ofPattern(pattern, Locale.ROOT).withZone(ZoneOffset.UTC);
    JdbcType text =
        JdbcType.of(
            ValueKind.TIMESTAMP,
            JdbcType.parsing(shown -> TimeText.timestamp(shown.strip(), "")),
            (statement, at, value) ->
                statement.setString(
                    at,
                    value instanceof Instant instant
                        ? format.format(instant)
                        : ValueKind.format(value)));
    return Fits.timestamp(text.withNullAs(Types.VARCHAR), digits)
        .alsoFitting(value -> {
          if (!((Instant) value).isBefore(FIRST_SKIPPED)
              && ((Instant) value).isBefore(FIRST_GREGORIAN)) {
            throw ValueException.of(value, "is one of the days that Oracle's calendar skips");
          }
          return value;
        });
  }

  /** As in -1-2, the driver's own text. */
  static JdbcType months() {
    return interval(
        MONTHS,
        "1-2",
        "TO_YMINTERVAL(?)",
        parts -> sign(parts) + number(parts, 2) + "-" + number(parts, 3));
  }

  /** As in -1 2:3:4.5, the driver's own text. */
  static JdbcType seconds(int digits) {
    return interval(
            DAYS,
            "1 2:3:4.5",
            "TO_DSINTERVAL(?)",
            parts ->
                sign(parts)
                    + number(parts, 2)
                    + " "
                    + number(parts, 3)
                    + ":"
                    + number(parts, 4)
                    + ":"
                    + number(parts, 5)
                    + "."
                    + Strings.padEnd(
                        CharMatcher.is('0').trimTrailingFrom(Strings.nullToEmpty(parts.group(6))),
                        1,
                        '0'))
        .alsoFitting(value -> {
          String text = (String) value;
          TimeText.requireDigits(
              text, TimeText.nanos(text.substring(text.indexOf('.') + 1)), digits);
          return text;
        });
  }

  private static JdbcType interval(
      Pattern form, String example, String bound, Function<Matcher, String> spelling) {
    Function<String, Optional<String>> respell =
        text -> Optional.of(form.matcher(text)).filter(Matcher::matches).map(spelling);
    return CommonTypes.asText(ValueKind.TEXT, text -> respell.apply(text).orElse(text))
        .selecting("TO_CHAR(%s)"::formatted)
        .boundAs(bound)
        .fitting(value ->
            respell
                .apply((String) value)
                .orElseThrow(() ->
                    ValueException.of("'" + value + "'", "is not an interval such as " + example)));
  }

  private static String sign(Matcher parts) {
    return parts.group(1).equals("-") && CharMatcher.inRange('1', '9').matchesAnyOf(parts.group())
        ? "-"
        : "";
  }

  private static int number(Matcher parts, int group) {
    return Integer.parseInt(parts.group(group));
  }
}
