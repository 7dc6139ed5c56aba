package dev.tideway.gcp;

import com.google.api.gax.rpc.AlreadyExistsException;
import com.google.api.gax.rpc.ApiException;
import com.google.api.gax.rpc.StatusCode;
import com.google.cloud.tasks.v2.CloudTasksClient;
import com.google.cloud.tasks.v2.CloudTasksSettings;
import com.google.cloud.tasks.v2.HttpMethod;
import com.google.cloud.tasks.v2.HttpRequest;
import com.google.cloud.tasks.v2.OidcToken;
import com.google.cloud.tasks.v2.Task;
import com.google.protobuf.ByteString;
import com.google.protobuf.util.Durations;
import dev.tideway.copy.CopyTask;
import dev.tideway.copy.TaskQueue;
import dev.tideway.core.Json;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;

/** Sends copy tasks through Cloud Tasks to the copy function. */
public final class CloudTaskQueue implements TaskQueue, AutoCloseable {
  /** Google's client has no variable of its own for this. */
  public static final String EMULATOR_VARIABLE = "CLOUD_TASKS_EMULATOR_HOST";

  /**
   * Above the copy function's timeout, so that no task is retried while its first delivery runs.
   */
  public static final Duration DISPATCH_DEADLINE = Duration.ofMinutes(15);

  private static final Duration RETRY_TIME = Duration.ofSeconds(20);

  private final CloudTasksClient client;
  private final String queue;
  private final HttpRequest target;
  private final int capacity;

  /** Tasks carry a token of {@code serviceAccount}, when there is one. */
  public CloudTaskQueue(
      Map<String, String> environment,
      String queue,
      String url,
      Optional<String> serviceAccount,
      int capacity) {
    this.queue = queue;
    this.capacity = capacity;
    HttpRequest.Builder request =
        HttpRequest.newBuilder()
            .setUrl(url)
            .setHttpMethod(HttpMethod.POST)
            .putHeaders("Content-Type", "application/json");
    serviceAccount.ifPresent(account ->
        request.setOidcToken(
            OidcToken.newBuilder().setServiceAccountEmail(account).setAudience(url)));
    this.target = request.build();
    CloudTasksSettings.Builder settings = CloudTasksSettings.newBuilder();
    // A named task can be created twice without harm.
    settings
        .createTaskSettings()
        .setRetryableCodes(
            StatusCode.Code.UNAVAILABLE,
            StatusCode.Code.DEADLINE_EXCEEDED,
            StatusCode.Code.RESOURCE_EXHAUSTED)
        .setRetrySettings(
            settings.getTaskSettings().getRetrySettings().toBuilder()
                .setTotalTimeoutDuration(RETRY_TIME)
                .build());
    Clients.useEmulator(environment, EMULATOR_VARIABLE, settings.getStubSettingsBuilder());
    this.client = Clients.open("Cloud Tasks", () -> CloudTasksClient.create(settings.build()));
  }

  @Override
  public void enqueue(CopyTask task) {
    Task message =
        Task.newBuilder()
            .setName(queue + "/tasks/" + task.name())
            .setDispatchDeadline(Durations.fromSeconds(DISPATCH_DEADLINE.toSeconds()))
            .setHttpRequest(target.toBuilder().setBody(ByteString.copyFromUtf8(Json.write(task))))
            .build();
    try {
      client.createTask(queue, message);
    } catch (AlreadyExistsException e) {
      // Names are random, so this is a retry's own first attempt.
    } catch (ApiException e) {
      String reason = "Cannot add a task to " + queue + ": " + e.getMessage();
      throw e.isRetryable() ? new OutageException(reason, e) : new TidewayException(reason, e);
    }
  }

  /** More would wait in the queue, where the ledger takes them for lost. */
  @Override
  public int capacity() {
    return capacity;
  }

  @Override
  public void close() {
    client.shutdownNow();
  }
}
