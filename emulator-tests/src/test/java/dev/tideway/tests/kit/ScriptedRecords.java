package dev.tideway.tests.kit;

import com.google.protobuf.ListValue;
import com.google.protobuf.Value;
import com.google.spanner.v1.StructType;
import com.google.spanner.v1.Type;
import com.google.spanner.v1.TypeCode;
import dev.tideway.core.Json;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;

/**
 * Change records as Spanner documents them: JSON for the PostgreSQL dialect, structs for GoogleSQL.
 */
public final class ScriptedRecords {
  private static final Type TEXT = scalar(TypeCode.STRING);
  private static final Type JSON = scalar(TypeCode.JSON);
  private static final Type TIME = scalar(TypeCode.TIMESTAMP);
  private static final Type FLAG = scalar(TypeCode.BOOL);
  private static final Type NUMBER = scalar(TypeCode.INT64);

  public static final Type STRUCT_TYPE =
      arrayOf(
          "data_change_record",
              arrayOf(
                  "commit_timestamp",
                  TIME,
                  "record_sequence",
                  TEXT,
                  "server_transaction_id",
                  TEXT,
                  "table_name",
                  TEXT,
                  "column_types",
                  arrayOf(
                      "name",
                      TEXT,
                      "type",
                      JSON,
                      "is_primary_key",
                      FLAG,
                      "ordinal_position",
                      NUMBER),
                  "mods",
                  arrayOf("keys", JSON, "new_values", JSON, "old_values", JSON),
                  "mod_type",
                  TEXT,
                  "value_capture_type",
                  TEXT,
                  "number_of_records_in_transaction",
                  NUMBER,
                  "transaction_tag",
                  TEXT,
                  "is_last_record_in_transaction_in_partition",
                  FLAG,
                  "number_of_partitions_in_transaction",
                  NUMBER,
                  "is_system_transaction",
                  FLAG),
          "heartbeat_record", arrayOf("timestamp", TIME),
          "child_partitions_record",
              arrayOf(
                  "start_timestamp",
                  TIME,
                  "record_sequence",
                  TEXT,
                  "child_partitions",
                  arrayOf("token", TEXT)));

  /** One row's change in table t, whose column f is a FLOAT64. Keys and values are JSON. */
  public record Data(
      Instant at,
      String transaction,
      int sequence,
      String operation,
      String keys,
      String values,
      String tag) {
    public static Data insert(Instant at, String transaction, int sequence, long id) {
      return new Data(at, transaction, sequence, "INSERT", "{\"id\": \"" + id + "\"}", "{}", "");
    }

    String json() {
      return """
      {"data_change_record": {"commit_timestamp": "%s", "record_sequence": "%08d", "server_transaction_id": "%s",
       "table_name": "t", "column_types": [{"name": "f", "type": {"code": "FLOAT64"}}],
       "mods": [{"keys": %s, "new_values": %s, "old_values": {}}], "mod_type": "%s",
       "value_capture_type": "NEW_ROW", "number_of_records_in_transaction": 1, "transaction_tag": "%s"}}
      """
          .formatted(at, sequence, transaction, keys, values, operation, tag);
    }
  }

  private ScriptedRecords() {}

  public static String heartbeat(Instant at) {
    return Json.write(Map.of("heartbeat_record", Map.of("timestamp", at)));
  }

  public static String child(Instant at, String token) {
    return Json.write(
        Map.of(
            "child_partitions_record",
            Map.of(
                "start_timestamp",
                at,
                "record_sequence",
                "0",
                "child_partitions",
                List.of(Map.of("token", token)))));
  }

  public static Value asStruct(String json) {
    return convert(Json.read(json, JsonNode.class), STRUCT_TYPE);
  }

  private static Value convert(JsonNode node, Type type) {
    ListValue.Builder list = ListValue.newBuilder();
    switch (type.getCode()) {
      case ARRAY ->
          (node.isObject() ? List.of(node) : node)
              .forEach(item -> list.addValues(convert(item, type.getArrayElementType())));
      case STRUCT ->
          type.getStructType()
              .getFieldsList()
              .forEach(
                  field -> list.addValues(convert(node.path(field.getName()), field.getType())));
      case BOOL -> {
        return Value.newBuilder().setBoolValue(node.asBoolean()).build();
      }
      default -> {
        return Value.newBuilder()
            .setStringValue(type.equals(JSON) ? node.toString() : node.asString())
            .build();
      }
    }
    return Value.newBuilder().setListValue(list).build();
  }

  static Type scalar(TypeCode code) {
    return Type.newBuilder().setCode(code).build();
  }

  private static Type arrayOf(Object... namesAndTypes) {
    StructType.Builder struct = StructType.newBuilder();
    for (int i = 0; i < namesAndTypes.length; i += 2) {
      struct
          .addFieldsBuilder()
          .setName((String) namesAndTypes[i])
          .setType((Type) namesAndTypes[i + 1]);
    }
    return Type.newBuilder()
        .setCode(TypeCode.ARRAY)
        .setArrayElementType(Type.newBuilder().setCode(TypeCode.STRUCT).setStructType(struct))
        .build();
  }
}
