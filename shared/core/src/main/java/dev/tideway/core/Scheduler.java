package dev.tideway.core;

import com.google.common.base.Stopwatch;
import java.time.Duration;
import java.time.InstantSource;
import java.util.Collection;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Time, threads and chance. A job that takes them only from here can be simulated, step by step.
 */
public interface Scheduler extends InstantSource {
  static Scheduler system() {
    return SystemScheduler.INSTANCE;
  }

  /** A running one, which no change of the clock disturbs. */
  Stopwatch stopwatch();

  /** As {@link Names#random}. */
  String randomName();

  /** Gives each task a thread at once. */
  ExecutorService pool(String name);

  /**
   * Runs a step again and again, pausing for as long as it says, until it throws or the pool is
   * shut down.
   */
  Future<?> repeat(ExecutorService pool, Supplier<Duration> step);

  /** Returns when all are done. */
  <T> void forEachInParallel(Collection<T> items, Consumer<T> action);
}
