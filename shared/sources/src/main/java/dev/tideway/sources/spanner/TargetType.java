package dev.tideway.sources.spanner;

import com.google.cloud.ByteArray;
import dev.tideway.core.Json;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.PlainText;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.json.JSONArray;
import org.json.JSONObject;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.json.JsonFactory;

/**
 * The type of a column in the target. An array's source value is the JSON list of its elements'
 * texts.
 */
record TargetType(SpannerColumn column) implements SourceType {
  private static final JsonFactory JSON = new JsonFactory();

  static TargetType of(SourceColumn column) {
    return (TargetType) column.type();
  }

  @Override
  public ValueKind kind() {
    return switch (column.type()) {
      case INT64 -> ValueKind.INTEGER;
      case FLOAT32 -> ValueKind.FLOAT32;
      case FLOAT64 -> ValueKind.FLOAT64;
      case NUMERIC, PG_NUMERIC -> ValueKind.DECIMAL;
      case BOOL -> ValueKind.BOOLEAN;
      case STRING, UUID, OTHER -> ValueKind.TEXT;
      case BYTES -> ValueKind.BYTES;
      case DATE -> ValueKind.DATE;
      case TIMESTAMP -> ValueKind.TIMESTAMP;
      case JSON, PG_JSONB, ARRAY -> ValueKind.JSON;
    };
  }

  @Override
  public Capacity capacity() {
    return switch (column.type()) {
      case NUMERIC -> Capacity.NUMERIC;
      case STRING, BYTES -> new Capacity(column.maxLength(), Capacity.UNLIMITED);
      default -> Capacity.ANY;
    };
  }

  @Override
  public Optional<Elements> elements() {
    return column.type() == SpannerType.ARRAY
        ? Optional.of(new Elements(element(), asList()))
        : Optional.empty();
  }

  @Override
  public Optional<SpannerType> customaryType() {
    return elements().map(_ -> SpannerType.ARRAY);
  }

  /** Between its source values and the target's wire. */
  Codec codec() {
    return column.type() == SpannerType.ARRAY
        ? asList().then(element().codec().forEachElement())
        : codecTo(column).orElseThrow();
  }

  @Override
  public Object fit(Object value) throws ValueException {
    if (value instanceof String text && kind() == ValueKind.TEXT) {
      requireLength(
          text.codePointCount(0, text.length()), SpannerType.STRING.longest(), "characters");
    } else if (value instanceof byte[] bytes) {
      requireLength(bytes.length, SpannerType.BYTES.longest(), "bytes");
    }
    Codec codec = codec();
    return codec.decode().apply(codec.encode().apply(value));
  }

  private void requireLength(int length, int ceiling, String unit) throws ValueException {
    int limit = Math.min(ceiling, column.maxLength());
    if (length > limit) {
      throw new ValueException(
          "the value has %d %s, but the column keeps %d".formatted(length, unit, limit));
    }
  }

  /** A transformer gives plain values or their text, never SQL. */
  @Nullable Object interpret(Object returned) throws ValueException {
    if (JSONObject.NULL.equals(returned)) {
      return null;
    }
    Object plain = returned instanceof ByteArray bytes ? bytes.toByteArray() : returned;
    if (plain instanceof byte[] && kind() != ValueKind.BYTES) {
      throw new ValueException("the value is bytes, but the column is " + column.typeName());
    }
    return PlainText.parse(
        this,
        plain instanceof Collection<?> items
            ? new JSONArray(items).toString()
            : PlainText.of(plain));
  }

  @Override
  public Object parse(String text) throws ValueException {
    return column.type() == SpannerType.PG_NUMERIC && text.equals("NaN")
        ? new OddValue(text)
        : kind().parse(text);
  }

  private TargetType element() {
    return new TargetType(column.elementColumn());
  }

  private Codec asList() {
    return new Codec(text -> texts((String) text), Json::write)
        .then(
            new Codec(text -> PlainText.parse(element(), (String) text), PlainText::of)
                .forEachElement());
  }

  /** Numbers stay as they are written. */
  private static List<@Nullable String> texts(String json) throws ValueException {
    List<@Nullable String> texts = new ArrayList<>();
    try (JsonParser parser = JSON.createParser(ObjectReadContext.empty(), json)) {
      if (parser.nextToken() == JsonToken.START_ARRAY) {
        while (parser.nextToken().isScalarValue()) {
          texts.add(parser.hasToken(JsonToken.VALUE_NULL) ? null : parser.getString());
        }
        if (parser.hasToken(JsonToken.END_ARRAY) && parser.nextToken() == null) {
          return texts;
        }
      }
    } catch (JacksonException e) {
      throw new ValueException("the value is not JSON, so it is no list", e);
    }
    throw ValueException.of(json, "is not a JSON list of single values");
  }
}
