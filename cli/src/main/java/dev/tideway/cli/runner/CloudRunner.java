package dev.tideway.cli.runner;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.failsafe.Failsafe;
import dev.failsafe.RetryPolicy;
import dev.tideway.copy.CopyReport;
import dev.tideway.core.Json;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.functions.Deployment;
import dev.tideway.gcp.CloudWorkflow;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.JsonNodeFactory;

/**
 * Starts a deployed copy and follows it. It is no {@link Runner}, because the preflight runs in the
 * deployment: this machine may have no route to the source.
 */
public final class CloudRunner implements AutoCloseable {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);
  private static final RetryPolicy<Object> THROUGH_OUTAGES =
      RetryPolicy.builder()
          .handle(OutageException.class)
          .withMaxAttempts(-1)
          .withBackoff(LOOK_INTERVAL, Duration.ofSeconds(30))
          .withMaxDuration(Duration.ofMinutes(15))
          .build();

  private final Settings argument;
  private final String name;
  private final CloudWorkflow workflow;
  private final Consumer<String> notices;
  private volatile @Nullable String active;

  public CloudRunner(Settings settings, Map<String, String> environment, Consumer<String> notices) {
    this.argument = settings.without(Catalog.RUNNER).without(Catalog.WORKFLOW);
    if (!argument.withoutSecrets().asMap().equals(argument.asMap())) {
      throw new PreflightException(
          "Workflows stores an execution's argument, so it must hold no password in plain text. Give its name in Secret Manager.");
    }
    String given = settings.get(Catalog.WORKFLOW);
    this.name =
        given.contains("/")
            ? given
            : "projects/%s/locations/%s/workflows/%s"
                .formatted(settings.get(Catalog.PROJECT), settings.get(Catalog.REGION), given);
    this.workflow = new CloudWorkflow(environment, name);
    this.notices = notices;
  }

  /** Returns when the run is done or stalled. */
  public CopyReport copy() {
    requireThisVersion();
    String execution = workflow.start(Json.write(argument.asMap()));
    while (true) {
      notices.accept("Following " + execution + ".");
      CloudWorkflow.Ending ending = await(execution);
      // An error that the service itself raises need not be JSON.
      JsonNode result =
          Json.readExactly(ending.json().getBytes(UTF_8))
              .filter(JsonNode::isObject)
              .orElseGet(() -> JsonNodeFactory.instance.objectNode().put("message", ending.json()));
      if (!ending.succeeded() || !result.has("successor")) {
        return CopyWorkflow.reportOf(ending.succeeded(), result);
      }
      execution = result.path("successor").asString("");
    }
  }

  private void requireThisVersion() {
    CloudWorkflow.Definition deployed =
        workflow
            .definition()
            .orElseThrow(() ->
                new PreflightException(
                    "There is no workflow %s. Run terraform apply, and give its config output as --config."
                        .formatted(name)));
    String version = deployed.environment().getOrDefault(Deployment.VERSION, "unknown");
    String remedy = " Run terraform apply from this version's checkout.";
    if (!version.equals(Deployment.version())) {
      throw new PreflightException(
          "%s is of version %s, and this is Tideway %s.%s"
              .formatted(name, version, Deployment.version(), remedy));
    }
    if (!deployed.source().strip().equals(CopyWorkflow.source().strip())) {
      throw new PreflightException(name + " differs from this build's workflow." + remedy);
    }
  }

  /** An execution bounds its own time: it ends when the run does, or hands over. */
  private CloudWorkflow.Ending await(String execution) {
    active = execution;
    while (true) {
      Optional<CloudWorkflow.Ending> ending;
      try {
        ending = Failsafe.with(THROUGH_OUTAGES).get(() -> workflow.ending(execution));
      } catch (TidewayException e) {
        // Losing sight of a copy is no reason to cancel it.
        active = null;
        throw e;
      }
      if (ending.isPresent()) {
        active = null;
        return ending.get();
      }
      Threads.sleep(LOOK_INTERVAL);
    }
  }

  /** Cancels an execution that is still followed. Tasks under way finish, and no more start. */
  @Override
  public void close() {
    try (workflow) {
      String execution = active;
      if (execution != null) {
        workflow.cancel(execution);
      }
    } catch (TidewayException e) {
      notices.accept("The copy may still be running. " + e.getMessage());
    }
  }
}
