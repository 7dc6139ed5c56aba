package dev.tideway.core;

import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** This machine's clock and threads. */
enum SystemScheduler implements Scheduler {
  INSTANCE;

  @Override
  public Instant instant() {
    return Instant.now();
  }

  @Override
  public Stopwatch stopwatch() {
    return Stopwatch.createStarted();
  }

  @Override
  public String randomName() {
    return Names.random();
  }

  @Override
  public ExecutorService pool(String name) {
    return Executors.newCachedThreadPool(Threads.named(name));
  }

  @Override
  public Future<?> repeat(ExecutorService pool, Supplier<Duration> step) {
    return pool.submit(() -> {
      while (!pool.isShutdown()) {
        Threads.sleep(step.get());
      }
    });
  }

  @Override
  public <T> void forEachInParallel(Collection<T> items, Consumer<T> action) {
    Threads.mapInParallel(
        items,
        item -> {
          action.accept(item);
          return item;
        });
  }
}
