package dev.tideway.localstack.tasks;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.cloud.tasks.v2.Task;
import com.google.common.cache.CacheBuilder;
import com.google.common.collect.Comparators;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Threads;
import io.grpc.Status;
import io.grpc.StatusException;
import java.io.IOException;
import java.net.http.HttpClient;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.OptionalInt;
import java.util.Set;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;

/** Delivers each task until it gets a 2xx or runs out of attempts, and then forgets it. */
final class Dispatcher implements AutoCloseable {
  private static final int MAX_WAITING = 100_000;
  private static final int MAX_DOUBLINGS = 16;
  private static final Duration MAX_BACKOFF = Duration.ofHours(1);
  private static final Duration NAME_RESERVATION = Duration.ofHours(24);

  private final TasksStandIn.Options options;
  private final HttpClient http = Loopback.httpClient();
  private final Set<String> reservedNames =
      Collections.newSetFromMap(
          CacheBuilder.newBuilder()
              .expireAfterWrite(NAME_RESERVATION)
              .<String, Boolean>build()
              .asMap());

  // A delivery holds its thread, so the pool's size is the cap on concurrency.
  private final ScheduledThreadPoolExecutor workers;
  private long created;

  Dispatcher(TasksStandIn.Options options) {
    this.options = options;
    workers =
        new ScheduledThreadPoolExecutor(
            options.maxConcurrentDispatches(),
            Threads.daemons("tasks-stand-in"),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  synchronized void enqueue(Task task) throws StatusException {
    Attempt first = Attempt.first(task);
    try {
      first.request();
    } catch (IllegalArgumentException unsendable) {
      throw Status.INVALID_ARGUMENT.withDescription(unsendable.getMessage()).asException();
    }
    if (workers.getQueue().size() >= MAX_WAITING) {
      throw Status.RESOURCE_EXHAUSTED
          .withDescription(MAX_WAITING + " tasks are waiting")
          .asException();
    }
    if (!reservedNames.add(task.getName())) {
      throw Status.ALREADY_EXISTS
          .withDescription(
              "A task with this name exists or existed too recently: " + task.getName())
          .asException();
    }
    schedule(first);
    if (options.duplicateEvery() > 0 && ++created % options.duplicateEvery() == 0) {
      schedule(first);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // As in the service, nobody learns the outcome.
  private void schedule(Attempt attempt) {
    Duration delay = Duration.between(Instant.now(), attempt.due());
    workers.schedule(() -> deliver(attempt), NANOSECONDS.convert(delay), NANOSECONDS);
  }

  private void deliver(Attempt attempt) {
    try {
      int status = http.send(attempt.request(), BodyHandlers.discarding()).statusCode();
      if (status / 100 != 2) {
        retry(attempt, OptionalInt.of(status));
      }
    } catch (IOException unreachableOrPastDeadline) {
      retry(attempt, OptionalInt.empty());
    } catch (InterruptedException closing) {
      Thread.currentThread().interrupt();
    }
  }

  private void retry(Attempt failed, OptionalInt status) {
    if (failed.retries() + 1 != options.maxAttempts()) {
      Duration backoff =
          options.minBackoff().multipliedBy(1L << Math.min(failed.retries(), MAX_DOUBLINGS));
      schedule(failed.next(status, Instant.now().plus(Comparators.min(backoff, MAX_BACKOFF))));
    }
  }

  @Override
  public void close() {
    Threads.stop(workers);
  }
}
