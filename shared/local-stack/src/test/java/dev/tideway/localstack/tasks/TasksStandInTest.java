package dev.tideway.localstack.tasks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.api.gax.core.NoCredentialsProvider;
import com.google.api.gax.grpc.InstantiatingGrpcChannelProvider;
import com.google.api.gax.rpc.AlreadyExistsException;
import com.google.api.gax.rpc.InvalidArgumentException;
import com.google.cloud.tasks.v2.CloudTasksClient;
import com.google.cloud.tasks.v2.CloudTasksSettings;
import com.google.cloud.tasks.v2.HttpMethod;
import com.google.cloud.tasks.v2.HttpRequest;
import com.google.cloud.tasks.v2.Task;
import com.google.protobuf.ByteString;
import dev.tideway.localstack.FakeEndpoint;
import dev.tideway.localstack.FakeEndpoint.Reply;
import dev.tideway.localstack.FakeEndpoint.Request;
import dev.tideway.localstack.tasks.TasksStandIn.Options;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class TasksStandInTest {
  private static final String QUEUE = "projects/p/locations/l/queues/ranges";

  private final FakeEndpoint handler = new FakeEndpoint();
  private TasksStandIn tasks;
  private CloudTasksClient client;

  @AfterEach
  void stop() {
    if (client != null) {
      client.close();
      tasks.close();
    }
    handler.close();
  }

  @Test
  void retriesUntilSuccessAndSaysSoInHeaders() throws IOException {
    start(Options.defaults());
    handler.answerInTurn(Reply.of(503), Reply.of(404), Reply.of(202));

    client.createTask(QUEUE, task("a").build());

    List<Request> attempts = handler.awaitRequests(3);
    assertThat(attempts).extracting(Request::body).containsOnly("work");
    assertThat(header("Content-Type")).containsOnly("text/plain");
    assertThat(header("X-CloudTasks-QueueName")).containsOnly("ranges");
    assertThat(header("X-CloudTasks-TaskName")).containsOnly("a");
    assertThat(header("X-CloudTasks-TaskRetryCount")).containsExactly("0", "1", "2");
    assertThat(header("X-CloudTasks-TaskExecutionCount")).containsExactly("0", "0", "1");
    assertThat(header("X-CloudTasks-TaskPreviousResponse")).containsExactly(null, "503", "404");
  }

  @Test
  void dropsAnExhaustedTaskButKeepsItsName() throws IOException {
    start(new Options(1, 2, Duration.ZERO, 0));
    handler.answerInTurn(Reply.of(500));

    client.createTask(QUEUE, task("a").build());

    handler.awaitRequests(2);
    assertThatThrownBy(() -> client.createTask(QUEUE, task("a").build()))
        .isInstanceOf(AlreadyExistsException.class);
  }

  @Test
  void capsConcurrencyAndDuplicatesWhenAsked() throws IOException {
    start(new Options(2, 1, Duration.ZERO, 2));
    CountDownLatch release = new CountDownLatch(1);
    handler.answer(request -> {
      release.await();
      return Reply.of(200);
    });

    Stream.of("a", "b", "c", "d").forEach(id -> client.createTask(QUEUE, task(id).build()));

    handler.awaitRequests(2);
    release.countDown();
    handler.awaitRequests(6);
    assertThat(header("X-CloudTasks-TaskName"))
        .containsExactlyInAnyOrder("a", "b", "b", "c", "d", "d");
  }

  /** Skips admission, because the shortest legal deadline is 15 seconds. */
  @Test
  void retriesWhileTheFirstAttemptStillRunsPastItsDeadline() throws Exception {
    handler.answer(request -> {
      Thread.sleep(handler.requests.size() == 1 ? 60_000 : 0);
      return Reply.of(200);
    });
    Task.Builder task = withDeadline(1);
    task.getHttpRequestBuilder().setHttpMethod(HttpMethod.POST);

    try (Dispatcher dispatcher = new Dispatcher(Options.defaults())) {
      dispatcher.enqueue(task.build());
      handler.awaitRequests(2);
    }

    assertThat(header("X-CloudTasks-TaskRetryReason")).containsExactly(null, "No response");
  }

  @Test
  void refusesWhatTheServiceRefuses() throws IOException {
    start(Options.defaults());
    Task.Builder large = task("large");
    large.getHttpRequestBuilder().setBody(ByteString.copyFrom(new byte[1 << 20]));
    Task.Builder notHttp = task("file");
    notHttp.getHttpRequestBuilder().setUrl("file:///tmp/a");

    for (Task.Builder bad :
        List.of(
            task("a.b"),
            task("a".repeat(501)),
            withDeadline(14),
            withDeadline(1801),
            large,
            notHttp)) {
      assertThatThrownBy(() -> client.createTask(QUEUE, bad.build()))
          .isInstanceOf(InvalidArgumentException.class);
    }
    assertThatThrownBy(() -> client.createTask("ranges", task("a").clearName().build()))
        .isInstanceOf(InvalidArgumentException.class);
    assertThat(client.createTask(QUEUE, withDeadline(1800).clearName().build()).getName())
        .startsWith(QUEUE + "/tasks/");
  }

  private void start(Options options) throws IOException {
    tasks = new TasksStandIn(options);
    client =
        CloudTasksClient.create(
            CloudTasksSettings.newBuilder()
                .setEndpoint(tasks.host())
                .setCredentialsProvider(NoCredentialsProvider.create())
                .setTransportChannelProvider(
                    InstantiatingGrpcChannelProvider.newBuilder()
                        .setChannelConfigurator(ManagedChannelBuilder::usePlaintext)
                        .build())
                .build());
  }

  private Task.Builder task(String id) {
    return Task.newBuilder()
        .setName(QUEUE + "/tasks/" + id)
        .setHttpRequest(
            HttpRequest.newBuilder()
                .setUrl(handler.url().toString())
                .putHeaders("Content-Type", "text/plain")
                .setBody(ByteString.copyFromUtf8("work")));
  }

  private Task.Builder withDeadline(int seconds) {
    return task("timed")
        .setDispatchDeadline(com.google.protobuf.Duration.newBuilder().setSeconds(seconds));
  }

  private Stream<String> header(String name) {
    return handler.requests.stream().map(request -> request.headers().getFirst(name));
  }
}
