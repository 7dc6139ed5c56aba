package dev.tideway.sources.sqlserver;

import com.google.common.base.Ascii;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.CommonTypes;
import dev.tideway.sources.jdbc.Fits;
import dev.tideway.sources.jdbc.JdbcType;
import dev.tideway.sources.jdbc.OffsetTimestamps;
import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/**
 * SQL Server's column types, in both directions. A failed conversion would end the whole
 * transaction there, so each type checks its range itself.
 */
final class SqlServerTypes {
  private static final int MONEY_PLACES = 4;

  private static final Pattern TIME =
      Pattern.compile("((?:[01]\\d|2[0-3]):[0-5]\\d:[0-5]\\d)(?:\\.(\\d{1,9}))?");

  /** Style 121 is 2031-04-09 22:15:00.25, whatever the session's language. */
  private static final UnaryOperator<String> SHOWN = "CONVERT(varchar(27), %s, 121)"::formatted;

  private SqlServerTypes() {}

  static JdbcType of(CatalogRow column) {
    JdbcType type = plain(column);
    return column.flag("is_memory_optimized")
        ? type.unwritable(
            "is in a memory-optimized table, which takes neither a MERGE nor row locks. Leave the table out of the change stream")
        : type;
  }

  private static JdbcType plain(CatalogRow column) {
    String name = column.text("base_type");
    int scale = (int) column.number("scale");
    if (!column.text("disguise").isEmpty()) {
      return JdbcType.unreadable(column.text("disguise") + " " + name);
    }
    return switch (name) {
      case "bit" -> CommonTypes.BOOLEAN;
      case "tinyint" -> integer(0, 255);
      case "smallint" -> integer(Short.MIN_VALUE, Short.MAX_VALUE);
      case "int" -> integer(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case "bigint" -> CommonTypes.INTEGER;
      case "decimal", "numeric" ->
          Fits.decimal(CommonTypes.DECIMAL, (int) column.number("precision"), scale)
              .renderedAs(Rendering.DECIMAL);
      case "money" -> money(Long.MIN_VALUE, Long.MAX_VALUE);
      case "smallmoney" -> money(Integer.MIN_VALUE, Integer.MAX_VALUE);
      case "real" -> CommonTypes.FLOAT.fitting(value -> normal(value, Float.MIN_NORMAL));
      case "float" -> CommonTypes.DOUBLE.fitting(value -> normal(value, Double.MIN_NORMAL));
      case "nchar", "nvarchar" -> SqlServerText.national(column);
      case "char", "varchar" -> SqlServerText.narrow(column);
      case "binary", "varbinary", "timestamp" -> SqlServerText.binary(column);
      case "ntext" -> SqlServerText.national(column).large();
      case "text" -> SqlServerText.narrow(column).large();
      case "image" -> SqlServerText.binary(column).large();
      // A document that is not well formed becomes NULL, which is noticed when it is read back.
      case "xml", "json" ->
          SqlServerText.TEXT.boundAs("TRY_CAST(? AS " + name + ")").respelled().large();
      case "hierarchyid", "geometry", "geography" -> SqlServerText.serialized(name).large();
      // Only the server knows their order, which starts at the last six bytes.
      case "uniqueidentifier" ->
          CommonTypes.asText(ValueKind.TEXT, Ascii::toLowerCase)
              .boundAs("CAST(? AS uniqueidentifier)")
              .fitting(Codecs.UUID_TEXT)
              .inBytesAs(Codecs.UUID_AS_BYTES)
              .holding(36, 0);
      case "date" ->
          temporal(ValueKind.DATE, TimeText::date, name)
              .fitting(value ->
                  Fits.within(
                      (LocalDate) value, LocalDate.of(1, 1, 1), LocalDate.of(9999, 12, 31)));
      case "time" ->
          temporal(ValueKind.TEXT, SqlServerTypes::withoutTrailingZeros, name)
              .fitting(value -> time((String) value, scale));
      case "datetime2" -> timestamp(name, scale).withoutZone();
      case "datetime" ->
          timestamp(name, 3).alsoFitting(value -> datetime((Instant) value)).withoutZone();
      case "smalldatetime" ->
          timestamp(name, 0).alsoFitting(value -> smallDatetime((Instant) value)).withoutZone();
      case "datetimeoffset" ->
          OffsetTimestamps.like(timestamp(name, scale), "DATEPART(TZOFFSET, %s)"::formatted)
              .selecting("CONVERT(varchar(34), %s, 121)"::formatted)
              .boundAs("CONVERT(datetimeoffset, ?, 121)");
      default -> JdbcType.unreadable(name);
    };
  }

  private static JdbcType integer(long least, long greatest) {
    return CommonTypes.INTEGER
        .fitting(value -> Fits.within((Long) value, least, greatest))
        .renderedAs(Rendering.INT);
  }

  /** An integer of ten-thousandths. */
  private static JdbcType money(long least, long greatest) {
    BigDecimal most = BigDecimal.valueOf(greatest, MONEY_PLACES);
    return Fits.decimal(CommonTypes.DECIMAL, most.precision(), MONEY_PLACES)
        .alsoFitting(
            value -> Fits.within((BigDecimal) value, BigDecimal.valueOf(least, MONEY_PLACES), most))
        .renderedAs(Rendering.DECIMAL);
  }

  private static Object normal(Object value, double smallest) throws ValueException {
    double size = Math.abs(((Number) value).doubleValue());
    if (!Double.isFinite(size) || (size != 0 && size < smallest)) {
      throw ValueException.of(value, "is not a number that SQL Server can hold");
    }
    return value;
  }

  /** The driver would bind a datetime2, which never equals a datetime that ends in .003 or .007. */
  private static JdbcType temporal(ValueKind kind, Function<String, Object> parser, String name) {
    return CommonTypes.asText(kind, parser)
        .selecting(SHOWN)
        .boundAs("CONVERT(" + name + ", ?, 121)");
  }

  private static JdbcType timestamp(String name, int digits) {
    return Fits.timestamp(
        temporal(ValueKind.TIMESTAMP, text -> TimeText.timestamp(text, ""), name), digits);
  }

  private static Instant datetime(Instant value) throws ValueException {
    if (!Set.of(0, 3, 7).contains(value.get(ChronoField.MILLI_OF_SECOND) % 10)) {
      throw ValueException.of(
          value, "would be rounded: a datetime's milliseconds end in 0, 3 or 7");
    }
    return Fits.within(
        value, Instant.parse("1753-01-01T00:00:00Z"), Instant.parse("9999-12-31T23:59:59.997Z"));
  }

  private static Instant smallDatetime(Instant value) throws ValueException {
    if (!value.truncatedTo(ChronoUnit.MINUTES).equals(value)) {
      throw ValueException.of(value, "has seconds, which a smalldatetime would round");
    }
    return Fits.within(
        value, Instant.parse("1900-01-01T00:00:00Z"), Instant.parse("2079-06-06T23:59:00Z"));
  }

  private static String time(String text, int digits) throws ValueException {
    Fits.requireTime(text, TIME, digits);
    return withoutTrailingZeros(text);
  }

  private static String withoutTrailingZeros(String time) {
    return time.contains(".") ? time.replaceFirst("\\.?0*$", "") : time;
  }
}
