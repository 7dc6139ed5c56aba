package dev.tideway.localstack.workflows;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.localstack.FakeEndpoint;
import dev.tideway.localstack.FakeEndpoint.Reply;
import dev.tideway.localstack.workflows.WorkflowsStandIn.Execution;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Runs the shipped workflow against a scripted control function. */
class CopyWorkflowTest {
  private static final Reply PLANNED = new Reply(200, "{\"run\":\"r1\"}");
  private static final Reply RUNNING = new Reply(200, "{\"state\":\"RUNNING\",\"waitSeconds\":0}");
  private static final Reply DONE =
      new Reply(200, "{\"state\":\"DONE\",\"rows\":9007199254740993}");
  private static final Reply STALLED = new Reply(200, "{\"state\":\"STALLED\"}");

  private final FakeEndpoint control = new FakeEndpoint();
  private WorkflowsStandIn workflow;

  @BeforeEach
  void deploy() throws IOException {
    workflow =
        new WorkflowsStandIn(
            // The real waits between retries add up to minutes.
            Files.readString(Path.of(System.getProperty("tideway.root"), "workflows/copy.yaml"))
                .replace("max_delay: 60", "max_delay: 0.01"),
            Map.of(
                "TIDEWAY_CONTROL_URL",
                control.url().toString(),
                "TIDEWAY_ROUNDS_PER_EXECUTION",
                "1"));
  }

  @AfterEach
  void stop() {
    workflow.close();
    control.close();
  }

  @Test
  void returnsTheReportOfAFinishedCopy() {
    control.answerInTurn(PLANNED, RUNNING, DONE);

    Execution execution = workflow.execute("{\"tables\":\"a\"}");

    assertThat(execution.succeeded()).isTrue();
    assertThat(execution.result()).hasToString(DONE.json());
    assertThat(steps()).containsExactly("plan", "advance", "advance", "finish");
    assertThat(control.requests.getFirst().json().at("/settings/tables").asString()).isEqualTo("a");
  }

  @Test
  void raisesTheReportOfAStalledCopy() {
    control.answerInTurn(PLANNED, STALLED);

    Execution execution = workflow.execute("");

    assertThat(execution.succeeded()).isFalse();
    assertThat(execution.result().path("report")).hasToString(STALLED.json());
  }

  @Test
  void retriesOn503() {
    control.answerInTurn(Reply.of(503), PLANNED, DONE);

    assertThat(workflow.execute("{}").succeeded()).isTrue();
    assertThat(steps()).containsExactly("plan", "plan", "advance", "finish");
  }

  @Test
  void retriesWhatCloudRunAnswersInTheFunctionsPlace() {
    control.answerInTurn(new Reply(403, ""), PLANNED, new Reply(500, ""), Reply.of(429), DONE);

    assertThat(workflow.execute("{}").succeeded()).isTrue();
    assertThat(steps()).containsExactly("plan", "plan", "advance", "advance", "advance", "finish");
  }

  @Test
  void givesUpOnAnOutageThatLasts() {
    control.answerInTurn(PLANNED, Reply.of(503));

    assertThat(workflow.execute("{}").result().path("code").asInt(0)).isEqualTo(503);
    assertThat(steps().filter("advance"::equals)).hasSize(9);
  }

  @Test
  void retriesAConnectionThatIsRefused() {
    control.close();

    Execution execution = workflow.execute("{}");

    assertThat(execution.result().at("/tags/0").asString()).isEqualTo("ConnectionFailedError");
    assertThat(execution.steps()).as("several steps for each of nine attempts").isGreaterThan(27);
  }

  @Test
  void failsAtOnceOnTheFunctionsOwn500() {
    control.answerInTurn(PLANNED, new Reply(500, "{\"problems\":[\"no such queue\"]}"));

    assertThat(workflow.execute("{}").result().path("code").asInt(0)).isEqualTo(500);
    assertThat(steps()).containsExactly("plan", "advance");
  }

  @Test
  void failsAtOnceOn400() {
    control.answerInTurn(new Reply(400, "{\"error\":\"no such table\"}"));

    Execution execution = workflow.execute("{}");

    assertThat(execution.succeeded()).isFalse();
    assertThat(execution.result().path("code").asInt(0)).isEqualTo(400);
    assertThat(execution.result().at("/tags/0").asString()).isEqualTo("HttpError");
    assertThat(execution.result().at("/body/error").asString()).isEqualTo("no such table");
    assertThat(steps()).containsExactly("plan");
  }

  @Test
  void handsOverToASuccessorThatDoesNotPlanAgain() {
    control.answerInTurn(PLANNED, RUNNING, RUNNING, DONE);

    Execution first = workflow.execute("{}");
    Execution second = workflow.await(first.result().path("successor").asString());

    assertThat(second.result()).hasToString(DONE.json());
    assertThat(steps()).containsExactly("plan", "advance", "advance", "advance", "finish");
    assertThat(control.requests.get(4).json().path("run").asString()).isEqualTo("r1");
  }

  private Stream<String> steps() {
    return control.requests.stream().map(request -> request.json().path("step").asString());
  }
}
