package dev.tideway.localstack.workflows;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;
import tools.jackson.dataformat.yaml.YAMLMapper;

/** Checks and compiles a whole source file, as a deploy would. */
final class Deployment {
  private static final YAMLMapper YAML =
      YAMLMapper.builder().enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION).build();

  private Deployment() {}

  /** Returns the main workflow. */
  static Routine compile(String yaml, Map<String, String> userEnvironment) {
    Map<String, Routine> routines = new LinkedHashMap<>();
    Scope scope = new Scope("the workflow", routines, List.of(), Set.of(), new ArrayList<>());
    checkEnvironment(userEnvironment, scope);
    scope.requireAtMost(Values.byteLength(yaml), Limits.SOURCE_BYTES, "bytes of source");
    read(yaml, scope)
        .forEachEntry((name, source) -> routines.put(name, new Routine(source, scope.at(name))));
    Routine main = routines.get("main");
    if (main == null) {
      throw scope.refusal("there is no main");
    }
    scope.requireAtMost(main.parameters.size(), 1, "parameters of main");
    routines.values().forEach(Routine::compile);
    scope.finalChecks().forEach(Runnable::run);
    return main;
  }

  private static JsonNode read(String yaml, Scope scope) {
    try {
      JsonNode source = YAML.readTree(yaml);
      if (!source.isArray()) {
        return source;
      }
      ObjectNode onlyMain = YAML.createObjectNode();
      onlyMain.putObject("main").set("steps", source);
      return onlyMain;
    } catch (JacksonException e) {
      throw scope.refusal("invalid YAML: " + e.getOriginalMessage());
    }
  }

  private static void checkEnvironment(Map<String, String> environment, Scope scope) {
    scope.requireAtMost(environment.size(), Limits.ENVIRONMENT_VARIABLES, "environment variables");
    environment.forEach((name, value) -> {
      scope.require(
          !name.matches("|(GOOGLE|WORKFLOWS)_.*"), "reserved environment variable '" + name + "'");
      scope.requireAtMost(
          Values.byteLength(name + "=" + value),
          Limits.ENVIRONMENT_VARIABLE_BYTES,
          "bytes in " + name);
    });
  }
}
