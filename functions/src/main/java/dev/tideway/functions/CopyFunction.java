package dev.tideway.functions;

import com.google.common.base.Stopwatch;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyTask;
import dev.tideway.copy.CopyWorker;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Comparison;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Copies the key ranges that a task names. */
public final class CopyFunction extends JsonFunction<CopyTask> {
  /** Far longer than a task, so that nothing is closed under one. */
  private static final Duration KEEP_UNUSED = Duration.ofHours(1);

  private final Deployment deployment = new Deployment(System.getenv());
  private final CopyControl control = deployment.openControl();
  private final Map<String, Loaded> byPlan = new HashMap<>();

  /** Schemas and plug-ins, which outlast a task. */
  private record Loaded(Migration migration, CopyWorker worker, Stopwatch unused) {}

  public CopyFunction() {
    super(CopyTask.class);
  }

  @Override
  Object handle(CopyTask task) {
    required(task.ranges(), "ranges");
    Loaded loaded = load(control.brief(required(task.run(), "run")));
    try {
      loaded.worker().run(task);
    } finally {
      // The task's connection counts against a cap that other instances share.
      loaded.migration().shards().releaseIdle();
    }
    return Map.of();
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
