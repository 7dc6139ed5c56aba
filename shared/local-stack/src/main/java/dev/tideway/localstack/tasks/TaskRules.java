package dev.tideway.localstack.tasks;

import com.google.cloud.tasks.v2.CreateTaskRequest;
import com.google.cloud.tasks.v2.HttpMethod;
import com.google.cloud.tasks.v2.HttpRequest;
import com.google.cloud.tasks.v2.Task;
import com.google.protobuf.Timestamp;
import dev.tideway.localstack.internal.Loopback;
import io.grpc.Status;
import io.grpc.StatusException;
import java.time.Duration;
import java.time.Instant;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.regex.Pattern;

/** What the service demands of a new task, and the defaults that it fills in. */
final class TaskRules {
  private static final Pattern QUEUE =
      Pattern.compile("projects/[A-Za-z0-9.:-]+/locations/[a-z0-9-]+/queues/[A-Za-z0-9-]{1,100}");
  private static final String TASK_ID = "[A-Za-z0-9_-]{1,500}";
  private static final int MAX_BYTES = 1 << 20;
  private static final Duration MIN_DEADLINE = Duration.ofSeconds(15);
  private static final Duration DEFAULT_DEADLINE = Duration.ofMinutes(10);
  private static final Duration MAX_DEADLINE = Duration.ofMinutes(30);
  private static final Duration MAX_DELAY = Duration.ofDays(30);
  private static final Set<HttpMethod> METHODS_WITH_BODY =
      Set.of(HttpMethod.POST, HttpMethod.PUT, HttpMethod.PATCH);

  private TaskRules() {}

  static Task admit(CreateTaskRequest request) throws StatusException {
    String queue = request.getParent();
    require(QUEUE.matcher(queue).matches(), "Not projects/P/locations/L/queues/Q: " + queue);
    require(request.getTask().getSerializedSize() <= MAX_BYTES, "Task size too large");
    require(request.getTask().hasHttpRequest(), "Only HTTP targets are supported");

    Task task = withDefaults(queue, request.getTask());
    require(
        task.getName().matches(Pattern.quote(queue) + "/tasks/" + TASK_ID),
        "A task's name must be " + queue + "/tasks/" + TASK_ID + ", not " + task.getName());
    require(
        deadline(task).compareTo(MIN_DEADLINE) >= 0 && deadline(task).compareTo(MAX_DEADLINE) <= 0,
        "The dispatch deadline must be from 15 seconds to 30 minutes, not " + deadline(task));
    require(
        scheduleTime(task).isBefore(Instant.now().plus(MAX_DELAY)),
        "The schedule time must be within 30 days");
    HttpRequest target = task.getHttpRequest();
    require(
        Loopback.httpUrl(target.getUrl()).isPresent(),
        "The stand-in delivers only to http:// URLs on loopback, not to " + target.getUrl());
    require(
        target.getBody().isEmpty() || METHODS_WITH_BODY.contains(target.getHttpMethod()),
        "Only POST, PUT and PATCH may have a body");
    return task;
  }

  static Duration deadline(Task task) {
    return Duration.ofSeconds(
        task.getDispatchDeadline().getSeconds(), task.getDispatchDeadline().getNanos());
  }

  static Instant scheduleTime(Task task) {
    return Instant.ofEpochSecond(
        task.getScheduleTime().getSeconds(), task.getScheduleTime().getNanos());
  }

  private static Task withDefaults(String queue, Task given) {
    Timestamp now = Timestamp.newBuilder().setSeconds(Instant.now().getEpochSecond()).build();
    Task.Builder task = given.toBuilder().setCreateTime(now);
    if (given.getName().isEmpty()) {
      task.setName(queue + "/tasks/" + ThreadLocalRandom.current().nextLong(Long.MAX_VALUE));
    }
    if (!given.hasScheduleTime()) {
      task.setScheduleTime(now);
    }
    if (!given.hasDispatchDeadline()) {
      task.getDispatchDeadlineBuilder().setSeconds(DEFAULT_DEADLINE.toSeconds());
    }
    if (given.getHttpRequest().getHttpMethod() == HttpMethod.HTTP_METHOD_UNSPECIFIED) {
      task.getHttpRequestBuilder().setHttpMethod(HttpMethod.POST);
    }
    return task.build();
  }

  private static void require(boolean condition, String complaint) throws StatusException {
    if (!condition) {
      throw Status.INVALID_ARGUMENT.withDescription(complaint).asException();
    }
  }
}
