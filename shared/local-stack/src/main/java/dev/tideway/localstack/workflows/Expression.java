package dev.tideway.localstack.workflows;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** A checked value of the source, ready to be computed. */
interface Expression {
  JsonNode evaluate(Frame frame);

  /** Compiles a YAML value, in which any string may be an expression. */
  static Expression compile(JsonNode source, Scope scope) {
    if (source.isArray()) {
      return list(source.valueStream().map(element -> compile(element, scope)).toList());
    }
    if (source.isObject()) {
      return map(source, scope);
    }
    String text = source.asString("");
    if (!text.contains("${")) {
      return frame -> source;
    }
    scope.require(
        text.startsWith("${") && text.endsWith("}"),
        "an expression must be the whole value: " + text);
    return new ExpressionParser(text.substring(2, text.length() - 1), scope).parse();
  }

  static Expression list(List<Expression> elements) {
    return frame -> Values.JSON.createArrayNode().addAll(evaluateAll(elements, frame));
  }

  static List<JsonNode> evaluateAll(List<Expression> expressions, Frame frame) {
    return expressions.stream().map(expression -> expression.evaluate(frame)).toList();
  }

  private static Expression map(JsonNode source, Scope scope) {
    Map<String, Expression> fields = new LinkedHashMap<>();
    source.forEachEntry((key, value) -> {
      scope.require(!key.contains("${"), "computed keys are not supported: " + key);
      fields.put(key, compile(value, scope));
    });
    return frame -> {
      ObjectNode map = Values.JSON.createObjectNode();
      fields.forEach((key, value) -> map.set(key, value.evaluate(frame)));
      return map;
    };
  }
}
