package dev.tideway.sources.postgresql;

import com.google.common.collect.ImmutableList;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.Fits;
import java.time.Duration;
import java.time.ZoneOffset;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's dates, times and intervals. */
final class PostgreSqlTimes {
  private static final int MOST_DIGITS = 6;
  private static final String FAR_DATE =
      "-?infinity|\\d{5,7}-\\d\\d-\\d\\d%1$s|\\d{4}-\\d\\d-\\d\\d%1$s BC";
  private static final String CLOCK = " \\d\\d:\\d\\d:\\d\\d(\\.\\d{1,6})?";
  private static final Pattern CLOCK_TIME =
      Pattern.compile("(\\d\\d):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,9})?)");
  private static final Pattern ZONED_TIME =
      Pattern.compile("(\\d\\d:\\d\\d:\\d\\d(?:\\.(\\d{1,9}))?)(Z|[+-]\\d\\d(?::\\d\\d){0,2})");
  private static final ImmutableList<String> FIELDS =
      ImmutableList.of("year", "month", "day", "hour", "minute", "second");
  private static final Pattern INTERVAL =
      Pattern.compile(
          "P(-?\\d+Y)?(-?\\d+M)?(-?\\d+D)?(?:T(-?\\d+H)?(-?\\d+M)?(-?\\d+(?:\\.(\\d{1,9}))?S)?)?");

  private PostgreSqlTimes() {}

  static TextForm of(String base, int modifier, String declared) {
    // An interval's modifier also says which fields it has.
    int digits = Math.min(MOST_DIGITS, modifier & 0xFFFF);
    return switch (base) {
      case "date" ->
          TextForm.of(ValueKind.DATE, TimeText::date)
              .with(type -> type.withOddValues(FAR_DATE.formatted("")));
      case "timestamp" ->
          TextForm.of(ValueKind.TIMESTAMP, text -> TimeText.timestamp(text, ""))
              .with(type ->
                  Fits.timestamp(type, digits)
                      .withoutZone()
                      .withOddValues(FAR_DATE.formatted(CLOCK)));
      case "timestamptz" ->
          TextForm.of(ValueKind.TIMESTAMP, text -> TimeText.timestamp(text, "+00"))
              .with(type ->
                  Fits.timestamp(type, digits)
                      .renderedAs(Rendering.TIMESTAMP_WITH_ZONE)
                      .withOddValues(FAR_DATE.formatted(CLOCK + "\\+00")));
      // A time of day is an ISO duration since midnight, as the copy template writes it.
      case "time" ->
          TextForm.of(
                  ValueKind.TEXT, text -> sinceMidnight(text).toString(), PostgreSqlTimes::clock)
              .with(type ->
                  type.renderedAs(Rendering.TIME).fitting(value -> time((String) value, digits)));
      case "timetz" ->
          TextForm.of(ValueKind.TEXT, PostgreSqlTimes::withFullOffset)
              .with(type ->
                  type.renderedAs(Rendering.TIME_WITH_ZONE)
                      .fitting(value -> zonedTime((String) value, digits)));
      default ->
          TextForm.of(ValueKind.TEXT, text -> text)
              .with(type ->
                  type.comparingLoosely()
                      .renderedAs(Rendering.INTERVAL)
                      .fitting(value -> interval((String) value, digits, declared)));
    };
  }

  private static Duration sinceMidnight(String text) {
    Matcher clock = CLOCK_TIME.matcher(text);
    return Duration.parse(clock.matches() ? clock.replaceFirst("PT$1H$2M$3S") : text);
  }

  private static String clock(Object value) {
    Duration time = Duration.parse((String) value);
    return String.format(
        Locale.ROOT,
        "%02d:%02d:%02d.%06d",
        time.toHours(),
        time.toMinutesPart(),
        time.toSecondsPart(),
        time.toNanosPart() / 1000);
  }

  private static String time(String text, int digits) throws ValueException {
    try {
      Duration time = sinceMidnight(text);
      if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
        throw ValueException.of(text, "is not within a day");
      }
      TimeText.requireDigits(text, time.toNanosPart(), digits);
      return time.toString();
    } catch (DateTimeParseException e) {
      throw ValueException.of("'" + text + "'", "is not a time such as PT13H5M or 13:05:00");
    }
  }

  private static String withFullOffset(String text) {
    return ZONED_TIME
        .matcher(text)
        .replaceFirst(parts -> "$1" + ZoneOffset.of(parts.group(3)).getId());
  }

  private static String zonedTime(String text, int digits) throws ValueException {
    Matcher parts = ZONED_TIME.matcher(text);
    if (!parts.matches()) {
      throw ValueException.of("'" + text + "'", "is not a time such as 13:05:00+01:00");
    }
    TimeText.requireDigits(text, TimeText.nanos(parts.group(2)), digits);
    return text;
  }

  /** A column such as INTERVAL DAY would cut the finer fields. */
  private static String interval(String text, int digits, String declared) throws ValueException {
    if (text.matches("-?infinity|PT0S")) {
      return text;
    }
    Matcher parts = INTERVAL.matcher(text);
    if (!parts.matches()) {
      throw ValueException.of("'" + text + "'", "is not an interval such as P1Y2M3DT4H5M6.5S");
    }
    int finest = FIELDS.indexOf(declared.replaceAll("^.* |\\W.*$", ""));
    for (int field = finest + 1; finest >= 0 && field < FIELDS.size(); field++) {
      if (parts.group(field + 1) != null) {
        throw ValueException.of(text, "is finer than the column's " + declared);
      }
    }
    TimeText.requireDigits(text, TimeText.nanos(parts.group(FIELDS.size() + 1)), digits);
    return text;
  }
}
