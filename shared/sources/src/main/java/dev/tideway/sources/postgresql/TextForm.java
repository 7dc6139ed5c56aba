package dev.tideway.sources.postgresql;

import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.JdbcType;
import java.sql.Types;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A type, with the server's text for its values. Arrays hold their elements in that text.
 *
 * @param parse from the server's text to a source value
 * @param literal from a source value to text that the server reads
 */
record TextForm(JdbcType type, Function<String, Object> parse, Function<Object, String> literal) {
  /** Bound without a type, the text is read as a literal of the column's type would be. */
  static TextForm of(
      ValueKind kind, Function<String, Object> parse, Function<Object, String> literal) {
    return new TextForm(
        JdbcType.of(
            kind,
            JdbcType.parsing(parse),
            (statement, at, value) -> statement.setObject(at, literal.apply(value), Types.OTHER)),
        parse,
        literal);
  }

  static TextForm of(ValueKind kind, Function<String, Object> parse) {
    return of(kind, parse, ValueKind::format);
  }

  TextForm with(UnaryOperator<JdbcType> change) {
    return new TextForm(change.apply(type), parse, literal);
  }
}
