package dev.tideway.tests.deploy;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Stopwatch;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyTask;
import dev.tideway.core.Json;
import dev.tideway.functions.Deployment;
import dev.tideway.gcp.CloudMetrics;
import dev.tideway.gcp.CloudTaskQueue;
import dev.tideway.gcp.PubSubPublisher;
import dev.tideway.localstack.ChildProcess;
import dev.tideway.localstack.FunctionServer;
import dev.tideway.localstack.PubSubEmulator;
import dev.tideway.localstack.tasks.TasksStandIn;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** What an operator relies on: metrics, logs, and a clean stop. */
@Order(5)
class OperationsTest {

  private final Rehearsal rehearsal;
  private final Scenario scenario;

  OperationsTest() throws IOException {
    rehearsal = new Rehearsal();
    scenario = rehearsal.scenario;
  }

  @AfterEach
  void tearDown() {
    rehearsal.close();
  }

  private static void assertStopsInTime(ChildProcess process) {
    Stopwatch stopping = Stopwatch.createStarted();
    process.close();
    assertThat(stopping.elapsed()).isLessThan(Duration.ofSeconds(10));
  }

  @Test
  void thePollerReportsEachShardLogsJsonAndStopsInTime() {
    scenario.cutOver();
    scenario.transact(
        "INSERT INTO t (migration_shard_id, id, v) VALUES ('eu', 1, 'a'), ('eu', 2, 'large'), ('EU', 3, 'c')");
    PubSubEmulator pubsub = rehearsal.stack.startPubSub();
    scenario.environment().put(PubSubPublisher.EMULATOR_VARIABLE, pubsub.host());
    FunctionServer writer = rehearsal.function("writer-0");
    for (JsonNode subscription : Deployed.all("google_pubsub_subscription")) {
      String topic = subscription.path("topic").asString();
      pubsub.createTopic(topic);
      pubsub.createPushSubscription(
          topic.replace("/topics/", "/subscriptions/"), topic, writer.url());
    }
    ChildProcess first = rehearsal.poller();
    await()
        .until(() ->
            scenario.shards.stream().allMatch(shard -> shard.count("t") == 1)
                && rehearsal.metrics.values.containsKey("replicate/lag{shard=eu}"));
    assertStopsInTime(first);
    assertStopsInTime(writer.process());
    assertThat(first.logTail().lines().filter(line -> line.startsWith("{")))
        .map(line -> Json.read(line, JsonNode.class))
        .allMatch(entry -> entry.has("time") && entry.has("message"))
        .map(entry -> entry.path("severity").asString())
        .contains("INFO");

    // A poller reports as it starts, and then only once a minute.
    rehearsal.metrics.values.clear();
    ChildProcess second = rehearsal.poller();
    await()
        .untilAsserted(() ->
            assertThat(rehearsal.metrics.values)
                .as(second.logTail())
                .containsEntry("replicate/changes{outcome=applied, shard=EU}", 1.0)
                .containsEntry("replicate/changes{outcome=rejected, shard=eu}", 1.0)
                .containsEntry("letters/files{folder=severe}", 1.0)
                .containsEntry("letters/files{folder=retry}", 0.0));
    assertThat(rehearsal.metrics.values.get("replicate/lag{shard=eu}")).isBetween(0.0, 200.0);
  }

  /** Its preflight never passes here, so it never opens the port that Cloud Run would probe. */
  @Test
  void onCloudRunThePollerTriesItsPreflightAgain() {
    scenario.settings.put("outputDirectory", "gs://letters");
    scenario.environment().put("STORAGE_EMULATOR_HOST", rehearsal.stack.startStorage().host());
    scenario.environment().put("K_SERVICE", "tideway-poller");

    ChildProcess poller = rehearsal.poller();

    await()
        .untilAsserted(() ->
            assertThat(poller.logTail().lines())
                .filteredOn(line -> line.contains("Not ready. Spanner has no change stream"))
                .hasSizeGreaterThan(1)
                .allMatch(line -> line.contains("\"severity\":\"WARNING\"")));
  }

  @Test
  void thousandsOfShardsKeepTheirOwnSeries() {
    Map<String, String> poller = Deployed.environment("poller");
    CloudMetrics metrics =
        new CloudMetrics(
            scenario.environment(),
            poller.get(Deployment.METRICS_PROJECT),
            poller.get(Deployment.METRICS_PREFIX));
    for (int shard = 0; shard < 2500; shard++) {
      metrics.set("replicate/lag", Map.of("shard", "s" + shard), shard);
    }
    metrics.send();

    assertThat(rehearsal.metrics.values)
        .hasSize(2500)
        .containsEntry("replicate/lag{shard=s2499}", 2499.0);
  }

  @Test
  void aCopyFunctionThatIsStoppedHandsItsRangeBack() throws IOException {
    Path started = scenario.folder.resolve("started");
    scenario.shard().execute("INSERT INTO t SELECT i, 'v' FROM generate_series(1, 20000) i");
    scenario.settings.putAll(Map.of("maxConnections", "1", "batchSizeForSpannerMutations", "1000"));
    PluginJar.transformer(
        scenario,
        """
        public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request) {
          try { new java.io.File("%s").createNewFile(); Thread.sleep(5); } catch (Exception e) { throw new IllegalStateException(e); }
          return new MigrationTransformationResponse(Map.of(), false);
        }
        """
            .formatted(started));
    FunctionServer copier = rehearsal.function("copy");
    String tasks = rehearsal.stack.startTasks(TasksStandIn.Options.defaults()).host();
    try (Migration migration = scenario.open();
        CloudTaskQueue queue =
            new CloudTaskQueue(
                Map.of(CloudTaskQueue.EMULATOR_VARIABLE, tasks),
                Deployed.environment("control").get(Deployment.QUEUE),
                copier.url().toString(),
                Optional.empty(),
                1)) {
      CopyControl control = new CopyControl(migration.metadata(), migration.files());
      String run = control.plan(new CopyPreflight(migration)).run();
      await()
          .untilAsserted(() -> {
            control.advance(run, queue);
            assertThat(started).exists();
          });

      assertStopsInTime(copier.process());

      List<CopyTask> next = new ArrayList<>();
      long written = control.advance(run, next::add).counts().written();
      assertThat(next).as("the host's one slot is free, with no lease to wait out").hasSize(1);
      assertThat(written)
          .isBetween(1L, 19_999L)
          .isEqualTo(scenario.inSpanner("SELECT id FROM t").size());
    }
  }
}
