package dev.tideway.localstack.workflows;

import java.util.function.DoubleBinaryOperator;
import java.util.function.LongBinaryOperator;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.DoubleNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.StringNode;

/** What the operators do. None converts between strings and numbers. */
final class Operators {
  private Operators() {}

  static JsonNode apply(String operator, JsonNode left, JsonNode right) {
    return switch (operator) {
      case "+" ->
          left.isString()
              ? StringNode.valueOf(left.asString("") + Values.text(right))
              : arithmetic(left, right, Math::addExact, Double::sum);
      case "-" -> arithmetic(left, right, Math::subtractExact, (a, b) -> a - b);
      case "*" -> arithmetic(left, right, Math::multiplyExact, (a, b) -> a * b);
      case "/" -> DoubleNode.valueOf(Values.number(left) / Values.number(divisor(right)));
      case "//" -> arithmetic(left, divisor(right), Math::floorDiv, (a, b) -> Math.floor(a / b));
      case "%" -> arithmetic(left, divisor(right), (a, b) -> a % b, (a, b) -> a % b);
      case "==" -> BooleanNode.valueOf(equal(left, right));
      case "!=" -> BooleanNode.valueOf(!equal(left, right));
      case "<" -> BooleanNode.valueOf(compare(left, right) < 0);
      case "<=" -> BooleanNode.valueOf(compare(left, right) <= 0);
      case ">" -> BooleanNode.valueOf(compare(left, right) > 0);
      case ">=" -> BooleanNode.valueOf(compare(left, right) >= 0);
      case "in" -> BooleanNode.valueOf(contains(right, left));
      default -> throw new IllegalArgumentException(operator);
    };
  }

  /** Both {@code a.b} and {@code a[b]}. */
  static JsonNode element(JsonNode container, JsonNode key) {
    if (container.isArray()) {
      long index = Values.expect("integer", key).asLong(0);
      if (index < 0 || index >= container.size()) {
        throw WorkflowError.tagged("IndexError", "List index out of range: " + index);
      }
      return container.path((int) index);
    }
    if (!Values.expect("map", container).has(Values.text(key))) {
      throw WorkflowError.tagged("KeyError", "Key not found: " + key.asString(""));
    }
    return container.path(key.asString(""));
  }

  static boolean contains(JsonNode container, JsonNode item) {
    return container.isArray()
        ? container.valueStream().anyMatch(element -> same(element, item))
        : Values.expect("map", container).has(Values.text(item));
  }

  private static JsonNode arithmetic(
      JsonNode left,
      JsonNode right,
      LongBinaryOperator onIntegers,
      DoubleBinaryOperator onDoubles) {
    if (!Values.isInteger(left) || !Values.isInteger(right)) {
      return DoubleNode.valueOf(onDoubles.applyAsDouble(Values.number(left), Values.number(right)));
    }
    try {
      return LongNode.valueOf(onIntegers.applyAsLong(left.asLong(0), right.asLong(0)));
    } catch (ArithmeticException e) {
      throw WorkflowError.valueError("The result does not fit in 64 bits");
    }
  }

  private static JsonNode divisor(JsonNode value) {
    if (Values.number(value) == 0) {
      throw WorkflowError.tagged("ZeroDivisionError", "Division by zero");
    }
    return value;
  }

  private static int compare(JsonNode left, JsonNode right) {
    return Values.isInteger(left) && Values.isInteger(right)
        ? Long.compare(left.asLong(0), right.asLong(0))
        : (int) Math.signum(Values.number(left) - Values.number(right));
  }

  /** Anything may be compared with null, but otherwise only like with like. */
  private static boolean equal(JsonNode left, JsonNode right) {
    if (!left.isNull() && !right.isNull() && left.getNodeType() != right.getNodeType()) {
      throw Values.unexpected(Values.typeOf(left), right);
    }
    return same(left, right);
  }

  private static boolean same(JsonNode left, JsonNode right) {
    return left.equals(
        (a, b) -> a.isNumber() && b.isNumber() ? compare(a, b) : a.equals(b) ? 0 : 1, right);
  }
}
