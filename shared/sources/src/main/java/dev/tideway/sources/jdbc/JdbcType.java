package dev.tideway.sources.jdbc;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A column type's two directions, kept together.
 *
 * @param select the SQL that reads a column, given its quoted name
 * @param comparesExactly whether the database holds two values equal only when they are identical
 * @param ordering how the column is read and compared in a key range, when that differs
 * @param placeholder stands for a value where the database cannot infer its type
 */
public record JdbcType(
    ValueKind kind,
    UnaryOperator<String> select,
    Reader reader,
    Binder binder,
    Codec.Step fitter,
    boolean comparesExactly,
    @Nullable JdbcType ordering,
    String placeholder)
    implements SourceType {

  /** Gives the source value, or null for NULL. */
  public interface Reader {
    @Nullable Object read(ResultSet row, int column) throws SQLException;
  }

  /** Binds a source value, which is never null. */
  public interface Binder {
    void bind(PreparedStatement statement, int parameter, Object value) throws SQLException;
  }

  public static JdbcType of(ValueKind kind, Reader reader, Binder binder) {
    return new JdbcType(
        kind, UnaryOperator.identity(), reader, binder, value -> value, true, null, "?");
  }

  static JdbcType of(SourceColumn column) {
    return (JdbcType) column.type().orElseThrow();
  }

  /** A reader of the server's text. */
  public static Reader parsing(Function<String, Object> parser) {
    return (row, column) -> {
      String text = row.getString(column);
      return text == null ? null : parser.apply(text);
    };
  }

  public static @Nullable Object readLong(ResultSet row, int column) throws SQLException {
    long value = row.getLong(column);
    return row.wasNull() ? null : value;
  }

  public JdbcType selecting(UnaryOperator<String> sql) {
    return new JdbcType(kind, sql, reader, binder, fitter, comparesExactly, ordering, placeholder);
  }

  public JdbcType fitting(Codec.Step check) {
    return new JdbcType(
        kind, select, reader, binder, check, comparesExactly, ordering, placeholder);
  }

  public JdbcType comparingLoosely() {
    return new JdbcType(kind, select, reader, binder, fitter, false, ordering, placeholder);
  }

  public JdbcType orderedAs(JdbcType other) {
    return new JdbcType(kind, select, reader, binder, fitter, comparesExactly, other, placeholder);
  }

  public JdbcType castTo(String sqlType) {
    return new JdbcType(
        kind,
        select,
        reader,
        binder,
        fitter,
        comparesExactly,
        ordering,
        "CAST(? AS " + sqlType + ")");
  }

  @Override
  public Object fit(Object value) throws ValueException {
    return fitter.apply(value);
  }

  void bind(PreparedStatement statement, int parameter, @Nullable Object value)
      throws SQLException {
    if (value == null) {
      statement.setNull(parameter, Types.NULL);
    } else {
      binder.bind(statement, parameter, value);
    }
  }
}
