package dev.tideway.core.plugin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.Rounding;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.lang.reflect.Array;
import java.math.BigInteger;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import org.json.JSONObject;
import org.jspecify.annotations.Nullable;

/** Values in the copy template's forms, as its transformers and its dead letters have them. */
public final class CopyValues {
  private CopyValues() {}

  /** A source value, as a transformer receives it. */
  public static @Nullable Object show(SourceType type, @Nullable Object value)
      throws ValueException {
    if (value instanceof String && type.rendering() == Rendering.LIST) {
      SourceType.Elements elements = type.elements().orElseThrow();
      List<@Nullable Object> shown = new ArrayList<>();
      for (Object element : (List<?>) elements.asList().encode().apply(value)) {
        shown.add(show(elements.type(), element));
      }
      return shown.toArray();
    }
    if (value == null
        || value instanceof Long
        || value instanceof Double
        || value instanceof Boolean) {
      return value;
    }
    if (value instanceof OffsetDateTime time) {
      return ValueKind.format(time.toInstant());
    }
    if (value instanceof Float number) {
      return Double.valueOf(ValueKind.format(number));
    }
    if (value instanceof LocalDate date && type.rendering() == Rendering.MIDNIGHT) {
      return date + "T00:00:00Z";
    }
    if (value instanceof byte[] bits && type.rendering() == Rendering.LONG) {
      return new BigInteger(1, bits).longValue();
    }
    if (type.rendering() == Rendering.BYTES) {
      return HexFormat.of()
          .withUpperCase()
          .formatHex(
              value instanceof byte[] bytes ? bytes : ValueKind.format(value).getBytes(UTF_8));
    }
    return ValueKind.format(value);
  }

  /** A wire value, as a dead letter of the template has it. */
  public static @Nullable Object showWire(SpannerColumn column, @Nullable Object wire) {
    if (wire instanceof List<?> items) {
      return items.stream().map(item -> showWire(column.elementColumn(), item)).toArray();
    }
    if (wire instanceof String text && column.type() == SpannerType.BYTES) {
      return HexFormat.of().formatHex(Base64.getDecoder().decode(text));
    }
    return wire instanceof String text && column.type() == SpannerType.INT64
        ? Long.valueOf(text)
        : wire;
  }

  /** What a transformer gave for a Spanner column, as a wire value. */
  public static @Nullable Object toWire(
      SpannerColumn column, @Nullable Object value, boolean rounds) throws ValueException {
    if (value == null || JSONObject.NULL.equals(value)) {
      return null;
    }
    SpannerType type = column.type();
    return switch (type) {
      case ARRAY -> elements(column, value, rounds);
      case BYTES -> Base64.getEncoder().encodeToString(bytes(value));
      case STRING -> value instanceof byte[] ? ValueKind.format(value) : value.toString();
      case INT64, NUMERIC, PG_NUMERIC -> {
        Object number = ValueKind.DECIMAL.parse(ValueKind.format(value));
        yield Codecs.between(ValueKind.DECIMAL, type)
            .orElseThrow()
            .toWire(rounds ? Rounding.forSpanner(number, type) : number);
      }
      case FLOAT32, FLOAT64, BOOL, DATE, TIMESTAMP, JSON, PG_JSONB, UUID, OTHER ->
          Codecs.between(ValueKind.TEXT, type)
              .orElseThrow(
                  () -> new ValueException("Tideway cannot write the type " + column.typeName()))
              .toWire(ValueKind.format(value));
    };
  }

  private static List<@Nullable Object> elements(SpannerColumn column, Object value, boolean rounds)
      throws ValueException {
    Object array = value instanceof Collection<?> items ? items.toArray() : value;
    if (!array.getClass().isArray()) {
      throw ValueException.of(value, "is neither an array nor a collection");
    }
    List<@Nullable Object> wire = new ArrayList<>();
    for (int i = 0; i < Array.getLength(array); i++) {
      wire.add(toWire(column.elementColumn(), Array.get(array, i), rounds));
    }
    return wire;
  }

  private static byte[] bytes(Object value) throws ValueException {
    if (value instanceof byte[] bytes) {
      return bytes;
    }
    if (value instanceof Long || value instanceof Integer) {
      return BigInteger.valueOf(((Number) value).longValue()).toByteArray();
    }
    String hex = value.toString();
    return (byte[]) ValueKind.BYTES.parse(hex.length() % 2 == 0 ? hex : "0" + hex);
  }
}
