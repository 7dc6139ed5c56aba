package dev.tideway.cli.runner;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.CopyTask;
import dev.tideway.copy.CopyWorker;
import dev.tideway.copy.Plan;
import dev.tideway.copy.TaskQueue;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.functions.Replays;
import dev.tideway.gcp.RetryTriggers;
import dev.tideway.replicate.BatchWriter;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.Poller;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Comparison;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Does a job in this process: threads stand where the deployed shape has queues and functions. */
public final class ProcessRunner implements Runner {
  private static final Duration MAX_WAIT = Duration.ofSeconds(1);

  /** As long as the workflow keeps retrying the control function. */
  private static final Duration OUTAGE_PATIENCE = Duration.ofMinutes(3);

  private static final int WRITERS = 32;

  private static final Duration TIME_TO_HAND_BACK = Duration.ofSeconds(5);

  private final Migration migration;
  private final CopyWorker worker;
  private final ExecutorService workers = Executors.newCachedThreadPool(Threads.named("worker"));
  private final ExecutorService writers =
      Executors.newFixedThreadPool(WRITERS, Threads.named("writer"));
  private final Map<String, String> environment;
  private final Consumer<String> notices;
  private @Nullable Poller poller;
  private @Nullable RetryTriggers triggers;

  public ProcessRunner(
      Migration migration, Map<String, String> environment, Consumer<String> notices) {
    this.environment = environment;
    this.notices = notices;
    this.migration = migration;
    this.worker = new CopyWorker(migration, CopyWorker.DEFAULT_BUDGET, new Comparison(migration));
  }

  @Override
  public CopyReport copy(Plan checked) {
    CopyControl control = new CopyControl(migration.metadata(), migration.files());

    // A task's end wakes the loop. How a task ended is in the ledger, or shows there as silence.
    Semaphore tasksEnded = new Semaphore(0);
    TaskQueue queue =
        new TaskQueue() {
          @Override
          public void enqueue(CopyTask task) {
            var _ =
                CompletableFuture.runAsync(() -> worker.run(task), workers)
                    .whenComplete((result, failure) -> tasksEnded.release());
          }

          @Override
          public int capacity() {
            return CopyWorker.tasksThatFit();
          }
        };
    var patiently =
        Failsafe.with(
            RetryPolicy.builder()
                .handle(OutageException.class)
                .withDelay(MAX_WAIT)
                .withMaxAttempts(-1)
                .withMaxDuration(OUTAGE_PATIENCE)
                .build());
    String run = control.plan(checked).run();
    while (patiently.get(() -> control.advance(run, queue)).state() == CopyProgress.State.RUNNING) {
      if (Uninterruptibles.tryAcquireUninterruptibly(tasksEnded, MAX_WAIT)) {
        tasksEnded.drainPermits();
      }
    }
    return patiently.get(() -> control.finish(run));
  }

  @Override
  public Runnable replicate(Epoch epoch) {
    BatchWriter writer = BatchWriter.afterPreflight(migration, epoch);
    Poller started =
        Poller.start(
            migration,
            epoch,
            batch -> CompletableFuture.runAsync(() -> writer.write(batch), writers));
    poller = started;
    Replays replays = new Replays(migration, writers::isShutdown);
    triggers = new RetryTriggers(migration.settings(), environment, replays::run, notices);
    return () -> {
      if (started.ended().isDone()) {
        Threads.join(started.ended());
      }
    };
  }

  @Override
  public void close() {
    if (triggers != null) {
      triggers.close();
    }
    if (poller != null) {
      poller.close();
    }
    // Ranges that are handed back need not wait for their leases to end when the copy resumes.
    worker.stop();
    var _ = MoreExecutors.shutdownAndAwaitTermination(workers, TIME_TO_HAND_BACK);
    writers.shutdownNow();
  }
}
