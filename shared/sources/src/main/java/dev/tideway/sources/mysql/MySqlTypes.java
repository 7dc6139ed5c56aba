package dev.tideway.sources.mysql;

import static dev.tideway.sources.jdbc.CommonTypes.DECIMAL;
import static dev.tideway.sources.jdbc.CommonTypes.INTEGER;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.Joiner;
import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.primitives.Longs;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Garbled;
import dev.tideway.core.value.JsonText;
import dev.tideway.core.value.Numbers;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.CommonTypes;
import dev.tideway.sources.jdbc.Fits;
import dev.tideway.sources.jdbc.JdbcType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.List;
import java.util.function.Function;
import java.util.regex.Pattern;
import org.apache.commons.text.StringEscapeUtils;

/** MySQL's column types, in both directions. */
final class MySqlTypes {
  private static final int UNSIGNED_BIGINT_DIGITS = 20;
  private static final Pattern LABEL = Pattern.compile("'((?:[^']|'')*+)'");
  private static final Pattern TIME =
      Pattern.compile("(-?(?:\\d\\d|[1-8]\\d\\d):[0-5]\\d:[0-5]\\d)(?:\\.(\\d{1,9}))?");

  private static final JdbcType TEXT =
      CommonTypes.TEXT
          .comparingLoosely()
          .equalWhen("CAST(CONVERT(%s USING utf8mb4) AS BINARY) = CAST(%s AS BINARY)"::formatted);
  private static final JdbcType BYTES = CommonTypes.BYTES.renderedAs(Rendering.HEX);

  private static final Codec SET_AS_LIST =
      new Codec(
          text -> Splitter.on(',').omitEmptyStrings().splitToList((String) text),
          labels -> joinSet((List<?>) labels));
  private static final String ZERO_IN_DATE = "\\d{4}-(00-\\d\\d|\\d\\d-00)";

  /** An ENUM or a SET sorts by its number, but compares with text as text. */
  private static final JdbcType BY_NUMBER =
      DECIMAL.selecting(column -> "CAST(" + column + " AS UNSIGNED)");

  private MySqlTypes() {}

