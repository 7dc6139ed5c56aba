package dev.tideway.copy;

import com.google.common.base.Stopwatch;
import dev.tideway.core.OutageException;
import dev.tideway.core.Scheduler;
import dev.tideway.core.TidewayException;
import dev.tideway.core.store.MetadataStore;
import java.time.Duration;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Leases the ranges of a task in turn, has each worked on, and records in the ledger why one
 * failed.
 */
final class TaskRunner {
  private static final Logger LOG = LoggerFactory.getLogger(TaskRunner.class);

  private final MetadataStore store;
  private final Scheduler scheduler;
  private final Duration budget;
  private final Work work;
  private volatile boolean stopping;

  /** Ends by completing the range, or by handing it back once the time is up. */
  interface Work {
    void run(Lease lease, BooleanSupplier timeIsUp);
  }

  TaskRunner(MetadataStore store, Scheduler scheduler, Duration budget, Work work) {
    this.store = store;
    this.scheduler = scheduler;
    this.budget = budget;
    this.work = work;
  }

  void stop() {
    stopping = true;
  }

  void run(CopyTask task) {
    Stopwatch spent = scheduler.stopwatch();
    BooleanSupplier timeIsUp = () -> stopping || spent.elapsed().compareTo(budget) >= 0;
    // Once the time is up, each range that is left gets one commit and is handed back.
    for (String range : task.ranges()) {
      if (stopping) {
        return;
      }
      Lease.take(store, scheduler, new Ledger(task.run()), range)
          .ifPresent(lease -> run(lease, timeIsUp));
    }
  }

  private void run(Lease lease, BooleanSupplier timeIsUp) {
    try (lease) {
      try {
        work.run(lease, timeIsUp);
      } catch (RuntimeException | OutOfMemoryError e) {
        String why = TidewayException.describe(e);
        LOG.debug("A range of {} failed: {}", lease.range().table(), why, e);
        if (!lease.isEnded()) {
          lease.save(
              range ->
                  range.with(
                      e instanceof OutageException
                          ? range.claim().postponed(why, scheduler.instant())
                          : range.claim().failed(why)),
              List.of());
        }
      }
    }
  }
}
