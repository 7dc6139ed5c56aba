package dev.tideway.localstack.internal;

import com.google.common.util.concurrent.Uninterruptibles;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;

/** Threads and waits that never keep the JVM from ending. */
public final class Threads {
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(5);

  private Threads() {}

  public static ThreadFactory daemons(String name) {
    return Thread.ofPlatform().daemon().name(name + "-", 0).factory();
  }

  public static void stop(ExecutorService executor) {
    executor.shutdownNow();
    var _ = Uninterruptibles.awaitTerminationUninterruptibly(executor, STOP_TIMEOUT);
  }

  /** Ignores interrupts, so that an interrupted thread still cleans up. */
  public static void awaitAtMost(CompletableFuture<?> event, Duration timeout) {
    event
        .thenApply(result -> true)
        .completeOnTimeout(false, timeout.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }
}
