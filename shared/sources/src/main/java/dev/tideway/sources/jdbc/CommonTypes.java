package dev.tideway.sources.jdbc;

import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueKind;
import java.math.BigDecimal;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Instant;
import java.util.function.Function;

/** The types that every driver reads and binds alike. */
public final class CommonTypes {
  public static final JdbcType INTEGER =
      JdbcType.of(
              ValueKind.INTEGER,
              nullable(ResultSet::getLong),
              (statement, at, value) -> statement.setLong(at, (Long) value))
          .withNullAs(Types.BIGINT);
  public static final JdbcType DECIMAL =
      JdbcType.of(
              ValueKind.DECIMAL,
              ResultSet::getBigDecimal,
              (statement, at, value) -> statement.setBigDecimal(at, (BigDecimal) value))
          .withNullAs(Types.NUMERIC);
  public static final JdbcType BYTES =
      JdbcType.of(
              ValueKind.BYTES,
              ResultSet::getBytes,
              (statement, at, value) -> statement.setBytes(at, (byte[]) value))
          .withNullAs(Types.VARBINARY);
  public static final JdbcType TEXT = asText(ValueKind.TEXT, text -> text);
  public static final JdbcType BOOLEAN =
      JdbcType.of(
              ValueKind.BOOLEAN,
              nullable(ResultSet::getBoolean),
              (statement, at, value) -> statement.setBoolean(at, (Boolean) value))
          .withNullAs(Types.BOOLEAN);
  public static final JdbcType FLOAT =
      JdbcType.of(
              ValueKind.FLOAT32,
              nullable(ResultSet::getFloat),
              (statement, at, value) -> statement.setFloat(at, (Float) value))
          .withNullAs(Types.REAL)
          .comparingLoosely();
  public static final JdbcType DOUBLE =
      JdbcType.of(
              ValueKind.FLOAT64,
              nullable(ResultSet::getDouble),
              (statement, at, value) -> statement.setDouble(at, (Double) value))
          .withNullAs(Types.DOUBLE)
          .comparingLoosely();

  private CommonTypes() {}

  /** Read and bound as text, which no driver setting or time zone can shift. */
  public static JdbcType asText(ValueKind kind, Function<String, Object> parser) {
    return JdbcType.of(kind, JdbcType.parsing(parser), CommonTypes::bindText)
        .withNullAs(Types.VARCHAR);
  }

  public static void bindText(PreparedStatement statement, int at, Object value)
      throws SQLException {
    statement.setString(
        at, value instanceof Instant instant ? TimeText.sql(instant) : ValueKind.format(value));
  }

  private static JdbcType.Reader nullable(JdbcType.Reader primitive) {
    return (row, column) -> {
      Object value = primitive.read(row, column);
      return row.wasNull() ? null : value;
    };
  }
}
