package dev.tideway.functions;

import dev.failsafe.Failsafe;
import dev.failsafe.Fallback;
import dev.failsafe.RetryPolicy;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.TaskQueue;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.source.Source;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Cutover;
import dev.tideway.verify.VerifyPlan;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.JsonNode;

/** The steps that the workflow calls: plan, advance and finish. */
public final class ControlFunction extends JsonFunction<ControlFunction.Request> {
  private static final Logger LOG = LoggerFactory.getLogger(ControlFunction.class);

  /** Plan takes {@code settings}; the others take {@code run}. */
  public record Request(@Nullable String step, @Nullable JsonNode settings, @Nullable String run) {}

  private final Deployment deployment;
  private final CopyControl control;
  private final TaskQueue queue;
  private final Optional<CopyMetrics> metrics;

  public ControlFunction() {
    this(new Deployment(System.getenv()));
  }

  ControlFunction(Deployment deployment) {
    super(Request.class, MAX_CALL_BYTES);
    this.deployment = deployment;
    this.control = deployment.openControl();
    this.queue = deployment.openQueue();
    this.metrics = deployment.openMetrics().map(CopyMetrics::new);
  }

  @Override
  Object handle(Request request) {
    return switch (required(request.step(), "step")) {
      case "plan" -> plan(Argument.parse(required(request.settings(), "settings")));
      case "advance" -> advance(id(request.run(), "the run"));
      case "finish" -> thenVerify(control.finish(id(request.run(), "the run")));
      default -> throw new PreflightException("step must be plan, advance or finish.");
    };
  }

  private CopyProgress advance(String run) {
    CopyProgress progress = control.advance(run, queue);
    metrics.ifPresent(gauges -> gauges.report(progress));
    return progress;
  }

  private CopyControl.Planned plan(Settings argument) {
    Settings job = Argument.over(deployment.settings(), argument);
    argument.notice().ifPresent(LOG::info);
    if (job.onlyVerifies()) {
      job = StreamState.namingItsStream(deployment.openMetadata(), job);
    }
    try (Migration migration = deployment.openForCopy(job)) {
      if (deployment.isOnCloudRun()) {
        awaitRoute(migration.shards().all().iterator().next());
      }
      CopyControl.Planned planned =
          control.plan(job.onlyVerifies() ? VerifyPlan.of(migration) : Cutover.planCopy(migration));
      planned.warnings().forEach(warning -> LOG.warn("{}", warning));
      return planned;
    }
  }

  /** With verify=after, a finished copy's answer names the run that compares both sides. */
  private Object thenVerify(CopyReport report) {
    Settings job = Settings.parse(control.brief(report.run()).settings());
    if (report.state() != CopyProgress.State.DONE
        || !job.get(ToolSettings.VERIFY).equals("after")) {
      return report;
    }
    return Map.of("verification", plan(job.with(ToolSettings.VERIFY, "only")).run());
  }

  /**
   * A new instance's route into the VPC can take a minute or more. If it never works, the preflight
   * says so.
   */
  private static void awaitRoute(Source shard) {
    Failsafe.with(
            Fallback.<Boolean>of(false),
            RetryPolicy.<Boolean>builder()
                .handle(OutageException.class)
                .withMaxAttempts(-1)
                .withDelay(Duration.ofSeconds(5))
                .withMaxDuration(Duration.ofSeconds(150))
                .build())
        .get(shard::isReadOnly);
  }
}
