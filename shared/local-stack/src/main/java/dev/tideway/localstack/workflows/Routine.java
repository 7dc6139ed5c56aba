package dev.tideway.localstack.workflows;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/**
 * The main workflow or a subworkflow. It is declared before any is compiled, so calls can recur.
 */
final class Routine {
  final List<String> parameters = new ArrayList<>();
  private final JsonNode steps;
  private final Scope scope;
  private Step body = frame -> Step.PROCEED;

  Routine(JsonNode source, Scope outer) {
    scope = outer.withOwnVariables();
    scope.requireKeys(source, Set.of("steps"), Set.of("params"));
    scope.require(
        !source.has("params") || source.path("params").isArray(), "params must be a list");
    source.path("params").forEach(name -> parameters.add(scope.declareVariable(name.asString(""))));
    steps = source.path("steps");
  }

  void compile() {
    body = new StepCompiler().sequence(steps, scope);
  }

  /** The arguments are in the order of the parameters. */
  JsonNode invoke(Frame caller, List<JsonNode> arguments) throws InterruptedException {
    if (caller.depth == Limits.CALL_DEPTH) {
      throw WorkflowError.tagged(
          "RecursionError", "The call depth exceeded the limit of " + Limits.CALL_DEPTH);
    }
    Frame frame = new Frame(caller.run, caller.depth + 1);
    try {
      for (int i = 0; i < parameters.size(); i++) {
        frame.set(parameters.get(i), arguments.get(i));
      }
      return body.run(frame) instanceof Step.Return returned
          ? returned.value()
          : NullNode.getInstance();
    } finally {
      frame.forgetAllBut(Set.of());
    }
  }
}
