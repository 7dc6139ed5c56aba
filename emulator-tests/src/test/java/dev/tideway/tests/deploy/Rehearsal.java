package dev.tideway.tests.deploy;

import dev.tideway.core.Json;
import dev.tideway.functions.Deployment;
import dev.tideway.gcp.CloudMetrics;
import dev.tideway.gcp.CloudTaskQueue;
import dev.tideway.gcp.CloudWorkflow;
import dev.tideway.localstack.ChildProcess;
import dev.tideway.localstack.FunctionServer;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.tasks.TasksStandIn;
import dev.tideway.localstack.workflows.WorkflowsApi;
import dev.tideway.localstack.workflows.WorkflowsStandIn;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/**
 * Runs components on this machine with Terraform's entry points, variables, workflow and metadata
 * table. Only the settings and the addresses are replaced.
 */
final class Rehearsal implements AutoCloseable {
  private static final Path JAR = Terraform.ROOT.resolve("functions/target/tideway-functions.jar");

  final Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "EU");
  final LocalStack stack = Servers.newStack();
  final MetricsServer metrics = new MetricsServer();

  private final Map<String, String> addresses = new HashMap<>();
  private final List<WorkflowsApi> workflows = new ArrayList<>();

  Rehearsal() throws IOException {
    scenario
        .source("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(4))")
        .spanner(
            "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v STRING(5)) PRIMARY KEY (migration_shard_id, id)");
    String ddl = Deployed.only("google_spanner_database").at("/ddl/0").asString();
    Servers.spanner()
        .createDatabase(
            Servers.PROJECT, Servers.INSTANCE, scenario.name + "-meta", false, List.of(ddl));
    scenario.environment().put(CloudMetrics.EMULATOR_VARIABLE, metrics.host());
  }

  private Map<String, String> environment(String component) {
    Map<String, String> variables = Deployed.environment(component);
    // The local stack chooses a collector of its own.
    variables.remove("JAVA_TOOL_OPTIONS");
    variables.replace(Deployment.SETTINGS, Json.write(scenario.settings));
    addresses.forEach(variables::replace);
    variables.putAll(scenario.environment());
    return variables;
  }

  FunctionServer function(String component) {
    return stack.startFunction(JAR, Deployed.entryPoint(component), environment(component));
  }

  ChildProcess poller() {
    return stack.startJava("poller", JAR, Deployed.entryPoint("poller"), environment("poller"));
  }

  /** Deploys both functions of the copy, and its workflow, which hands over after each round. */
  void deployCopy() {
    String tasks = stack.startTasks(TasksStandIn.Options.defaults()).host();
    scenario.environment().put(CloudTaskQueue.EMULATOR_VARIABLE, tasks);
    addresses.put(Deployment.COPY_URL, function("copy").url().toString());
    String control = function("control").url().toString();
    deployWorkflow(
        source -> source,
        Map.of(Deployment.CONTROL_URL, control, "TIDEWAY_ROUNDS_PER_EXECUTION", "0"));
  }

  void deployWorkflow(UnaryOperator<String> edit, Map<String, String> changedVariables) {
    Map<String, String> variables = Deployed.environment("workflow");
    variables.putAll(changedVariables);
    String source = Deployed.only("google_workflows_workflow").path("source_contents").asString();
    WorkflowsApi api = new WorkflowsApi(edit.apply(source), variables);
    workflows.add(api);
    scenario.environment().put(CloudWorkflow.EMULATOR_VARIABLE, api.host());
    scenario.settings.put("workflow", WorkflowsStandIn.WORKFLOW_PATH);
  }

  @Override
  public void close() {
    try (scenario;
        metrics;
        stack) {
      workflows.forEach(WorkflowsApi::close);
    }
  }
}
