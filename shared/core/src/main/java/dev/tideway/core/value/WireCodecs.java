package dev.tideway.core.value;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.Base64;
import java.util.regex.Pattern;

/** For each Spanner type, the codec between its natural Java value and the wire. */
final class WireCodecs {
  private static final Instant FIRST_INSTANT = Instant.parse("0001-01-01T00:00:00Z");
  private static final Instant LAST_INSTANT = Instant.parse("9999-12-31T23:59:59.999999999Z");
  private static final String OUTSIDE_YEARS = "is outside Spanner's years 1 to 9999";
  private static final Pattern LOWER_CASE_UUID =
      Pattern.compile("[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}");

  static final Codec INT64 = new Codec(Object::toString, wire -> Long.valueOf((String) wire));
  static final Codec FLOAT64 =
      new Codec(
          value -> Double.isFinite((Double) value) ? value : value.toString(), WireCodecs::number);
  static final Codec FLOAT32 =
      new Codec(value -> ((Float) value).doubleValue(), wire -> ((Double) wire).floatValue())
          .then(FLOAT64);
  static final Codec NUMERIC =
      numeric((int) Capacity.NUMERIC.wholeDigits(), Capacity.NUMERIC.places());
  static final Codec PG_NUMERIC = numeric(Numbers.MAX_INTEGER_DIGITS, Numbers.MAX_SCALE);
  static final Codec BYTES =
      new Codec(
          value -> Base64.getEncoder().encodeToString((byte[]) value),
          wire -> Base64.getDecoder().decode((String) wire));
  static final Codec DATE = new Codec(WireCodecs::date, wire -> TimeText.date((String) wire));
  static final Codec TIMESTAMP =
      new Codec(WireCodecs::timestamp, wire -> TimeText.timestamp((String) wire, "Z"));
  static final Codec JSON = checked(JsonText::requireMachineNumbers);
  static final Codec PG_JSONB = checked(JsonText::requireDistinctMembers);
  static final Codec UUID =
      checked(text -> {
        if (!LOWER_CASE_UUID.matcher(text).matches()) {
          throw ValueException.of(text, "is not a UUID in lower case with hyphens");
        }
      });

  private interface TextCheck {
    void check(String text) throws ValueException;
  }

  private WireCodecs() {}

  private static Codec checked(TextCheck check) {
    return new Codec(
        value -> {
          check.check((String) value);
          return value;
        },
        wire -> wire);
  }

  private static Codec numeric(int integerDigits, int scale) {
    return new Codec(
        value -> Numbers.requireDigits((BigDecimal) value, integerDigits, scale).toPlainString(),
        wire -> ValueKind.DECIMAL.parse((String) wire));
  }

  /** NaN and the infinities travel as text. */
  private static Object number(Object wire) {
    return wire instanceof String text ? Double.valueOf(text) : wire;
  }

  private static Object date(Object value) throws ValueException {
    int year = ((LocalDate) value).getYear();
    if (year < 1 || year > 9999) {
      throw ValueException.of(value, OUTSIDE_YEARS);
    }
    return TimeText.iso((LocalDate) value);
  }

  private static Object timestamp(Object value) throws ValueException {
    Instant instant = (Instant) value;
    if (instant.isBefore(FIRST_INSTANT) || instant.isAfter(LAST_INSTANT)) {
      throw ValueException.of(value, OUTSIDE_YEARS);
    }
    return TimeText.rfc3339(instant);
  }
}
