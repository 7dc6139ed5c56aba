package dev.tideway.sources.postgresql;

import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.JsonText;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.Fits;
import dev.tideway.sources.jdbc.JdbcType;
import java.math.BigDecimal;
import java.sql.ResultSet;
import java.sql.Types;
import java.time.Duration;
import java.time.format.DateTimeParseException;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** PostgreSQL's column types, in both directions. A domain follows its base type. */
final class PostgreSqlTypes {
  private static final int MODIFIER_HEADER = 4;
  private static final int DEFAULT_SECOND_DIGITS = 6;

  private static final Pattern CLOCK_TIME =
      Pattern.compile("(\\d\\d):([0-5]\\d):([0-5]\\d(?:\\.\\d{1,9})?)");

  private PostgreSqlTypes() {}

  static Optional<JdbcType> of(CatalogRow column) {
    int modifier = (int) column.number("modifier");
    int digits = modifier < 0 ? DEFAULT_SECOND_DIGITS : modifier;
    int length = modifier < 0 ? Integer.MAX_VALUE : modifier - MODIFIER_HEADER;
    JdbcType text = asText(ValueKind.TEXT, value -> value);
    JdbcType collated = column.flag("exact_collation") ? text : text.comparingLoosely();
    JdbcType json = asText(ValueKind.JSON, value -> value);
    JdbcType type =
        switch (column.text("base_type")) {
          case "int2", "int4", "int8" ->
              JdbcType.of(
                  ValueKind.INTEGER,
                  JdbcType::readLong,
                  (statement, at, value) -> statement.setLong(at, (Long) value));
          case "oid" -> asText(ValueKind.INTEGER, Long::valueOf).fitting(PostgreSqlTypes::objectId);
          case "numeric" -> numeric(modifier);
          case "float4" -> asText(ValueKind.FLOAT32, Float::valueOf).comparingLoosely();
          case "float8" -> asText(ValueKind.FLOAT64, Double::valueOf).comparingLoosely();
          case "bool" -> asText(ValueKind.BOOLEAN, "t"::equals);
          case "text", "varchar" ->
              collated.fitting(value -> characters((String) value, length, false));
          case "bpchar" ->
              text.comparingLoosely()
                  .fitting(value -> characters((String) value, length, modifier >= 0));
          case "enum" -> text.fitting(value -> characters((String) value, length, false));
          case "uuid" -> text.fitting(Codecs.UUID_TEXT);
          case "json" -> json.fitting(value -> characters((String) value, length, false));
          case "jsonb" ->
              json.comparingLoosely()
                  .fitting(
                      value -> {
                        JsonText.requireDistinctMembers((String) value);
                        return value;
                      });
          case "bytea" ->
              JdbcType.of(
                  ValueKind.BYTES,
                  ResultSet::getBytes,
                  (statement, at, value) -> statement.setBytes(at, (byte[]) value));
          case "date" -> asText(ValueKind.DATE, TimeText::date);
          case "timestamp" ->
              asText(ValueKind.TIMESTAMP, value -> TimeText.timestamp(value, ""))
                  .fitting(Fits.timestamp(digits));
          case "timestamptz" ->
              asText(ValueKind.TIMESTAMP, value -> TimeText.timestamp(value, "+00"))
                  .fitting(Fits.timestamp(digits));
          case "time" -> time(digits);
          default -> null;
        };
    // A key that is too large for an integer column must match nothing, rather than fail its cast.
    String cast = column.text("base_type").startsWith("int") ? "bigint" : column.text("cast_name");
    return Optional.ofNullable(type).map(found -> found.castTo(cast));
  }

  /** Bound without a type, the text is read as a literal of the column's type would be. */
  private static JdbcType asText(ValueKind kind, Function<String, Object> parser) {
    return JdbcType.of(
        kind,
        JdbcType.parsing(parser),
        (statement, at, value) -> statement.setObject(at, ValueKind.format(value), Types.OTHER));
  }

  private static JdbcType numeric(int modifier) {
    JdbcType type =
        asText(
            ValueKind.DECIMAL,
            text ->
                Character.isDigit(text.charAt(text.length() - 1))
                    ? new BigDecimal(text)
                    : new OddValue(text));
    int packed = modifier - MODIFIER_HEADER;
    // The scale is a signed number of 11 bits.
    return modifier < 0 ? type : type.fitting(Fits.decimal(packed >> 16, packed << 21 >> 21));
  }

  /** PostgreSQL would wrap a negative number around. */
  private static Object objectId(Object value) throws ValueException {
    if ((Long) value < 0) {
      throw ValueException.of(value, "is negative, which an oid cannot be");
    }
    return value;
  }

  private static String characters(String text, int maxLength, boolean padded)
      throws ValueException {
    if (text.indexOf('\0') >= 0) {
      throw new ValueException(
          "the text holds the character U+0000, which PostgreSQL cannot store");
    }
    int length = Fits.requireLength(text, maxLength);
    return padded ? text + " ".repeat(maxLength - length) : text;
  }

  /** A time of day is an ISO duration since midnight, as the copy template writes it. */
  private static JdbcType time(int digits) {
    return JdbcType.of(
            ValueKind.TEXT,
            JdbcType.parsing(text -> sinceMidnight(text).toString()),
            (statement, at, value) -> {
              Duration time = Duration.parse((String) value);
              statement.setObject(
                  at,
                  String.format(
                      Locale.ROOT,
                      "%02d:%02d:%02d.%06d",
                      time.toHours(),
                      time.toMinutesPart(),
                      time.toSecondsPart(),
                      time.toNanosPart() / 1000),
                  Types.OTHER);
            })
        .fitting(
            value -> {
              try {
                Duration time = sinceMidnight((String) value);
                if (time.isNegative() || time.compareTo(Duration.ofDays(1)) > 0) {
                  throw ValueException.of(value, "is not within a day");
                }
                TimeText.requireDigits(value, time.toNanosPart(), digits);
                return time.toString();
              } catch (DateTimeParseException e) {
                throw ValueException.of(
                    "'" + value + "'", "is not a time such as PT13H5M or 13:05:00");
              }
            });
  }

  private static Duration sinceMidnight(String text) {
    Matcher clock = CLOCK_TIME.matcher(text);
    return Duration.parse(clock.matches() ? clock.replaceFirst("PT$1H$2M$3S") : text);
  }
}
