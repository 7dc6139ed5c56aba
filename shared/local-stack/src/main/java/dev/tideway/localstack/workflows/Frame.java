package dev.tideway.localstack.workflows;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;

/** The variables of one invocation of a workflow or subworkflow. */
final class Frame {
  /** A value's length as JSON stands in for the service's unpublished measure of memory. */
  private record Variable(JsonNode value, int bytes) {}

  final Run run;
  final int depth;
  private final Map<String, Variable> variables = new HashMap<>();

  Frame(Run run, int depth) {
    this.run = run;
    this.depth = depth;
  }

  JsonNode get(String name) {
    Variable variable = variables.get(name);
    if (variable == null) {
      throw WorkflowError.tagged("KeyError", "The variable " + name + " has no value yet");
    }
    return variable.value();
  }

  void set(String name, JsonNode value) {
    Variable variable =
        new Variable(Values.withinStringLimit(value), Values.byteLength(value.toString()));
    forget(name);
    variables.put(name, variable);
    run.allocate(variable.bytes());
  }

  void forgetAllBut(Set<String> kept) {
    Set.copyOf(variables.keySet()).stream()
        .filter(name -> !kept.contains(name))
        .forEach(this::forget);
  }

  private void forget(String name) {
    Variable variable = variables.remove(name);
    if (variable != null) {
      run.release(variable.bytes());
    }
  }
}
