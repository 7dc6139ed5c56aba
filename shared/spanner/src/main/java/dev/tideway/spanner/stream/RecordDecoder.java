package dev.tideway.spanner.stream;

import com.google.protobuf.Value;
import com.google.spanner.v1.StructType;
import com.google.spanner.v1.Type;
import com.google.spanner.v1.TypeCode;
import dev.tideway.core.TidewayException;
import dev.tideway.core.value.TimeText;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Turns a change stream's rows into records. GoogleSQL sends structs, and PostgreSQL the same as
 * JSON.
 */
final class RecordDecoder {
  private static final ObjectMapper JSON =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder()
                          .maxStringLength(Integer.MAX_VALUE)
                          .maxNumberLength(Integer.MAX_VALUE)
                          .build())
                  .build())
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          // A value is read from the middle of its row.
          .disable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .build();

  private final Map<List<String>, List<String>> shapes = new HashMap<>();

  void decode(Value value, Type type, Consumer<StreamRecord> sink) {
    try {
      JsonNode tree =
          type.getCode() == TypeCode.ARRAY
              ? tree(value, type)
              : JSON.readTree(value.getStringValue());
      for (JsonNode record : items(tree)) {
        for (JsonNode data : items(record.path("data_change_record"))) {
          sink.accept(data(data));
        }
        for (JsonNode heartbeat : items(record.path("heartbeat_record"))) {
          sink.accept(new StreamRecord.Heartbeat(time(heartbeat.required("timestamp"))));
        }
        for (JsonNode children : items(record.path("child_partitions_record"))) {
          sink.accept(
              new StreamRecord.Children(
                  time(children.required("start_timestamp")),
                  children.required("child_partitions").findValuesAsString("token")));
        }
      }
    } catch (JacksonException e) {
      throw new TidewayException("A change record is not valid JSON.");
    }
  }

  private StreamRecord.Data data(JsonNode record) {
    JsonNode columnTypes = record.path("column_types");
    List<StreamRecord.Mod> mods = new ArrayList<>();
    for (JsonNode mod : record.required("mods")) {
      mods.add(
          new StreamRecord.Mod(
              row(mod.path("keys"), columnTypes),
              row(mod.path("new_values"), columnTypes),
              row(mod.path("old_values"), columnTypes)));
    }
    Origin origin =
        new Origin(
            time(record.required("commit_timestamp")),
            record.required("server_transaction_id").asString(""),
            record.required("record_sequence").asString(""),
            record.path("number_of_records_in_transaction").asLong(0),
            record.path("transaction_tag").asString(""));
    return new StreamRecord.Data(
        origin,
        record.required("table_name").asString(""),
        Operation.valueOf(record.required("mod_type").asString("")),
        record.required("value_capture_type").asString(""),
        bytesColumns(columnTypes),
        mods);
  }

  private Row row(JsonNode json, JsonNode columnTypes) {
    try (JsonParser parser =
        json.isString() ? JSON.createParser(json.asString("")) : JSON.treeAsTokens(json)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return Row.EMPTY;
      }
      List<String> columns = new ArrayList<>();
      List<@Nullable Object> values = new ArrayList<>();
      for (String column = parser.nextName(); column != null; column = parser.nextName()) {
        parser.nextToken();
        columns.add(column);
        values.add(value(parser, column, columnTypes));
      }
      return new Row(shapes.computeIfAbsent(columns, List::copyOf), values);
    }
  }

  private static @Nullable Object value(JsonParser parser, String column, JsonNode columnTypes) {
    return switch (parser.currentToken()) {
      case VALUE_NULL -> null;
      case VALUE_STRING -> parser.getString();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      // Any other bare number keeps its digits: a double could not hold them all.
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          isFloat(column, columnTypes) ? Double.valueOf(parser.getString()) : parser.getString();
      case START_ARRAY -> {
        List<@Nullable Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(value(parser, column, columnTypes));
        }
        yield items;
      }
      default -> JSON.readTree(parser).toString();
    };
  }

  private static boolean isFloat(String column, JsonNode columnTypes) {
    for (JsonNode described : columnTypes) {
      if (described.path("name").asString("").equals(column)) {
        return typeOf(described).contains("\"FLOAT");
      }
    }
    return false;
  }

  private static Set<String> bytesColumns(JsonNode columnTypes) {
    Set<String> names = new HashSet<>();
    for (JsonNode described : columnTypes) {
      String type = typeOf(described);
      if (type.contains("\"BYTES\"") || type.contains("\"PROTO\"")) {
        names.add(described.path("name").asString(""));
      }
    }
    return Set.copyOf(names);
  }

  private static String typeOf(JsonNode column) {
    JsonNode type = column.path("type");
    return type.isString() ? type.asString("") : type.toString();
  }

  private static Instant time(JsonNode text) {
    return TimeText.timestamp(text.asString(""), "Z") instanceof Instant instant
        ? instant
        : OffsetDateTime.parse(text.asString("")).toInstant();
  }

  /** GoogleSQL wraps each record in an array. */
  private static Iterable<JsonNode> items(JsonNode node) {
    return node.isObject() ? List.of(node) : node;
  }

  private static JsonNode tree(Value value, Type type) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (!value.hasListValue()) {
      return value.hasStringValue()
          ? nodes.stringNode(value.getStringValue())
          : value.hasBoolValue() ? nodes.booleanNode(value.getBoolValue()) : nodes.nullNode();
    }
    List<Value> items = value.getListValue().getValuesList();
    if (type.getCode() == TypeCode.ARRAY) {
      ArrayNode array = nodes.arrayNode(items.size());
      items.forEach(item -> array.add(tree(item, type.getArrayElementType())));
      return array;
    }
    ObjectNode struct = nodes.objectNode();
    for (int i = 0; i < items.size(); i++) {
      StructType.Field field = type.getStructType().getFields(i);
      struct.set(field.getName(), tree(items.get(i), field.getType()));
    }
    return struct;
  }
}
