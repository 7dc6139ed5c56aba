package dev.tideway.sources.generic;

import com.google.common.base.Ascii;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.OddValue;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import dev.tideway.sources.jdbc.CommonTypes;
import dev.tideway.sources.jdbc.JdbcType;
import java.math.BigDecimal;
import java.sql.Types;
import java.util.function.Function;

/** Column types by their code in {@link Types}. They are bound only as keys. */
final class GenericTypes {
  /** From text, as some databases let any column hold anything, and a driver would make 0 of it. */
  private static final JdbcType INTEGER =
      CommonTypes.INTEGER.reading(
          JdbcType.parsing(text -> number(text, BigDecimal::longValueExact)));

  private static final JdbcType DECIMAL =
      CommonTypes.DECIMAL.reading(JdbcType.parsing(text -> number(text, decimal -> decimal)));

  private GenericTypes() {}

  static JdbcType of(CatalogRow column) {
    String name = column.text("type_name");
    long size =
        column.number("column_size") > 0 ? column.number("column_size") : Capacity.UNLIMITED;
    int places = (int) column.number("decimal_digits");
    return switch ((int) column.number("data_type")) {
      case Types.TINYINT, Types.SMALLINT, Types.INTEGER -> INTEGER;
      case Types.BIGINT ->
          Ascii.toLowerCase(name).contains("unsigned") ? DECIMAL.holding(20, 0) : INTEGER;
      case Types.DECIMAL, Types.NUMERIC ->
          places < 0 || Ascii.toLowerCase(name).contains("float")
              ? DECIMAL
              : DECIMAL.holding(size, places);
      // Some drivers say REAL of a float with 64 bits.
      case Types.REAL -> size <= 24 ? CommonTypes.FLOAT : CommonTypes.DOUBLE;
      case Types.FLOAT, Types.DOUBLE -> CommonTypes.DOUBLE;
      case Types.BOOLEAN -> CommonTypes.BOOLEAN;
      case Types.BIT -> column.number("column_size") <= 1 ? CommonTypes.BOOLEAN : CommonTypes.TEXT;
      case Types.CHAR, Types.VARCHAR, Types.NCHAR, Types.NVARCHAR ->
          CommonTypes.TEXT.holding(size, 0);
      case Types.BINARY, Types.VARBINARY ->
          name.equalsIgnoreCase("uuid") ? CommonTypes.TEXT : CommonTypes.BYTES.holding(size, 0);
      case Types.LONGVARBINARY, Types.BLOB -> CommonTypes.BYTES;
      case Types.DATE -> GenericTimes.date();
      case Types.TIMESTAMP ->
          name.matches("(?i).*(with (local )?time zone|tz)")
              ? zoned(name)
              : GenericTimes.wallClock();
      case Types.TIMESTAMP_WITH_TIMEZONE -> zoned(name);
      // Their text may be no more than the address of a Java object.
      case Types.ARRAY,
          Types.STRUCT,
          Types.REF,
          Types.JAVA_OBJECT,
          Types.DATALINK,
          Types.REF_CURSOR ->
          JdbcType.unreadable(name);
      default -> CommonTypes.TEXT;
    };
  }

  private static JdbcType zoned(String name) {
    return name.matches("(?i).*(local time zone|ltz)|timestamptz")
        ? GenericTimes.INSTANT
        : GenericTimes.WITH_OFFSET;
  }

  private static Object number(String text, Function<BigDecimal, Object> exactly) {
    try {
      return exactly.apply(new BigDecimal(text));
    } catch (NumberFormatException | ArithmeticException e) {
      return new OddValue(text);
    }
  }
}
