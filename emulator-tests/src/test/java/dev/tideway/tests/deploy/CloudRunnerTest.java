package dev.tideway.tests.deploy;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.Json;
import dev.tideway.functions.Deployment;
import dev.tideway.gcp.CloudWorkflow;
import dev.tideway.localstack.workflows.WorkflowsStandIn;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** {@code copy --runner=cloud}, through Google's clients, against the Workflows stand-in. */
@Order(5)
class CloudRunnerTest {
  private final Rehearsal rehearsal;
  private final Scenario scenario;

  CloudRunnerTest() throws IOException {
    rehearsal = new Rehearsal();
    scenario = rehearsal.scenario;
  }

  @AfterEach
  void tearDown() {
    rehearsal.close();
  }

  private Result copy(String... more) {
    scenario.settings.put("runner", "cloud");
    return scenario.run("copy", more);
  }

  @Test
  void followsACopyThroughItsRefusalItsStallAndItsSuccessors() {
    scenario.source("INSERT INTO t SELECT i, 'v' FROM generate_series(1, 100) i");
    rehearsal.deployCopy();

    assertThat(copy("--tables=absent").expect(2).err()).contains("absent");

    // With a file where its folder should be, the report cannot be stored.
    String blocked = "--outputDirectory=" + scenario.write("blocked", "");
    Result stalled = copy(blocked).expect(1);
    assertThat(stalled.json().path("state").asString()).isEqualTo("STALLED");
    assertThat(stalled.err().lines().filter(line -> line.startsWith("Following")))
        .hasSizeGreaterThan(1);

    assertThat(copy().expect(0).counts()).containsExactly(200L, 200L, 0L, 0L);
    Comparisons.assertEqual(scenario, "t");
    assertThat(rehearsal.metrics.values)
        .containsEntry("copy/rows{outcome=written}", 200.0)
        .containsEntry("copy/rows{outcome=rejected}", 0.0)
        .containsEntry("copy/progress{}", 1.0);
  }

  @Test
  void startsNothingThatItCannotVouchFor() {
    assertThat(copy("--region=us-central1").expect(2).err()).contains("SPANNER_EMULATOR_HOST");

    rehearsal.deployWorkflow(source -> source, Map.of(Deployment.VERSION, "0.0.1"));
    assertThat(copy().expect(2).err()).contains("of version 0.0.1", Deployment.version());

    rehearsal.deployWorkflow(source -> source.replace("timeout: 900", "timeout: 9"), Map.of());
    assertThat(copy().expect(2).err()).contains("differs from this build's workflow");
    assertThat(copy("--workflow=other").expect(2).err()).contains("--region is required");
    assertThat(copy("--workflow=other", "--region=us-east1").expect(2).err())
        .contains("no workflow projects/test/locations/us-east1/workflows/other");
    assertThat(copy("--password=hunter2").expect(2).err())
        .contains("plain text")
        .doesNotContain("hunter2");
    assertThat(scenario.run("replicate").expect(2).err()).contains("--runner=cloud is for copy");
    assertThat(scenario.metadata()).isEmpty();
  }

  @Test
  void stoppingTheCommandCancelsTheExecution() {
    var control = rehearsal.function("copy");
    // With nothing behind its URL, the workflow keeps retrying.
    control.process().kill();
    rehearsal.deployWorkflow(
        source -> source, Map.of(Deployment.CONTROL_URL, control.url().toString()));

    try (Launched command = scenario.launch("copy", "--runner=cloud");
        var workflow = new CloudWorkflow(scenario.environment(), WorkflowsStandIn.WORKFLOW_PATH)) {
      await().until(() -> command.err().contains("Following"));
      String execution = command.err().replaceFirst("(?s).*Following (\\S+)\\.\\s.*", "$1");
      assertThat(workflow.ending(execution)).isEmpty();

      command.stop().expect(1);

      assertThatThrownBy(() -> workflow.ending(execution)).hasMessageContaining("CANCELLED");
    }
  }

  @Test
  void theWorkflowVerifiesAsItsLastStep() {
    scenario.source("INSERT INTO t SELECT i, 'v' FROM generate_series(1, 100) i");
    scenario.transact("INSERT INTO t (migration_shard_id, id) VALUES ('eu', 0)");
    rehearsal.deployCopy();
    try (var workflow = new CloudWorkflow(scenario.environment(), WorkflowsStandIn.WORKFLOW_PATH)) {
      JsonNode result =
          Json.read(
              Json.write(Map.of("successor", workflow.start("{\"verify\": \"after\"}"))),
              JsonNode.class);
      while (result.has("successor")) {
        String execution = result.path("successor").asString();
        result =
            Json.read(
                await()
                    .until(() -> workflow.ending(execution), Optional::isPresent)
                    .orElseThrow()
                    .json(),
                JsonNode.class);
      }
      assertThat(result.path("written").asLong()).isEqualTo(200);
      assertThat(result.path("kinds")).hasToString("{\"EXTRA\":1}");
    }
    scenario.settings.put("runner", "cloud");
    assertThat(scenario.run("verify").expect(3).number("extra")).isEqualTo(1);
  }
}
