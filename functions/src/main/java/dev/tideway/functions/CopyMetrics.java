package dev.tideway.functions;

import com.google.common.util.concurrent.RateLimiter;
import dev.tideway.copy.CopyProgress;
import dev.tideway.gcp.CloudMetrics;
import java.time.Duration;
import java.util.Map;

/** A copy's gauges. They come from the ledger, so a task that runs twice counts once. */
final class CopyMetrics {
  /** Monitoring refuses points of one series that are less than five seconds apart. */
  private static final Duration INTERVAL = Duration.ofSeconds(7);

  private final RateLimiter pace = RateLimiter.create(1.0 / INTERVAL.toSeconds());
  private final CloudMetrics metrics;

  CopyMetrics(CloudMetrics metrics) {
    this.metrics = metrics;
  }

  /** The last report of a run waits for its turn. Others are skipped when they come too soon. */
  void report(CopyProgress progress) {
    if (!pace.tryAcquire(
        progress.state() == CopyProgress.State.RUNNING ? Duration.ZERO : INTERVAL)) {
      return;
    }
    metrics.set("copy/rows", Map.of("outcome", "written"), (double) progress.counts().written());
    metrics.set("copy/rows", Map.of("outcome", "filtered"), (double) progress.counts().filtered());
    metrics.set("copy/rows", Map.of("outcome", "rejected"), (double) progress.counts().rejected());
    metrics.set(
        "copy/progress",
        Map.of(),
        (double) progress.rowsDone() / Math.max(1, progress.rowsExpected()));
    metrics.send();
  }
}
