package dev.tideway.cli.runner;

import com.google.common.base.Ascii;
import com.google.common.io.Resources;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.Plan;
import dev.tideway.core.Json;
import dev.tideway.core.Threads;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.functions.Deployment;
import dev.tideway.gcp.CloudTaskQueue;
import dev.tideway.gcp.PubSubPublisher;
import dev.tideway.gcp.ShardTopics;
import dev.tideway.localstack.FunctionServer;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.PubSubEmulator;
import dev.tideway.localstack.tasks.TasksStandIn;
import dev.tideway.localstack.workflows.WorkflowsStandIn;
import dev.tideway.replicate.Epoch;
import dev.tideway.spanner.Migration;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;

/**
 * Runs the deployed shape on this machine: the shipped workflow and the packaged functions, over
 * local queues.
 */
public final class EmulatorsRunner implements Runner {
  /** The writer, the replay function, and the command that watches. */
  public static final int SHARD_PROCESSES = 3;

  private static final String FUNCTIONS = "dev.tideway.functions.";

  private final Migration migration;
  private final LocalStack stack;
  private final Map<String, String> environment;
  private final Path functionsJar;
  private final Services services;
  private final List<Runnable> cleanUps = new CopyOnWriteArrayList<>();

  public EmulatorsRunner(
      Migration migration, Map<String, String> environment, Consumer<String> notices) {
    this.migration = migration;
    this.environment = new HashMap<>(environment);
    this.environment.put(Deployment.SETTINGS, Json.write(deploymentSettings(migration.settings())));
    this.stack = new LocalStack(notices);
    this.services = new Services(notices);
    this.functionsJar = stack.directory().resolve("tideway-functions.jar");
    try (InputStream packaged =
        Resources.getResource(EmulatorsRunner.class, "/deployment/tideway-functions.jar")
            .openStream()) {
      Files.copy(packaged, functionsJar);
    } catch (IOException e) {
      stack.close();
      throw new TidewayException(
          "Cannot unpack the functions to " + functionsJar + ": " + e.getMessage(), e);
    }
  }

  private static Map<String, String> deploymentSettings(Settings settings) {
    return settings.without(Catalog.RESTART).asMap();
  }

  @Override
  public CopyReport copy(Plan checked) {
    migration.shards().releaseIdle();
    environment.put(
        CloudTaskQueue.EMULATOR_VARIABLE, stack.startTasks(TasksStandIn.Options.defaults()).host());
    environment.put(Deployment.QUEUE, project() + "/locations/local/queues/tideway");
    FunctionServer copier = start("CopyFunction");
    environment.put(Deployment.COPY_URL, copier.url().toString());
    FunctionServer control = start("ControlFunction");
    WorkflowsStandIn workflows =
        new WorkflowsStandIn(
            CopyWorkflow.source(), Map.of(Deployment.CONTROL_URL, control.url().toString()));
    cleanUps.add(workflows::close);
    CompletableFuture<CopyReport> report =
        Threads.start(
            "workflow",
            () -> {
              WorkflowsStandIn.Execution execution =
                  workflows.execute(Json.write(migration.settings().withoutSecrets().asMap()));
              while (execution.succeeded() && execution.result().has("successor")) {
                execution = workflows.await(execution.result().path("successor").asString(""));
              }
              return CopyWorkflow.reportOf(execution.succeeded(), execution.result());
            });
    while (!Threads.awaitDone(report, Duration.ofSeconds(1))) {
      services.keepAlive();
    }
    return Threads.join(report);
  }

  @Override
  public Runnable replicate(Epoch epoch) {
    String host = environment.getOrDefault(PubSubPublisher.EMULATOR_VARIABLE, "");
    PubSubEmulator pubsub = host.isEmpty() ? stack.startPubSub() : PubSubEmulator.at(host);
    ShardTopics topics = new ShardTopics(project() + "/topics/tideway-" + epoch.id());
    environment.put(PubSubPublisher.EMULATOR_VARIABLE, pubsub.host());
    environment.put(Deployment.TOPIC_PREFIX, topics.prefix());
    String replayTopic = project() + "/topics/tideway-replay";
    environment.put(Deployment.REPLAY_TOPIC, replayTopic);
    environment.put(Deployment.SHARD_PROCESSES, Integer.toString(SHARD_PROCESSES));
    var starting = Threads.start("start", () -> start("ReplayFunction"));
    FunctionServer writer = start("WriterFunction");
    FunctionServer replayer = Threads.join(starting);
    Map<String, FunctionServer> targets = new HashMap<>(Map.of(replayTopic, replayer));
    migration.shards().ids().forEach(shard -> targets.put(topics.of(shard), writer));
    targets.forEach((topic, function) -> {
      String subscription = topic.replace("/topics/", "/subscriptions/");
      pubsub.createTopic(topic);
      pubsub.createPushSubscription(subscription, topic, function.url());
      if (!host.isEmpty()) {
        // An emulator that outlives this run would keep pushing to a port that is no longer
        // ours.
        cleanUps.add(() -> pubsub.deleteSubscription(subscription));
      }
    });
    services.add(
        "poller",
        stack.startJava("poller", functionsJar, FUNCTIONS + "PollerService", environment));
    return services::keepAlive;
  }

  private FunctionServer start(String function) {
    FunctionServer server = stack.startFunction(functionsJar, FUNCTIONS + function, environment);
    services.add(Ascii.toLowerCase(function.replace("Function", " function")), server.process());
    return server;
  }

  private String project() {
    return "projects/" + migration.settings().get(Catalog.PROJECT);
  }

  @Override
  public void close() {
    try (stack) {
      cleanUps.forEach(Runnable::run);
    }
  }
}
