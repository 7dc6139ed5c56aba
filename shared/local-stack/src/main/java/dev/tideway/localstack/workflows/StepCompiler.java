package dev.tideway.localstack.workflows;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Compiles the steps of one workflow or subworkflow. Each named step counts once toward the step
 * limit, and so does each jump, {@code try}, body of a {@code try}, {@code retry} and {@code
 * except}.
 */
final class StepCompiler {
  /** Each action, and the keys that may stand beside it. */
  private static final Map<String, Set<String>> ACTIONS =
      Map.of(
          "assign", Set.of("next"),
          "call", Set.of("args", "result", "next"),
          "switch", Set.of("next"),
          "steps", Set.of("next"),
          "try", Set.of("retry", "except", "next"),
          "raise", Set.of(),
          "return", Set.of());

  private static final int STEPS_PER_TRY = 2;
  private static final int STEPS_PER_RETRY_BLOCK = 3;

  private final Set<String> stepNames = new HashSet<>(Set.of("end", "break", "continue"));

  Step sequence(JsonNode source, Scope outer) {
    List<Map.Entry<String, JsonNode>> items = outer.namedItems(source);
    List<String> names = items.stream().map(Map.Entry::getKey).toList();
    names.forEach(
        name -> outer.require(stepNames.add(name), "the step name " + name + " is taken"));
    Scope scope = outer.withJumpTargets(Set.copyOf(names));
    List<Step> steps =
        items.stream().map(item -> step(item.getValue(), scope.at(item.getKey()))).toList();
    return frame -> {
      int position = 0;
      while (position < steps.size()) {
        if (Thread.interrupted()) {
          throw new InterruptedException();
        }
        frame.run.countSteps(1);
        Step.Outcome outcome = steps.get(position).run(frame);
        if (outcome instanceof Step.Proceed) {
          position++;
        } else if (outcome instanceof Step.Jump jump && names.contains(jump.target())) {
          position = names.indexOf(jump.target());
        } else {
          return outcome;
        }
      }
      return Step.PROCEED;
    };
  }

  private Step step(JsonNode source, Scope scope) {
    Optional<String> action =
        source.propertyStream().map(Map.Entry::getKey).filter(ACTIONS::containsKey).findFirst();
    if (action.isEmpty()) {
      scope.requireKeys(source, Set.of("next"), Set.of());
      return jump(source.path("next").asString(""), scope);
    }
    scope.requireKeys(source, Set.of(action.get()), ACTIONS.getOrDefault(action.get(), Set.of()));
    Step body = action(action.get(), source, scope);
    if (!source.has("next")) {
      return body;
    }
    Step jump = jump(source.path("next").asString(""), scope);
    return frame -> {
      Step.Outcome outcome = body.run(frame);
      return outcome instanceof Step.Proceed ? jump.run(frame) : outcome;
    };
  }

  private Step action(String action, JsonNode source, Scope scope) {
    JsonNode operand = source.path(action);
    return switch (action) {
      case "assign" -> assign(operand, scope);
      case "call" -> Calls.compile(source, scope);
      case "switch" -> choose(operand, scope);
      case "steps" -> sequence(operand, scope);
      case "try" -> attempt(source, scope);
      case "raise" -> raise(Expression.compile(operand, scope));
      case "return" -> finish(Expression.compile(operand, scope));
      default -> throw new IllegalArgumentException(action);
    };
  }

  private static Step jump(String target, Scope scope) {
    boolean ends = target.equals("end");
    scope.require(ends || scope.jumpTargets().contains(target), "unknown jump target " + target);
    return frame -> {
      frame.run.countSteps(1);
      return ends ? new Step.Return(NullNode.getInstance()) : new Step.Jump(target);
    };
  }

  private static Step finish(Expression value) {
    return frame -> new Step.Return(value.evaluate(frame));
  }

  private static Step raise(Expression error) {
    return frame -> {
      JsonNode payload = error.evaluate(frame);
      throw payload.isString() || payload.isObject()
          ? WorkflowError.raised(payload)
          : Values.unexpected("a string or map", payload);
    };
  }

  private static Step assign(JsonNode source, Scope scope) {
    record Assignment(String variable, Expression value) {}
    scope.requireAtMost(source.size(), Limits.ASSIGNMENTS, "assignments");
    List<Assignment> assignments =
        scope.namedItems(source).stream()
            .map(item ->
                new Assignment(
                    scope.declareVariable(item.getKey()),
                    Expression.compile(item.getValue(), scope)))
            .toList();
    return frame -> {
      assignments.forEach(each -> frame.set(each.variable(), each.value().evaluate(frame)));
      return Step.PROCEED;
    };
  }

  private Step choose(JsonNode source, Scope scope) {
    record Branch(Expression condition, Step step) {}
    scope.require(source.isArray() && !source.isEmpty(), "switch needs a list of conditions");
    scope.requireAtMost(source.size(), Limits.CONDITIONS, "conditions");
    List<Branch> branches = new ArrayList<>();
    for (JsonNode entry : source) {
      scope.require(entry.has("condition"), "missing key condition");
      ObjectNode rest = (ObjectNode) entry.deepCopy();
      branches.add(
          new Branch(Expression.compile(rest.remove("condition"), scope), step(rest, scope)));
    }
    return frame -> {
      for (Branch branch : branches) {
        if (Values.truth(branch.condition().evaluate(frame))) {
          return branch.step().run(frame);
        }
      }
      return Step.PROCEED;
    };
  }

  private Step attempt(JsonNode source, Scope scope) {
    scope.require(source.has("retry") || source.has("except"), "try needs retry or except");
    Step attempt = counted(STEPS_PER_TRY, step(source.path("try"), scope));
    if (source.has("retry")) {
      attempt =
          counted(
              STEPS_PER_RETRY_BLOCK,
              Retry.around(attempt, source.path("retry"), scope.at("retry")));
    }
    return source.has("except")
        ? except(attempt, source.path("except"), scope.at("except"))
        : attempt;
  }

  private static Step counted(int steps, Step body) {
    return frame -> {
      frame.run.countSteps(steps);
      return body.run(frame);
    };
  }

  /** Variables first assigned in the handler, and the error itself, exist only there. */
  private Step except(Step attempt, JsonNode source, Scope outer) {
    Scope scope = outer.withOwnVariables();
    scope.requireKeys(source, Set.of("as", "steps"), Set.of());
    String errorVariable = scope.declareVariable(source.path("as").asString(""));
    Step handler = counted(1, sequence(source.path("steps"), scope));
    return frame -> {
      try {
        return attempt.run(frame);
      } catch (WorkflowError error) {
        if (!error.catchable) {
          throw error;
        }
        try {
          frame.set(errorVariable, error.payload);
          return handler.run(frame);
        } finally {
          frame.forgetAllBut(outer.visibleVariables());
        }
      }
    };
  }
}
