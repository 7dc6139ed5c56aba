package dev.tideway.functions;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyTask;
import dev.tideway.copy.CopyWorker;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Comparison;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Copies the key ranges that a task names. */
public final class CopyFunction extends JsonFunction<CopyTask> {
  /** Far above what the ledger puts in one task. */
  private static final int MAX_RANGES = 1000;

  /** Far longer than a task, so that nothing is closed under one. */
  private static final Duration KEEP_UNUSED = Duration.ofHours(1);

  /** Cloud Run kills an instance ten seconds after SIGTERM. */
  private static final Duration GRACE = Duration.ofSeconds(8);

  /** Each running task holds a read lock, so the write lock is free once all have ended. */
  private final ReadWriteLock running = new ReentrantReadWriteLock();

  private final Deployment deployment;
  private final CopyControl control;
  private final Map<String, Loaded> byPlan = new ConcurrentHashMap<>();

  /** Schemas and plug-ins, which outlast a task. */
  private record Loaded(Migration migration, CopyWorker worker, Stopwatch unused) {}

  public CopyFunction() {
    this(new Deployment(System.getenv()));
    Runtime.getRuntime().addShutdownHook(new Thread(this::handRangesBack));
  }

  CopyFunction(Deployment deployment) {
    super(CopyTask.class, MAX_CALL_BYTES);
    this.deployment = deployment;
    this.control = deployment.openControl();
  }

  @Override
  Object handle(CopyTask task) {
    task.refuseIfNewer();
    if (required(task.ranges(), "ranges").size() > MAX_RANGES) {
      throw new PreflightException("A task may name at most " + MAX_RANGES + " ranges.");
    }
    task.ranges().forEach(range -> id(range, "a range"));
    Loaded loaded = load(control.brief(id(task.run(), "the run")));
    if (!running.readLock().tryLock()) {
      throw new OutageException("This instance is stopping.", null);
    }
    try {
      loaded.worker().run(task);
    } finally {
      running.readLock().unlock();
      // The task's connection counts against a cap that other instances share.
      loaded.migration().shards().releaseIdle();
    }
    return Map.of();
  }

  /** A range that is not handed back in time is taken over when its lease ends. */
  private void handRangesBack() {
    byPlan.values().forEach(loaded -> loaded.worker().stop());
    var _ = Uninterruptibles.tryLockUninterruptibly(running.writeLock(), GRACE);
  }

  private synchronized Loaded load(CopyControl.Brief brief) {
    Loaded loaded =
        byPlan.computeIfAbsent(
            brief.plan(),
            plan -> {
              // The ledger holds no password; that comes from the deployment.
              Migration migration =
                  deployment.openForCopy(
                      deployment.settings().overriddenBy(Settings.parse(brief.settings())));
              return new Loaded(
                  migration,
                  new CopyWorker(migration, CopyWorker.DEFAULT_BUDGET, new Comparison(migration)),
                  Stopwatch.createStarted());
            });
    loaded.unused().reset().start();
    List<Loaded> stale =
        byPlan.values().stream()
            .filter(other -> other.unused().elapsed().compareTo(KEEP_UNUSED) > 0)
            .toList();
    byPlan.values().removeAll(stale);
    stale.forEach(other -> other.migration().close());
    return loaded;
  }
}
