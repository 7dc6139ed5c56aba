package dev.tideway.core;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Daemon threads, and waits that keep the original failure. */
public final class Threads {
  private static final int FAN_OUT = 16;

  private Threads() {}

  public static ThreadFactory named(String name) {
    return Thread.ofPlatform().daemon().name(name + "-", 0).factory();
  }

  public static void sleep(Duration duration) {
    try {
      Thread.sleep(duration);
    } catch (InterruptedException e) {
      throw TidewayException.interrupted(e);
    }
  }

  /** Runs blocking work on a thread of its own. */
  public static <T> CompletableFuture<T> start(String name, Supplier<T> work) {
    return CompletableFuture.supplyAsync(work, task -> named(name).newThread(task).start());
  }

  /** Whether the work has ended, well or not, within the time. */
  public static boolean awaitDone(CompletableFuture<?> work, Duration time) {
    return join(
        work.handle((result, failure) -> true)
            .completeOnTimeout(false, time.toNanos(), TimeUnit.NANOSECONDS));
  }

  /** Waits for work that bounds its own time, and throws what it threw. */
  @CanIgnoreReturnValue
  public static <T extends @Nullable Object> T join(Future<T> future) {
    try {
      return future.get();
    } catch (InterruptedException e) {
      throw TidewayException.interrupted(e);
    } catch (ExecutionException e) {
      Throwables.throwIfUnchecked(requireNonNull(e.getCause()));
      throw new IllegalStateException(e);
    }
  }

  /** Applies a blocking function to many items at once, and returns the results in order. */
  public static <T, R> List<R> mapInParallel(Collection<T> items, Function<T, R> function) {
    ExecutorService pool = Executors.newFixedThreadPool(FAN_OUT, named("fan-out"));
    try {
      List<Future<R>> futures = new ArrayList<>();
      items.forEach(item -> futures.add(pool.submit(() -> function.apply(item))));
      return futures.stream().map(future -> join(future)).toList();
    } finally {
      pool.shutdownNow();
    }
  }
}
