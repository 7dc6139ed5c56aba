package dev.tideway.localstack.workflows;

import com.google.common.base.Splitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.BooleanNode;
import tools.jackson.databind.node.LongNode;
import tools.jackson.databind.node.StringNode;

/** Parses the text between <code>${</code> and <code>}</code>. */
final class ExpressionParser {
  /** Loosest first. {@code not} binds tighter than all of these, unlike in Python. */
  private static final List<Set<String>> PRECEDENCE =
      List.of(
          Set.of("or"),
          Set.of("and"),
          Set.of("==", "!=", "<", "<=", ">", ">=", "in"),
          Set.of("+", "-"),
          Set.of("*", "/", "//", "%"));

  private static final Set<String> CONSTANTS =
      Set.of("true", "True", "TRUE", "false", "False", "FALSE", "null");

  private final Tokens tokens;
  private final Scope scope;

  ExpressionParser(String text, Scope scope) {
    scope.requireAtMost(text.length(), Limits.EXPRESSION_CHARACTERS, "characters in an expression");
    this.tokens = new Tokens(text, scope);
    this.scope = scope;
  }

  Expression parse() {
    Expression whole = binary(0);
    tokens.require(tokens.peek().isEmpty(), "unexpected " + tokens.peek());
    return frame -> Values.withinStringLimit(whole.evaluate(frame));
  }

  private Expression binary(int level) {
    if (level == PRECEDENCE.size()) {
      return unary();
    }
    Expression left = binary(level + 1);
    while (PRECEDENCE.get(level).contains(tokens.peek())) {
      left = combine(left, tokens.take(), binary(level + 1));
    }
    return left;
  }

  private static Expression combine(Expression left, String operator, Expression right) {
    return switch (operator) {
      case "and" -> frame -> BooleanNode.valueOf(holds(left, frame) && holds(right, frame));
      case "or" -> frame -> BooleanNode.valueOf(holds(left, frame) || holds(right, frame));
      default -> frame -> Operators.apply(operator, left.evaluate(frame), right.evaluate(frame));
    };
  }

  private static boolean holds(Expression condition, Frame frame) {
    return Values.truth(condition.evaluate(frame));
  }

  private Expression unary() {
    if (tokens.skip("-")) {
      return combine(frame -> LongNode.valueOf(0), "-", unary());
    }
    if (tokens.skip("not")) {
      Expression operand = unary();
      return frame -> BooleanNode.valueOf(!holds(operand, frame));
    }
    Expression value = primary();
    while (true) {
      if (tokens.skip(".")) {
        value = fields(value, Splitter.on('.').splitToList(tokens.take()));
      } else if (tokens.skip("[")) {
        value = element(value, enclosed("]"));
      } else {
        return value;
      }
    }
  }

  private Expression primary() {
    String token = tokens.take();
    if (token.equals("(")) {
      return enclosed(")");
    }
    if (token.equals("[")) {
      return Expression.list(commaSeparated("]"));
    }
    if (CONSTANTS.contains(token)) {
      return literal(token.toLowerCase(Locale.ROOT));
    }
    if (token.startsWith("\"") || Character.isDigit(token.charAt(0))) {
      return literal(token);
    }
    if (tokens.skip("(")) {
      return invocation(token, commaSeparated(")"));
    }
    List<String> names = Splitter.on('.').splitToList(token);
    String variable = names.getFirst();
    tokens.require(variable.matches(Tokens.NAME), "unexpected " + token);
    scope.useVariable(variable);
    return fields(frame -> frame.get(variable), names.subList(1, names.size()));
  }

  private Expression literal(String json) {
    try {
      JsonNode value = Values.parse(json);
      tokens.require(!value.isBigInteger(), json + " does not fit in 64 bits");
      return frame -> value;
    } catch (WorkflowError malformed) {
      throw tokens.refusal("cannot read " + json);
    }
  }

  private Expression invocation(String name, List<Expression> arguments) {
    Functions.Function function = Functions.BY_NAME.get(name);
    if (function == null) {
      throw tokens.refusal("unknown function " + name);
    }
    tokens.require(
        arguments.size() >= function.fewestArguments()
            && arguments.size() <= function.mostArguments(),
        "wrong number of arguments for " + name);
    // A standard library function counts as a step; a built-in helper does not.
    int steps = name.contains(".") ? 1 : 0;
    return frame -> {
      frame.run.countSteps(steps);
      return function.body().apply(frame.run, Expression.evaluateAll(arguments, frame));
    };
  }

  private Expression fields(Expression container, List<String> names) {
    Expression value = container;
    for (String name : names) {
      tokens.require(name.matches(Tokens.NAME), "unexpected " + name);
      value = element(value, frame -> StringNode.valueOf(name));
    }
    return value;
  }

  private static Expression element(Expression container, Expression key) {
    return frame -> Operators.element(container.evaluate(frame), key.evaluate(frame));
  }

  private Expression enclosed(String closer) {
    Expression inner = binary(0);
    tokens.expect(closer);
    return inner;
  }

  private List<Expression> commaSeparated(String closer) {
    List<Expression> elements = new ArrayList<>();
    while (!tokens.skip(closer)) {
      if (!elements.isEmpty()) {
        tokens.expect(",");
      }
      elements.add(binary(0));
    }
    return elements;
  }
}