  /** {@code nullsZeroDates} is the user's own choice, by the driver's zeroDateTimeBehavior. */
  static JdbcType of(CatalogRow column, boolean nullsZeroDates) {
    String declared = column.text("type_name");
    int precision = (int) column.number("numeric_precision");
    int scale = (int) column.number("numeric_scale");
    int digits = (int) column.number("datetime_precision");
    long length = column.number("max_length");
    boolean nulls = nullsZeroDates && !column.text("column_key").equals("PRI");
    JdbcType text =
        inCharacterSet(column.text("character_set_name"))
            .holding(length, 0)
            .mergingText(!column.text("collation_name").endsWith("_bin"));
    JdbcType bytes = BYTES.holding(length, 0);
    return switch (column.text("data_type")) {
      case "tinyint", "smallint", "mediumint" ->
          (declared.equals("tinyint(1)") ? INTEGER.customarily(SpannerType.BOOL) : INTEGER)
              .renderedAs(Rendering.INT);
      case "int" -> declared.contains("unsigned") ? INTEGER : INTEGER.renderedAs(Rendering.INT);
      case "bigint" ->
          declared.contains("unsigned")
              ? Fits.decimal(DECIMAL, UNSIGNED_BIGINT_DIGITS, 0)
              : INTEGER;
      case "decimal" -> Fits.decimal(DECIMAL, precision, scale).renderedAs(Rendering.DECIMAL);
      case "float" ->
          floating(ValueKind.FLOAT32, (row, at) -> row.getObject(at, Float.class), scale);
      case "double" ->
          floating(ValueKind.FLOAT64, (row, at) -> row.getObject(at, Double.class), scale);
      case "bit" -> precision == 1 ? asNumber(INTEGER) : bits(precision);
      case "year" -> asNumber(INTEGER).fitting(MySqlTypes::year).renderedAs(Rendering.INT);
      case "char" -> text.fitting(value -> fixedText((String) value, length));
      case "varchar" ->
          text.fitting(value -> {
            Fits.requireLength((String) value, length);
            return value;
          });
      case "tinytext", "text", "mediumtext", "longtext" ->
          text.fitting(value -> longText((String) value, column.number("max_bytes")));
      case "enum" -> labelled(declared, false).holding(length, 0);
      case "set" -> labelled(declared, true).holding(length, 0).listing(TEXT, SET_AS_LIST);
      case "json" ->
          CommonTypes.asText(ValueKind.JSON, json -> json)
              .equalWhen("%s = CAST(%s AS JSON)"::formatted)
              .fitting(value -> {
                JsonText.requireMachineNumbers((String) value);
                return value;
              });
      case "binary" -> bytes.fitting(value -> Fits.exactLength((byte[]) value, length));
      case "varbinary", "tinyblob", "blob", "mediumblob", "longblob", "vector" -> bytes;
      case "date" ->
          calendar(ValueKind.DATE, TimeText::date, nulls)
              .withOddValues(ZERO_IN_DATE)
              .renderedAs(Rendering.MIDNIGHT);
      case "datetime" -> timestamp(digits, nulls).withoutZone().renderedAs(Rendering.DATETIME);
      case "timestamp" -> timestamp(digits, nulls);
      case "time" ->
          temporal(ValueKind.TEXT, MySqlTypes::timeText)
              .fitting(value -> time((String) value, digits))
              .renderedAs(Rendering.CLOCK_DURATION);
      case "geometry",
          "point",
          "linestring",
          "polygon",
          "multipoint",
          "multilinestring",
          "multipolygon",
          "geomcollection",
          "geometrycollection" ->
          Spatial.type();
      default -> TEXT;
    };
  }

  /** The server would give a question mark for bytes that such a character set does not define. */
  private static JdbcType inCharacterSet(String name) {
    if (!name.matches("(?!utf|ucs2|latin1$)\\w+")) {
      return TEXT;
    }

    return TEXT.selecting(column ->
            "IF(CAST(CONVERT(CONVERT(%1$s USING utf8mb4) USING %2$s) AS BINARY) = CAST(%1$s AS BINARY), CONCAT('=', CONVERT(%1$s USING utf8mb4)), CONCAT('!', HEX(%1$s)))"
                .formatted(column, name))
        .reading(
            JdbcType.parsing(marked ->
                marked.startsWith("=")
                    ? marked.substring(1)
                    : new Garbled(marked.substring(1), name)));
  }

  private static JdbcType timestamp(int digits, boolean nullsZero) {
    return Fits.timestamp(
            calendar(ValueKind.TIMESTAMP, text -> TimeText.timestamp(text, ""), nullsZero), digits)
        .withOddValues(
            ZERO_IN_DATE + " \\d\\d:\\d\\d:\\d\\d(\\.\\d{1," + Math.max(1, digits) + "})?");
  }

  private static JdbcType calendar(
      ValueKind kind, Function<String, Object> parser, boolean nullsZero) {
    JdbcType type = temporal(kind, parser);
    return nullsZero
        ? type.reading(
            JdbcType.parsing(text -> text.startsWith("0000-00-00") ? null : parser.apply(text)))
        : type;
  }

  private static String joinSet(List<?> labels) throws ValueException {
    for (Object label : labels) {
      if (!(label instanceof String text) || text.isEmpty() || text.contains(",")) {
        throw ValueException.of("the element '" + label + "'", "cannot be a member of a SET");
      }
    }
    return Joiner.on(',').join(labels);
  }

  /** As the server's text, so that no driver setting can shift a time or null a zero date. */
  private static JdbcType temporal(ValueKind kind, Function<String, Object> parser) {
    return CommonTypes.asText(kind, parser).selecting(column -> "CAST(" + column + " AS CHAR)");
  }

