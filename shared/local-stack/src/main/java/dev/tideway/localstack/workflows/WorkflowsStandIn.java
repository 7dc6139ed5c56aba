package dev.tideway.localstack.workflows;

import dev.tideway.localstack.LocalStackException;
import dev.tideway.localstack.internal.Threads;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;

/**
 * One deployed workflow. It runs a subset of the language under the service's limits, and refuses
 * the rest rather than guess: {@code for}, {@code parallel}, callbacks and most of the library.
 */
public final class WorkflowsStandIn implements AutoCloseable {
  /** A finished execution. The result is what it returned or, if it failed, what it raised. */
  public record Execution(String name, boolean succeeded, JsonNode result, int steps) {}

  private static final String PROJECT = "local";
  private static final String LOCATION = "us-central1";
  private static final String WORKFLOW_ID = "workflow";

  /** The name under which it is deployed. */
  public static final String WORKFLOW_PATH =
      "projects/" + PROJECT + "/locations/" + LOCATION + "/workflows/" + WORKFLOW_ID;

  private static final Map<String, String> BUILT_IN_ENVIRONMENT =
      Map.of(
          "GOOGLE_CLOUD_PROJECT_ID",
          PROJECT,
          "GOOGLE_CLOUD_PROJECT_NUMBER",
          "1",
          "GOOGLE_CLOUD_LOCATION",
          LOCATION,
          "GOOGLE_CLOUD_WORKFLOW_ID",
          WORKFLOW_ID,
          "GOOGLE_CLOUD_WORKFLOW_REVISION_ID",
          "000001-000",
          "GOOGLE_CLOUD_SERVICE_ACCOUNT_NAME",
          "workflow@local.iam.gserviceaccount.com");
  private static final int MAX_ACTIVE_EXECUTIONS = 100;

  private final Routine main;
  private final Map<String, String> userEnvironment;
  private final Map<String, Future<Execution>> executions = new ConcurrentHashMap<>();
  private final ExecutorService threads =
      new ThreadPoolExecutor(
          0,
          MAX_ACTIVE_EXECUTIONS,
          1,
          TimeUnit.MINUTES,
          new SynchronousQueue<>(),
          Threads.daemons("workflows-stand-in"));

  /** Throws {@link LocalStackException} for a source or environment that cannot be deployed. */
  public WorkflowsStandIn(String yaml, Map<String, String> userEnvironment) {
    this.main = Deployment.compile(yaml, userEnvironment);
    this.userEnvironment = Map.copyOf(userEnvironment);
  }

  /** Runs an execution to its end. An empty argument stands for none. */
  public Execution execute(String argumentJson) {
    try {
      return await(start(WORKFLOW_PATH, argumentJson));
    } catch (WorkflowError refusal) {
      throw new LocalStackException(
          "Could not start an execution: " + refusal.payload.path("message").asString(""), refusal);
    }
  }

  /**
   * Waits for an execution, such as one that the workflow started. An interrupt cancels the
   * execution and throws {@link LocalStackException}, with the thread's flag set again.
   */
  public Execution await(String executionName) {
    Future<Execution> execution = executions.get(executionName);
    if (execution == null) {
      throw new LocalStackException("There is no execution " + executionName);
    }
    try {
      return execution.get();
    } catch (InterruptedException e) {
      execution.cancel(true);
      Thread.currentThread().interrupt();
      throw new LocalStackException("Interrupted while waiting for " + executionName, e);
    } catch (CancellationException e) {
      throw new LocalStackException(executionName + " was cancelled", e);
    } catch (ExecutionException e) {
      throw new LocalStackException(executionName + " was stopped by " + e.getCause(), e);
    }
  }

  /** Empty for a name that no execution has. */
  Optional<Future<Execution>> find(String executionName) {
    return Optional.ofNullable(executions.get(executionName));
  }

  String start(String workflowPath, String argumentJson) {
    if (!workflowPath.equals(WORKFLOW_PATH)) {
      throw apiError(404, "There is no workflow " + workflowPath);
    }
    JsonNode argument =
        argumentJson.isEmpty() ? NullNode.getInstance() : Values.parse(argumentJson);
    String id = UUID.randomUUID().toString();
    String name = WORKFLOW_PATH + "/executions/" + id;
    Map<String, String> environment = new HashMap<>(userEnvironment);
    environment.putAll(BUILT_IN_ENVIRONMENT);
    environment.put("GOOGLE_CLOUD_WORKFLOW_EXECUTION_ID", id);
    try {
      executions.put(
          name, threads.submit(() -> run(name, new Run(environment, this::start), argument)));
    } catch (RejectedExecutionException e) {
      throw apiError(
          429,
          threads.isShutdown()
              ? "The stand-in is closed"
              : MAX_ACTIVE_EXECUTIONS + " executions are active");
    }
    return name;
  }

  private static WorkflowError apiError(int code, String message) {
    return WorkflowError.raised(WorkflowError.errorMap("HttpError", message).put("code", code));
  }

  private Execution run(String name, Run run, JsonNode argument) throws InterruptedException {
    try {
      JsonNode result = main.invoke(new Frame(run, 0), List.of(argument));
      return new Execution(name, true, result, run.steps());
    } catch (WorkflowError error) {
      return new Execution(name, false, error.payload, run.steps());
    }
  }

  /** Stops the executions that are still running. */
  @Override
  public void close() {
    executions.values().forEach(execution -> execution.cancel(true));
    Threads.stop(threads);
  }
}
