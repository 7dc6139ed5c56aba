package dev.tideway.sources.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import dev.tideway.core.schema.SourceType;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Base64;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the value of a SQL literal as a column of some type would, but never approximately. */
final class SqlValues {
  private static final Pattern TIMESTAMP =
      Pattern.compile(
          "(\\d{4}-\\d\\d-\\d\\d)(?:[ T](\\d\\d:\\d\\d(?::\\d\\d(?:\\.\\d{1,9})?)?))? ?(Z|[+-]\\d\\d(?::\\d\\d)?)?");

  private SqlValues() {}

  static Object as(SourceType type, Object literal, boolean backslashEscapes)
      throws ValueException {
    Object value =
        literal instanceof Boolean truth
                && type.kind() != ValueKind.BOOLEAN
                && (backslashEscapes || type.kind() != ValueKind.TEXT)
            ? BigDecimal.valueOf(truth ? 1 : 0)
            : literal;
    if (value instanceof byte[] bytes) {
      return switch (type.kind()) {
        case BYTES, BITS -> bytes;
        case TEXT, JSON ->
            through(type.kind(), SpannerType.BYTES)
                .decode()
                .apply(Base64.getEncoder().encodeToString(bytes));
        default -> type.parse(new BigInteger(1, bytes).toString());
      };
    }
    String text = ValueKind.format(value);
    Matcher time = TIMESTAMP.matcher(text);
    return switch (type.kind()) {
      case BYTES ->
          !backslashEscapes && text.startsWith("\\x")
              ? ValueKind.BYTES.parse(text.substring(2))
              : text.getBytes(UTF_8);
      case INTEGER ->
          ValueKind.INTEGER.parse(
              (String)
                  through(ValueKind.DECIMAL, SpannerType.INT64)
                      .encode()
                      .apply(ValueKind.DECIMAL.parse(text)));
      case BOOLEAN -> through(ValueKind.TEXT, SpannerType.BOOL).encode().apply(text);
      case DATE, TIMESTAMP ->
          type.parse(
              time.matches()
                  ? time.group(1)
                      + "T"
                      + requireNonNullElse(time.group(2), "00:00:00")
                      + requireNonNullElse(time.group(3), "Z").replaceFirst("^.\\d\\d$", "$0:00")
                  : text);
      case DECIMAL, FLOAT32, FLOAT64, TEXT, JSON, BITS -> type.parse(text);
    };
  }

  private static Codec through(ValueKind kind, SpannerType type) {
    return Codecs.between(kind, type).orElseThrow();
  }
}