  private static JdbcType asNumber(JdbcType type) {
    return type.selecting(column -> column + " + 0");
  }

  /** FLOAT(M,D) and DOUBLE(M,D) round to D places; the others have no scale. */
  private static JdbcType floating(ValueKind kind, JdbcType.Reader reader, int scale) {
    return JdbcType.of(
            kind,
            reader,
            (statement, at, value) -> statement.setDouble(at, ((Number) value).doubleValue()))
        .comparingLoosely()
        .fitting(value -> {
          if (!Double.isFinite(((Number) value).doubleValue())) {
            throw ValueException.of(value, "is not a number that MySQL can hold");
          }
          if (scale >= 0) {
            Numbers.requireDigits(
                new BigDecimal(value.toString()), Numbers.MAX_INTEGER_DIGITS, scale);
          }
          return value;
        });
  }

  private static JdbcType bits(int width) {
    int bytes = (width + 7) / 8;
    return JdbcType.of(
            ValueKind.BITS,
            ResultSet::getBytes,
            (statement, at, value) ->
                statement.setBigDecimal(at, new BigDecimal(new BigInteger(1, (byte[]) value))))
        .holding(bytes, 0)
        .fitting(value -> {
          BigInteger number = new BigInteger(1, (byte[]) value);
          if (number.bitLength() > width) {
            throw ValueException.of(number, "needs more than the column's " + width + " bits");
          }
          return Arrays.copyOfRange(
              Longs.toByteArray(number.longValue()), Long.BYTES - bytes, Long.BYTES);
        });
  }

  /** MySQL would read 1 to 99 as years of two digits. */
  private static Object year(Object value) throws ValueException {
    long year = (Long) value;
    if (year != 0 && (year < 1901 || year > 2155)) {
      throw ValueException.of(value, "is outside YEAR's range, 1901 to 2155");
    }
    return value;
  }

  private static String fixedText(String text, long length) throws ValueException {
    Fits.requireLength(text, length);
    if (text.endsWith(" ")) {
      throw new ValueException("the text ends with a space, which CHAR would strip");
    }
    return text;
  }

  /** Any other excess is an error in strict mode, but white space is cut. */
  private static String longText(String text, long maxBytes) throws ValueException {
    if (!text.isEmpty()
        && Character.isWhitespace(text.charAt(text.length() - 1))
        && text.getBytes(UTF_8).length > maxBytes) {
      throw new ValueException(
          "the text is longer than the " + maxBytes + " bytes that the column keeps");
    }
    return text;
  }

  /** MySQL would take a label in any letter case or by its number, and would reorder a set. */
  private static JdbcType labelled(String declared, boolean several) {
    List<String> labels =
        LABEL
            .matcher(declared)
            .results()
            .map(label -> StringEscapeUtils.unescapeJava(label.group(1).replace("''", "'")))
            .toList();
    return TEXT.orderedAs(BY_NUMBER)
        .fitting(value -> {
          String text = (String) value;
          boolean exact =
              several
                  ? labels.stream()
                      .filter(Splitter.on(',').splitToList(text)::contains)
                      .collect(joining(","))
                      .equals(text)
                  : labels.contains(text);
          if (!exact) {
            throw ValueException.of(
                "'" + text + "'",
                "is not a value of "
                    + Ascii.truncate(declared, 200, "...")
                    + ", spelled and ordered as there");
          }
          return value;
        });
  }

  /** Six digits of a second, or none. */
  private static String timeText(String text) {
    int point = text.indexOf('.');
    if (point < 0) {
      return text;
    }
    String fraction = Strings.padEnd(text.substring(point + 1), 6, '0').substring(0, 6);
    return text.substring(0, point) + (fraction.equals("000000") ? "" : "." + fraction);
  }

  private static String time(String text, int digits) throws ValueException {
    Fits.requireTime(text, TIME, digits);
    return timeText(text);
  }
}
