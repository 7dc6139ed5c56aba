package dev.tideway.spanner.stream;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import com.google.protobuf.Value;
import com.google.spanner.v1.StructType;
import com.google.spanner.v1.Type;
import com.google.spanner.v1.TypeCode;
import dev.tideway.core.TidewayException;
import dev.tideway.core.value.TimeText;
import java.io.IOException;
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
          .disable(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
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
                  children.required("child_partitions").findValuesAsText("token")));
        }
      }
    } catch (IOException e) {
      throw new TidewayException("A change record is not valid JSON.");
    }
  }

  private StreamRecord.Data data(JsonNode record) throws IOException {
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
            record.required("server_transaction_id").asText(),
            record.required("record_sequence").asText(),
            record.path("number_of_records_in_transaction").asLong(),
            record.path("transaction_tag").asText(""));
    return new StreamRecord.Data(
        origin,
        record.required("table_name").asText(),
        Operation.valueOf(record.required("mod_type").asText()),
        record.required("value_capture_type").asText(),
        bytesColumns(columnTypes),
        mods);
  }

  private Row row(JsonNode json, JsonNode columnTypes) throws IOException {
    try (JsonParser parser =
        json.isTextual() ? JSON.createParser(json.asText()) : json.traverse(JSON)) {
      if (parser.nextToken() != JsonToken.START_OBJECT) {
        return Row.EMPTY;
      }
      List<String> columns = new ArrayList<>();
      List<@Nullable Object> values = new ArrayList<>();
      for (String column = parser.nextFieldName();
          column != null;
          column = parser.nextFieldName()) {
        parser.nextToken();
        columns.add(column);
        values.add(value(parser, column, columnTypes));
      }
      return new Row(shapes.computeIfAbsent(columns, List::copyOf), values);
    }
  }

  private static @Nullable Object value(JsonParser parser, String column, JsonNode columnTypes)
      throws IOException {
    return switch (parser.currentToken()) {
      case VALUE_NULL -> null;
      case VALUE_STRING -> parser.getText();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      // Any other bare number keeps its digits: a double could not hold them all.
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT ->
          isFloat(column, columnTypes) ? Double.valueOf(parser.getText()) : parser.getText();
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
      if (described.path("name").asText().equals(column)) {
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
        names.add(described.path("name").asText());
      }
    }
    return Set.copyOf(names);
  }

  private static String typeOf(JsonNode column) {
    JsonNode type = column.path("type");
    return type.isTextual() ? type.asText() : type.toString();
  }

  private static Instant time(JsonNode text) {
    return TimeText.timestamp(text.asText(), "Z") instanceof Instant instant
        ? instant
        : OffsetDateTime.parse(text.asText()).toInstant();
  }

  /** GoogleSQL wraps each record in an array. */
  private static Iterable<JsonNode> items(JsonNode node) {
    return node.isObject() ? List.of(node) : node;
  }

  private static JsonNode tree(Value value, Type type) {
    JsonNodeFactory nodes = JsonNodeFactory.instance;
    if (!value.hasListValue()) {
      return value.hasStringValue()
          ? nodes.textNode(value.getStringValue())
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
