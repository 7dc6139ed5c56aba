package dev.tideway.localstack.workflows;

import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/** What a {@code call} step may call. */
final class Calls {
  private static final String CREATE_EXECUTION =
      "googleapis.workflowexecutions.v1.projects.locations.workflows.executions.create";

  private interface Callee {
    JsonNode call(Frame frame, JsonNode arguments) throws InterruptedException;
  }

  private Calls() {}

  static Step compile(JsonNode source, Scope scope) {
    JsonNode argumentSource =
        source.has("args") ? source.path("args") : Values.JSON.createObjectNode();
    Callee callee = callee(source.path("call").asString(""), argumentSource, scope);
    Expression arguments = Expression.compile(argumentSource, scope);
    Optional<String> variable =
        source.optional("result").map(name -> scope.declareVariable(name.asString("")));
    return frame -> {
      JsonNode result = callee.call(frame, arguments.evaluate(frame));
      variable.ifPresent(name -> frame.set(name, result));
      return Step.PROCEED;
    };
  }

  private static Callee callee(String name, JsonNode source, Scope scope) {
    return switch (name) {
      case "http.post" -> {
        HttpPost.check(source, scope);
        yield (frame, arguments) -> HttpPost.send(arguments);
      }
      case "sys.sleep" -> sleep(source, scope);
      case CREATE_EXECUTION -> createExecution(source, scope);
      default -> subworkflow(name, source, scope);
    };
  }

  private static Callee sleep(JsonNode source, Scope scope) {
    scope.requireKeys(source, Set.of("seconds"), Set.of());
    return (frame, arguments) -> {
      Thread.sleep(
          Values.seconds("seconds", arguments.path("seconds"), Limits.SLEEP_SECONDS).toMillis());
      return NullNode.getInstance();
    };
  }

  private static Callee createExecution(JsonNode source, Scope scope) {
    scope.requireKeys(source, Set.of("parent", "body", "connector_params"), Set.of());
    scope.requireKeys(source.path("body"), Set.of("argument"), Set.of());
    scope.requireKeys(source.path("connector_params"), Set.of("skip_polling"), Set.of());
    scope.require(
        source.at("/connector_params/skip_polling").booleanValue(false),
        "only skip_polling: true is supported");
    return (frame, arguments) -> {
      String argument = Values.text(arguments.at("/body/argument"));
      String name = frame.run.startExecution.apply(Values.text(arguments.path("parent")), argument);
      return Values.JSON
          .createObjectNode()
          .put("name", name)
          .put("argument", argument)
          .put("state", "ACTIVE");
    };
  }

  private static Callee subworkflow(String name, JsonNode source, Scope scope) {
    Routine routine = scope.routines().get(name);
    if (routine == null || name.equals("main")) {
      throw scope.refusal("unknown or unsupported call " + name);
    }
    scope.requireKeys(source, routine.parameters, Set.of());
    return (frame, arguments) ->
        routine.invoke(frame, routine.parameters.stream().map(arguments::path).toList());
  }
}
