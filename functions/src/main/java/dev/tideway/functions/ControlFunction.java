package dev.tideway.functions;

import com.fasterxml.jackson.databind.JsonNode;
import dev.failsafe.Failsafe;
import dev.failsafe.Fallback;
import dev.failsafe.RetryPolicy;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.TaskQueue;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.source.Source;
import dev.tideway.gcp.CloudTaskQueue;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.VerifyPlan;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The steps that the workflow calls: plan, advance and finish. */
public final class ControlFunction extends JsonFunction<ControlFunction.Request> {
  private static final Logger LOG = LoggerFactory.getLogger(ControlFunction.class);

  /** Plan takes {@code settings}; the others take {@code run}. */
  public record Request(@Nullable String step, @Nullable JsonNode settings, @Nullable String run) {}

  private final Deployment deployment = new Deployment(System.getenv());
  private final CopyControl control = deployment.openControl();
  private final TaskQueue queue =
      new CloudTaskQueue(
          deployment.environment(),
          deployment.require(Deployment.QUEUE),
          deployment.require(Deployment.COPY_URL),
          deployment.find(Deployment.TASK_ACCOUNT),
          deployment
              .find(Deployment.QUEUE_CAPACITY)
              .map(Integer::parseInt)
              .orElse(Integer.MAX_VALUE));
  private final Optional<CopyMetrics> metrics = deployment.openMetrics().map(CopyMetrics::new);

  public ControlFunction() {
    super(Request.class);
  }

  @Override
  Object handle(Request request) {
    return switch (required(request.step(), "step")) {
      case "plan" -> plan(Deployment.parseSettings(required(request.settings(), "settings")));
      case "advance" -> advance(required(request.run(), "run"));
      case "finish" -> thenVerify(control.finish(required(request.run(), "run")));
      default -> throw new PreflightException("step must be plan, advance or finish.");
    };
  }

  private CopyProgress advance(String run) {
    CopyProgress progress = control.advance(run, queue);
    metrics.ifPresent(gauges -> gauges.report(progress));
    return progress;
  }

  private CopyControl.Planned plan(Settings arguments) {
    // The copy function knows only the deployment's metadata database, whatever instance a run
    // writes to.
    Settings job = deployment.settings().withMetadataPinned().overriddenBy(arguments);
    if (!job.metadataPath().equals(deployment.settings().metadataPath())) {
      throw new PreflightException(
          "This deployment keeps its state in "
              + deployment.settings().metadataPath()
              + ". Leave projectId, metadataInstance and metadataDatabase out of the argument.");
    }
    if (!deployment
        .settings()
        .overriddenBy(job.withoutSecrets())
        .asMap()
        .entrySet()
        .containsAll(job.asMap().entrySet())) {
      throw new PreflightException(
          "The argument holds a password in plain text, which would have to be stored to reach the copy functions. Give its name in Secret Manager, or encrypt it and give KMSEncryptionKey.");
    }
    if (!job.find(SourceSettings.DISABLED_ALGORITHMS)
        .equals(deployment.settings().find(SourceSettings.DISABLED_ALGORITHMS))) {
      throw new PreflightException(
          "disabledAlgorithms holds for a whole process. Set it in the deployment, and leave it out of the argument.");
    }
    arguments.notice().ifPresent(LOG::info);
    if (job.onlyVerifies()) {
      job = StreamState.namingItsStream(deployment.openMetadata(), job);
    }
    try (Migration migration = deployment.openForCopy(job)) {
      if (deployment.isOnCloudRun()) {
        awaitRoute(migration.shards().all().iterator().next());
      }
      CopyControl.Planned planned =
          control.plan(
              job.onlyVerifies() ? VerifyPlan.of(migration) : new CopyPreflight(migration));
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
