package dev.tideway.localstack.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;

/** A workflow's values are JSON trees that nothing modifies. These are their types and checks. */
final class Values {
  static final ObjectMapper JSON = new ObjectMapper();

  private Values() {}

  static boolean isInteger(JsonNode value) {
    return value.isIntegralNumber() && value.canConvertToLong();
  }

  static String typeOf(JsonNode value) {
    return switch (value.getNodeType()) {
      case NUMBER -> isInteger(value) ? "integer" : "double";
      case STRING -> "string";
      case BOOLEAN -> "boolean";
      case ARRAY -> "list";
      case OBJECT -> "map";
      case BINARY -> "bytes";
      case NULL, MISSING, POJO -> "null";
    };
  }

  static JsonNode expect(String type, JsonNode value) {
    if (!typeOf(value).equals(type)) {
      throw unexpected(type, value);
    }
    return value;
  }

  static WorkflowError unexpected(String expected, JsonNode value) {
    return WorkflowError.typeError("Expected " + expected + " but got " + typeOf(value));
  }

  static String text(JsonNode value) {
    return expect("string", value).asString("");
  }

  static boolean truth(JsonNode value) {
    return expect("boolean", value).asBoolean(false);
  }

  static double number(JsonNode value) {
    if (!value.isNumber()) {
      throw unexpected("a number", value);
    }
    return value.asDouble();
  }

  static Duration seconds(String name, JsonNode value, int most) {
    double seconds = number(value);
    if (seconds < 0 || seconds > most) {
      throw WorkflowError.valueError(name + " must be from 0 to " + most + ", not " + value);
    }
    return Duration.ofMillis((long) Math.ceil(seconds * 1000));
  }

  static JsonNode parse(String json) {
    try {
      return JSON.readValue(json, JsonNode.class);
    } catch (JacksonException e) {
      throw WorkflowError.valueError("Not JSON: " + e.getOriginalMessage());
    }
  }

  static int byteLength(String text) {
    return text.getBytes(UTF_8).length;
  }

  /** Returns the value, provided that no string in it is too long. */
  static JsonNode withinStringLimit(JsonNode value) {
    if (value.isString() && byteLength(value.asString("")) > Limits.STRING_BYTES) {
      throw WorkflowError.overLimit("A string's bytes", Limits.STRING_BYTES);
    }
    value.forEach(Values::withinStringLimit);
    return value;
  }
}
