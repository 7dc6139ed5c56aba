package dev.tideway.localstack.workflows;

import com.google.cloud.workflows.executions.v1.CancelExecutionRequest;
import com.google.cloud.workflows.executions.v1.CreateExecutionRequest;
import com.google.cloud.workflows.executions.v1.Execution;
import com.google.cloud.workflows.executions.v1.ExecutionsGrpc;
import com.google.cloud.workflows.executions.v1.GetExecutionRequest;
import com.google.cloud.workflows.v1.GetWorkflowRequest;
import com.google.cloud.workflows.v1.Workflow;
import com.google.cloud.workflows.v1.WorkflowsGrpc;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Unchecked;
import io.grpc.Server;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.util.Map;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/** Deploys a workflow on the stand-in, and serves it to Google's clients over plaintext gRPC. */
public final class WorkflowsApi implements AutoCloseable {
  private final Workflow deployed;
  private final WorkflowsStandIn standIn;
  private final Server server;

  public WorkflowsApi(String yaml, Map<String, String> userEnvironment) {
    deployed =
        Workflow.newBuilder()
            .setName(WorkflowsStandIn.WORKFLOW_PATH)
            .setSourceContents(yaml)
            .putAllUserEnvVars(userEnvironment)
            .build();
    standIn = new WorkflowsStandIn(yaml, userEnvironment);
    server =
        NettyServerBuilder.forAddress(Loopback.address(0))
            .directExecutor()
            .addService(new Definitions())
            .addService(new Executions())
            .build();
    Unchecked.run("start the Workflows stand-in", server::start);
  }

  /** The gRPC target, as {@code host:port}. */
  public String host() {
    return Loopback.hostAndPort(server.getPort());
  }

  private final class Definitions extends WorkflowsGrpc.WorkflowsImplBase {
    @Override
    public void getWorkflow(GetWorkflowRequest request, StreamObserver<Workflow> response) {
      answer(response, () -> workflow(request.getName()));
    }
  }

  private final class Executions extends ExecutionsGrpc.ExecutionsImplBase {
    @Override
    public void createExecution(
        CreateExecutionRequest request, StreamObserver<Execution> response) {
      String argument = request.getExecution().getArgument();
      answer(
          response,
          () -> describe(standIn.start(workflow(request.getParent()).getName(), argument)));
    }

    @Override
    public void getExecution(GetExecutionRequest request, StreamObserver<Execution> response) {
      answer(response, () -> describe(request.getName()));
    }

    @Override
    public void cancelExecution(
        CancelExecutionRequest request, StreamObserver<Execution> response) {
      answer(
          response,
          () -> {
            if (!execution(request.getName()).cancel(true)) {
              throw Status.FAILED_PRECONDITION.withDescription("It has ended").asRuntimeException();
            }
            return describe(request.getName());
          });
    }
  }

  private Workflow workflow(String name) {
    if (!name.equals(deployed.getName())) {
      throw Status.NOT_FOUND.withDescription(name).asRuntimeException();
    }
    return deployed;
  }

  private Future<?> execution(String name) {
    return standIn
        .find(name)
        .orElseThrow(Status.NOT_FOUND.withDescription(name)::asRuntimeException);
  }

  private Execution describe(String name) {
    Future<?> running = execution(name);
    Execution.Builder execution = Execution.newBuilder().setName(name);
    if (!running.isDone()) {
      return execution.setState(Execution.State.ACTIVE).build();
    }
    if (running.isCancelled()) {
      return execution.setState(Execution.State.CANCELLED).build();
    }
    WorkflowsStandIn.Execution ended = standIn.await(name);
    String json = ended.result().toString();
    return ended.succeeded()
        ? execution.setState(Execution.State.SUCCEEDED).setResult(json).build()
        : execution
            .setState(Execution.State.FAILED)
            .setError(Execution.Error.newBuilder().setPayload(json))
            .build();
  }

  private static <T> void answer(StreamObserver<T> response, Supplier<T> work) {
    try {
      response.onNext(work.get());
      response.onCompleted();
    } catch (StatusRuntimeException refusal) {
      response.onError(refusal);
    }
  }

  @Override
  public void close() {
    server.shutdownNow();
    standIn.close();
  }
}
