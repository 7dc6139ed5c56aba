package dev.tideway.localstack.tasks;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.cloud.tasks.v2.CloudTasksGrpc;
import com.google.cloud.tasks.v2.CreateTaskRequest;
import com.google.cloud.tasks.v2.Task;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Unchecked;
import io.grpc.Server;
import io.grpc.StatusException;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.StreamObserver;
import java.time.Duration;

/**
 * Serves Cloud Tasks' CreateTask over plaintext gRPC and delivers the tasks to loopback URLs. Every
 * well-formed queue exists, and all queues share the options. No identity token is sent.
 */
public final class TasksStandIn implements AutoCloseable {

  /**
   * A queue's settings.
   *
   * @param maxAttempts includes the first attempt; -1 is unlimited
   * @param minBackoff the wait before the first retry, which doubles for each later one
   * @param duplicateEvery delivers every n-th task twice; 0 is never
   */
  public record Options(
      int maxConcurrentDispatches, int maxAttempts, Duration minBackoff, int duplicateEvery) {
    public Options {
      checkArgument(
          maxConcurrentDispatches >= 1 && maxConcurrentDispatches <= 5_000,
          "maxConcurrentDispatches must be from 1 to 5000");
      checkArgument(maxAttempts >= 1 || maxAttempts == -1, "maxAttempts must be positive or -1");
      checkArgument(!minBackoff.isNegative(), "minBackoff must not be negative");
      checkArgument(duplicateEvery >= 0, "duplicateEvery must not be negative");
    }

    /** The service's retry settings, with a concurrency that suits one machine. */
    public static Options defaults() {
      return new Options(8, 100, Duration.ofMillis(100), 0);
    }
  }

  private final Dispatcher dispatcher;
  private final Server server;

  public TasksStandIn(Options options) {
    dispatcher = new Dispatcher(options);
    server =
        NettyServerBuilder.forAddress(Loopback.address(0))
            .directExecutor()
            .addService(new Service(dispatcher))
            .build();
    Unchecked.run("start the Cloud Tasks stand-in", server::start);
  }

  /** The gRPC target, as {@code host:port}. */
  public String host() {
    return Loopback.hostAndPort(server.getPort());
  }

  @Override
  public void close() {
    server.shutdownNow();
    dispatcher.close();
  }

  private static final class Service extends CloudTasksGrpc.CloudTasksImplBase {
    private final Dispatcher dispatcher;

    Service(Dispatcher dispatcher) {
      this.dispatcher = dispatcher;
    }

    @Override
    public void createTask(CreateTaskRequest request, StreamObserver<Task> response) {
      try {
        Task task = TaskRules.admit(request);
        dispatcher.enqueue(task);
        response.onNext(task);
        response.onCompleted();
      } catch (StatusException refusal) {
        response.onError(refusal);
      }
    }
  }
}
