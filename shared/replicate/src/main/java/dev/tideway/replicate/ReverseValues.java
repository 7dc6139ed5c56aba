package dev.tideway.replicate;

import com.google.cloud.ByteArray;
import com.google.cloud.Date;
import com.google.cloud.Timestamp;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.ValueKind;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import org.json.JSONArray;
import org.json.JSONObject;
import org.jspecify.annotations.Nullable;

/** Wire values in the Java types that the reverse template gives to plug-ins. */
final class ReverseValues {
  private ReverseValues() {}

  static @Nullable Object forFetcher(SpannerColumn column, @Nullable Object wire) {
    if (wire instanceof List<?> items) {
      return items.stream().map(item -> forFetcher(column.elementColumn(), item)).toList();
    }
    if (!(wire instanceof String text)) {
      return wire;
    }
    return switch (column.type()) {
      case INT64 -> Long.valueOf(text);
      case FLOAT32, FLOAT64 -> Double.valueOf(text);
      case NUMERIC, PG_NUMERIC ->
          text.equals("NaN")
              ? text
              : new BigDecimal(text)
                  .setScale(
                      Math.max(Capacity.NUMERIC.places(), new BigDecimal(text).scale()),
                      RoundingMode.UNNECESSARY);
      case BYTES -> ByteArray.fromBase64(text);
      case DATE -> Date.parseDate(text);
      case TIMESTAMP -> Timestamp.parseTimestamp(text);
      case BOOL, STRING, JSON, PG_JSONB, UUID, ARRAY, OTHER -> text;
    };
  }

  /** As org.json would parse the stream's own text. */
  static Object forTransformer(@Nullable Object wire) {
    if (wire instanceof List<?> items) {
      return new JSONArray(items.stream().map(ReverseValues::forTransformer).toList());
    }
    if (wire instanceof Double number) {
      return JSONObject.stringToValue(
          JSONObject.numberToString(Double.valueOf(ValueKind.format(number))));
    }
    return wire == null ? JSONObject.NULL : wire;
  }
}
