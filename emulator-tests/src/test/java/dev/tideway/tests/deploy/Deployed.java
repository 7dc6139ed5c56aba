package dev.tideway.tests.deploy;

import static com.google.common.collect.MoreCollectors.onlyElement;

import com.google.common.base.Suppliers;
import dev.tideway.core.Json;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** What tests/deployment.tftest.hcl creates against the mocked provider. */
final class Deployed {
  static final String TEST_FILE = "deployment.tftest.hcl";
  static final String FUNCTION = "google_cloudfunctions2_function";

  private static final Supplier<List<JsonNode>> RESOURCES = Suppliers.memoize(Deployed::apply);

  private Deployed() {}

  private static List<JsonNode> apply() {
    String state =
        Terraform.shared()
            .test(TEST_FILE, "-json", "-verbose")
            .lines()
            .filter(line -> line.contains("\"test_state\""))
            .collect(onlyElement());
    return within(Json.read(state, JsonNode.class).requiredAt("/test_state/root_module")).toList();
  }

  private static Stream<JsonNode> within(JsonNode module) {
    return Stream.concat(
        module.path("resources").valueStream(),
        module.path("child_modules").valueStream().flatMap(Deployed::within));
  }

  /** The attributes of the resources whose type matches a pattern. */
  static List<JsonNode> all(String type) {
    return RESOURCES.get().stream()
        .filter(resource -> resource.path("type").asString().matches(type))
        .map(resource -> resource.path("values"))
        .toList();
  }

  static JsonNode only(String type) {
    return all(type).stream().collect(onlyElement());
  }

  static JsonNode named(String type, String name) {
    return all(type).stream()
        .filter(resource -> resource.path("name").asString().equals(name))
        .collect(onlyElement());
  }

  static JsonNode service(String component) {
    return named(FUNCTION, "tideway-" + component).requiredAt("/service_config/0");
  }

  static JsonNode pollerContainer() {
    return only("google_cloud_run_v2_service").requiredAt("/template/0/containers/0");
  }

  static String entryPoint(String component) {
    return component.equals("poller")
        ? pollerContainer().requiredAt("/args/0").asString().replaceFirst(".* ", "")
        : named(FUNCTION, "tideway-" + component).at("/build_config/0/entry_point").asString();
  }

  static Map<String, String> environment(String component) {
    Map<String, String> variables = new TreeMap<>();
    if (component.equals("poller")) {
      pollerContainer()
          .path("env")
          .forEach(entry ->
              variables.put(entry.path("name").asString(), entry.path("value").asString()));
    } else {
      (component.equals("workflow")
              ? only("google_workflows_workflow").path("user_env_vars")
              : service(component).path("environment_variables"))
          .forEachEntry((name, value) -> variables.put(name, value.asString()));
    }
    return variables;
  }
}
