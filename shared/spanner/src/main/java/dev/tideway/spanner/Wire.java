package dev.tideway.spanner;

import com.google.protobuf.ListValue;
import com.google.protobuf.NullValue;
import com.google.protobuf.Value;
import com.google.spanner.v1.KeySet;
import dev.tideway.core.schema.SpannerColumn;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wire values to and from their protocol messages. */
public final class Wire {
  private Wire() {}

  public static List<@Nullable Object> fromProto(List<Value> values) {
    List<@Nullable Object> wire = new ArrayList<>(values.size());
    values.forEach(value -> wire.add(fromProto(value)));
    return wire;
  }

  private static @Nullable Object fromProto(Value value) {
    return switch (value.getKindCase()) {
      case STRING_VALUE -> value.getStringValue();
      case NUMBER_VALUE -> value.getNumberValue();
      case BOOL_VALUE -> value.getBoolValue();
      case LIST_VALUE -> fromProto(value.getListValue().getValuesList());
      case NULL_VALUE, STRUCT_VALUE, KIND_NOT_SET -> null;
    };
  }

  public static ListValue toProto(List<?> wire) {
    ListValue.Builder list = ListValue.newBuilder();
    wire.forEach(value -> list.addValues(valueOf(value)));
    return list.build();
  }

  static Value valueOf(@Nullable Object wire) {
    Value.Builder value = Value.newBuilder();
    switch (wire) {
      case String text -> value.setStringValue(text);
      case Double number -> value.setNumberValue(number);
      case Boolean bool -> value.setBoolValue(bool);
      case null -> value.setNullValue(NullValue.NULL_VALUE);
      default -> value.setListValue(toProto((List<?>) wire));
    }
    return value.build();
  }

  public static KeySet keys(Collection<? extends List<?>> keys) {
    KeySet.Builder set = KeySet.newBuilder();
    keys.forEach(key -> set.addKeys(toProto(key)));
    return set.build();
  }

  /** A form of a row in which rows that Spanner holds as one are equal. */
  public static List<@Nullable Object> normalize(List<SpannerColumn> columns, List<?> wire) {
    List<@Nullable Object> normal = new ArrayList<>(columns.size());
    for (int i = 0; i < columns.size(); i++) {
      normal.add(columns.get(i).normalize(wire.get(i)));
    }
    return normal;
  }
}
