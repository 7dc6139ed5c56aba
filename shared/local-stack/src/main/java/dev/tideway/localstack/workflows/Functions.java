package dev.tideway.localstack.workflows;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Doubles;
import com.google.common.primitives.Longs;
import java.util.List;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.UnaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.BinaryNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.StringNode;

/** The functions that an expression may call. */
final class Functions {
  record Function(
      int fewestArguments, int mostArguments, BiFunction<Run, List<JsonNode>, JsonNode> body) {}

  static final Map<String, Function> BY_NAME =
      Map.ofEntries(
          Map.entry("int", unary(Functions::toInteger)),
          Map.entry("double", unary(Functions::toDouble)),
          Map.entry("string", unary(Functions::toText)),
          Map.entry("len", unary(Functions::length)),
          Map.entry("keys", unary(Functions::keys)),
          Map.entry("get_type", unary(value -> StringNode.valueOf(Values.typeOf(value)))),
          Map.entry(
              "default",
              new Function(2, 2, (run, values) -> values.get(values.getFirst().isNull() ? 1 : 0))),
          Map.entry(
              "if",
              new Function(
                  3, 3, (run, values) -> values.get(Values.truth(values.getFirst()) ? 1 : 2))),
          Map.entry("json.decode", unary(Functions::decodeJson)),
          Map.entry("json.encode_to_string", unary(value -> StringNode.valueOf(value.toString()))),
          Map.entry(
              "map.get",
              new Function(2, 2, (run, values) -> lookUp(values.getFirst(), values.get(1)))),
          Map.entry("sys.get_env", new Function(1, 2, Functions::environmentVariable)));

  private Functions() {}

  private static Function unary(UnaryOperator<JsonNode> body) {
    return new Function(1, 1, (run, values) -> body.apply(values.getFirst()));
  }

  private static JsonNode toInteger(JsonNode value) {
    if (!value.isString()) {
      return Values.isInteger(value) ? value : LongNode.valueOf((long) Values.number(value));
    }
    Long parsed = Longs.tryParse(value.asString(""));
    if (parsed == null) {
      throw WorkflowError.valueError("Not an integer: " + value);
    }
    return LongNode.valueOf(parsed);
  }

  private static JsonNode toDouble(JsonNode value) {
    if (!value.isString()) {
      return DoubleNode.valueOf(Values.number(value));
    }
    Double parsed = Doubles.tryParse(value.asString(""));
    if (parsed == null) {
      throw WorkflowError.valueError("Not a number: " + value);
    }
    return DoubleNode.valueOf(parsed);
  }

  private static JsonNode toText(JsonNode value) {
    if (!value.isNumber() && !value.isBoolean()) {
      throw Values.unexpected("a number or boolean", value);
    }
    return StringNode.valueOf(value.asString(""));
  }

  private static JsonNode length(JsonNode value) {
    return LongNode.valueOf(
        value.isContainer() ? value.size() : Values.text(value).codePoints().count());
  }

  private static JsonNode keys(JsonNode map) {
    ArrayNode keys = Values.JSON.createArrayNode();
    Values.expect("map", map).propertyStream().map(Map.Entry::getKey).sorted().forEach(keys::add);
    return keys;
  }

  private static JsonNode decodeJson(JsonNode value) {
    return Values.parse(
        value instanceof BinaryNode bytes
            ? new String(bytes.binaryValue(), UTF_8)
            : Values.text(value));
  }

  /** The key may be a list of keys that leads into nested maps. */
  private static JsonNode lookUp(JsonNode map, JsonNode key) {
    JsonNode found = map;
    for (JsonNode part : key.isArray() ? key : List.of(key)) {
      found = found.path(Values.text(part));
    }
    return found.isMissingNode() ? NullNode.getInstance() : found;
  }

  private static JsonNode environmentVariable(Run run, List<JsonNode> values) {
    JsonNode fallback =
        values.size() == 2 ? Values.expect("string", values.get(1)) : NullNode.getInstance();
    String value = run.environment.get(Values.text(values.getFirst()));
    return value == null ? fallback : StringNode.valueOf(value);
  }
}
