package dev.tideway.localstack.tasks;

import com.google.cloud.tasks.v2.Task;
import com.google.cloud.tasks.v2.TaskName;
import java.net.URI;
import java.net.http.HttpRequest;
import java.time.Instant;
import java.util.Locale;
import java.util.OptionalInt;
import java.util.regex.Pattern;

/**
 * One delivery of a task.
 *
 * @param retries every earlier attempt
 * @param executions the earlier attempts that the handler answered, other than with 5xx
 */
record Attempt(Task task, Instant due, int retries, int executions, OptionalInt previousStatus) {
  private static final Pattern HEADERS_OF_THE_SERVICE =
      Pattern.compile("host|content-length|user-agent|x-(google|appengine|cloudtasks)-.*");

  static Attempt first(Task task) {
    return new Attempt(task, TaskRules.scheduleTime(task), 0, 0, OptionalInt.empty());
  }

  /** The status is empty when the handler did not answer. */
  Attempt next(OptionalInt status, Instant nextDue) {
    boolean executed = status.isPresent() && status.getAsInt() < 500;
    return new Attempt(task, nextDue, retries + 1, executions + (executed ? 1 : 0), status);
  }

  HttpRequest request() {
    var target = task.getHttpRequest();
    TaskName name = TaskName.parse(task.getName());
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(target.getUrl()))
            .method(
                target.getHttpMethod().name(),
                HttpRequest.BodyPublishers.ofByteArray(target.getBody().toByteArray()))
            .timeout(TaskRules.deadline(task))
            .header("User-Agent", "Google-Cloud-Tasks")
            .header("X-CloudTasks-QueueName", name.getQueue())
            .header("X-CloudTasks-TaskName", name.getTask())
            .header("X-CloudTasks-TaskRetryCount", String.valueOf(retries))
            .header("X-CloudTasks-TaskExecutionCount", String.valueOf(executions))
            .header("X-CloudTasks-TaskETA", String.valueOf(due.getEpochSecond()));
    if (retries > 0) {
      request.header(
          "X-CloudTasks-TaskRetryReason",
          previousStatus.isPresent() ? "Error status" : "No response");
    }
    previousStatus.ifPresent(
        status -> request.header("X-CloudTasks-TaskPreviousResponse", String.valueOf(status)));
    target
        .getHeadersMap()
        .forEach((header, value) -> {
          if (!HEADERS_OF_THE_SERVICE.matcher(header.toLowerCase(Locale.ROOT)).matches()) {
            request.header(header, value);
          }
        });
    return request.build();
  }
}
