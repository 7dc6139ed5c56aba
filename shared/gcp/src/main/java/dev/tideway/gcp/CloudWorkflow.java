package dev.tideway.gcp;

import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import com.google.cloud.workflows.executions.v1.Execution;
import com.google.cloud.workflows.executions.v1.ExecutionsClient;
import com.google.cloud.workflows.executions.v1.ExecutionsSettings;
import com.google.cloud.workflows.v1.Workflow;
import com.google.cloud.workflows.v1.WorkflowsClient;
import com.google.cloud.workflows.v1.WorkflowsSettings;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;

/** One workflow that is deployed in Cloud Workflows, and its executions. */
public final class CloudWorkflow implements AutoCloseable {
  /** Google's clients have no variable of their own for this. */
  public static final String EMULATOR_VARIABLE = "WORKFLOWS_EMULATOR_HOST";

  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Duration CANCEL_TIMEOUT = Duration.ofSeconds(5);
  private static final Set<StatusCode.Code> PASSING =
      Set.of(
          StatusCode.Code.UNAVAILABLE,
          StatusCode.Code.DEADLINE_EXCEEDED,
          StatusCode.Code.RESOURCE_EXHAUSTED,
          StatusCode.Code.INTERNAL);

  private final String name;
  private final WorkflowsClient workflows;
  private final ExecutionsClient executions;

  /** What was deployed. */
  public record Definition(String source, Map<String, String> environment) {}

  /** The JSON that an execution returned or, if it failed, raised. */
  public record Ending(boolean succeeded, String json) {}

  /** The name is {@code projects/P/locations/L/workflows/W}. */
  public CloudWorkflow(Map<String, String> environment, String name) {
    this.name = name;
    var definitions = WorkflowsSettings.newBuilder();
    var runs = ExecutionsSettings.newBuilder();
    definitions.getWorkflowSettings().setSimpleTimeoutNoRetriesDuration(TIMEOUT);
    runs.createExecutionSettings().setSimpleTimeoutNoRetriesDuration(TIMEOUT);
    runs.getExecutionSettings().setSimpleTimeoutNoRetriesDuration(TIMEOUT);
    runs.cancelExecutionSettings().setSimpleTimeoutNoRetriesDuration(CANCEL_TIMEOUT);
    if (Clients.wouldLeaveTrial(environment, EMULATOR_VARIABLE)) {
      throw new PreflightException(
          "SPANNER_EMULATOR_HOST is set, so Tideway starts nothing in Google Cloud. Unset it, or use --runner=emulators.");
    }
    Clients.useEmulator(environment, EMULATOR_VARIABLE, definitions.getStubSettingsBuilder());
    Clients.useEmulator(environment, EMULATOR_VARIABLE, runs.getStubSettingsBuilder());
    workflows = Clients.open("Workflows", () -> WorkflowsClient.create(definitions.build()));
    executions = Clients.open("Workflows", () -> ExecutionsClient.create(runs.build()));
  }

  /** Empty when there is no such workflow. */
  public Optional<Definition> definition() {
    try {
      Workflow deployed = workflows.getWorkflow(name);
      return Optional.of(
          new Definition(deployed.getSourceContents(), deployed.getUserEnvVarsMap()));
    } catch (ApiException e) {
      if (e.getStatusCode().getCode() == StatusCode.Code.NOT_FOUND) {
        return Optional.empty();
      }
      throw failure("read " + name, e);
    }
  }

  /** Returns the execution's name. */
  public String start(String argumentJson) {
    Execution request = Execution.newBuilder().setArgument(argumentJson).build();
    return call("execute " + name, () -> executions.createExecution(name, request)).getName();
  }

  /** Empty while the execution runs. */
  public Optional<Ending> ending(String execution) {
    Execution found = call("read " + execution, () -> executions.getExecution(execution));
    return switch (found.getState()) {
      case ACTIVE, QUEUED -> Optional.empty();
      case SUCCEEDED -> Optional.of(new Ending(true, found.getResult()));
      case FAILED -> Optional.of(new Ending(false, found.getError().getPayload()));
      case CANCELLED, UNAVAILABLE, STATE_UNSPECIFIED, UNRECOGNIZED ->
          throw new TidewayException(
              "%s is %s. Run the same command again to resume."
                  .formatted(execution, found.getState()));
    };
  }

  public void cancel(String execution) {
    call("cancel " + execution, () -> executions.cancelExecution(execution));
  }

  @CanIgnoreReturnValue
  private static <T> T call(String action, Supplier<T> request) {
    try {
      return request.get();
    } catch (ApiException e) {
      throw failure(action, e);
    }
  }

  private static TidewayException failure(String action, ApiException cause) {
    StatusCode.Code code = cause.getStatusCode().getCode();
    String message = "Cannot %s (%s).".formatted(action, cause.getMessage());
    if (code == StatusCode.Code.PERMISSION_DENIED) {
      message += " This account needs roles/workflows.invoker and roles/workflows.viewer.";
    }
    return PASSING.contains(code)
        ? new OutageException(message, cause)
        : new TidewayException(message, cause);
  }

  @Override
  public void close() {
    workflows.shutdownNow();
    executions.shutdownNow();
  }
}
