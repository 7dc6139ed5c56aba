package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.pubsub.v1.DeadLetterPolicy;
import com.google.pubsub.v1.PushConfig;
import com.google.pubsub.v1.SubscriberGrpc;
import com.google.pubsub.v1.Subscription;
import dev.tideway.core.Json;
import dev.tideway.core.Threads;
import dev.tideway.functions.Deployment;
import dev.tideway.functions.PollerService;
import dev.tideway.functions.ReplayFunction;
import dev.tideway.functions.WriterFunction;
import dev.tideway.gcp.ShardTopics;
import dev.tideway.localstack.ChildProcess;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.PubSubEmulator;
import dev.tideway.localstack.storage.StorageStandIn;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Proxy;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

/**
 * The packaged functions over the Pub/Sub emulator and the bucket's stand-in, with the gcloud
 * commands of docs/dead-letters.md.
 */
@Order(5)
class PubSubReplayTest {
  private static final String TOPICS = "projects/test/topics/";
  private static final String SUBSCRIPTIONS = "projects/test/subscriptions/";
  private static final Path ROOT = Path.of(System.getProperty("tideway.root"));

  private final LocalStack stack = Servers.newStack();
  private final PubSubEmulator pubsub = stack.startPubSub();
  private final ManagedChannel channel =
      ManagedChannelBuilder.forTarget(pubsub.host()).usePlaintext().build();
  private final StorageStandIn storage = stack.startStorage();
  private final Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "us");

  @BeforeEach
  void setUp() {
    storage.createBucket("letters");
    scenario
        .environment()
        .putAll(
            Map.of("PUBSUB_EMULATOR_HOST", pubsub.host(), "STORAGE_EMULATOR_HOST", storage.host()));
    scenario.settings.put("deadLetterQueueDirectory", "gs://letters/dlq");
    scenario
        .source("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(3))")
        .spanner(
            "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v STRING(MAX)) PRIMARY KEY (migration_shard_id, id)")
        .cutOver();
  }

  @AfterEach
  void tearDown() {
    channel.shutdownNow();
    stack.close();
    scenario.close();
  }

  private void subscribe(String name, String topic, UnaryOperator<Subscription.Builder> more) {
    pubsub.createTopic(topic);
    var _ =
        SubscriberGrpc.newBlockingStub(channel)
            .createSubscription(
                more.apply(
                        Subscription.newBuilder()
                            .setName(SUBSCRIPTIONS + name)
                            .setTopic(topic)
                            .setAckDeadlineSeconds(10))
                    .build());
  }

  private void gcloud(String subcommand, Map<String, String> placeholders) throws IOException {
    String command =
        Files.readAllLines(ROOT.resolve("docs/dead-letters.md")).stream()
            .filter(line -> line.startsWith("gcloud pubsub " + subcommand))
            .findFirst()
            .orElseThrow();
    ProcessBuilder shell = new ProcessBuilder("sh", "-c", command).redirectErrorStream(true);
    shell.environment().putAll(placeholders);
    shell
        .environment()
        .putAll(
            Map.of(
                "CLOUDSDK_CORE_CHECK_GCE_METADATA",
                "false",
                "CLOUDSDK_AUTH_DISABLE_CREDENTIALS",
                "true",
                "CLOUDSDK_CORE_DISABLE_USAGE_REPORTING",
                "true",
                "CLOUDSDK_COMPONENT_MANAGER_DISABLE_UPDATE_CHECK",
                "true",
                "CLOUDSDK_CONFIG",
                scenario.folder.resolve("gcloud").toString(),
                "CLOUDSDK_CORE_PROJECT",
                "test",
                "CLOUDSDK_API_ENDPOINT_OVERRIDES_PUBSUB",
                "http://" + pubsub.host() + "/"));
    Process process = shell.start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    assertThat(process.onExit().join().exitValue()).as(output).isZero();
  }

  private List<String> files(String folder) {
    return storage.objects("letters").keySet().stream()
        .filter(name -> name.startsWith("dlq/" + folder))
        .toList();
  }

  private void awaitEqual() {
    await().untilAsserted(() -> Comparisons.assertEqual(scenario, "t"));
  }

  private void awaitRejection(int id, String value) {
    scenario.transact(
        "INSERT INTO t (migration_shard_id, id, v) VALUES ('eu', %d, '%s')".formatted(id, value));
    await().until(() -> files("severe").size() == 1);
    scenario.source("ALTER TABLE t ALTER v TYPE VARCHAR(" + value.length() + ")");
  }

  private void moveToRetry() {
    String file = files("severe").getFirst();
    storage.put("letters", file.replace("severe", "retry"), storage.objects("letters").get(file));
  }

  /**
   * The emulator dead-letters only from subscriptions without ordering, which the writer's rule
   * does not need.
   */
  @Test
  void batchesThatWereDeadLetteredOrLostAndRowsThatWereRejected() throws IOException {
    try (Proxy proxy = new Proxy(scenario, scenario.shard())) {
      Map<String, String> environment = new HashMap<>(scenario.environment());
      environment.putAll(
          Map.of(
              Deployment.SETTINGS,
              Json.write(scenario.settings),
              Deployment.TOPIC_PREFIX,
              TOPICS + "tideway",
              Deployment.REPLAY_TOPIC,
              TOPICS + "tideway-replay"));
      Path jar = ROOT.resolve("functions/target/tideway-functions.jar");
      PushConfig writer =
          PushConfig.newBuilder()
              .setPushEndpoint(
                  stack
                      .startFunction(jar, WriterFunction.class.getName(), environment)
                      .url()
                      .toString())
              .build();
      URI replayer = stack.startFunction(jar, ReplayFunction.class.getName(), environment).url();
      pubsub.createTopic(TOPICS + "tideway-replay");
      pubsub.createPushSubscription(
          SUBSCRIPTIONS + "tideway-replay", TOPICS + "tideway-replay", replayer);
      storage.notify("letters", "dlq/retry/", pubsub, TOPICS + "tideway-replay");
      subscribe(
          "tideway-dead-batches",
          TOPICS + "dead",
          more -> more.setPushConfig(writer).setRetainAckedMessages(true));
      subscribe("witness", TOPICS + "dead", more -> more);
      scenario.shards.forEach(shard ->
          subscribe(
              shard.id() + "-batches",
              new ShardTopics(TOPICS + "tideway").of(shard.id()),
              more ->
                  more.setPushConfig(writer)
                      .setDeadLetterPolicy(
                          DeadLetterPolicy.newBuilder()
                              .setDeadLetterTopic(TOPICS + "dead")
                              .setMaxDeliveryAttempts(5))));
      ChildProcess poller =
          stack.startJava("poller", jar, PollerService.class.getName(), environment);
      awaitRejection(1, "four");
      gcloud("topics publish", Map.of());
      await().until(() -> files("severe").isEmpty());
      awaitEqual();

      awaitRejection(2, "seven!!");
      moveToRetry();
      await().until(() -> files("retry").isEmpty());
      awaitEqual();

      Instant outage = Instant.now();
      scenario.shard().execute("CREATE TABLE backup AS TABLE rev_shadow_checkpoint");
      proxy.setDown(true);
      scenario.transact("INSERT INTO t (migration_shard_id, id) VALUES ('eu', 3), ('us', 3)");
      await().until(() -> scenario.shards.get(1).count("t") == 1);
      await("a dead-lettered batch")
          .until(() ->
              SubscriberGrpc.newBlockingStub(channel)
                      .pull(
                          com.google.pubsub.v1.PullRequest.newBuilder()
                              .setSubscription(SUBSCRIPTIONS + "witness")
                              .setMaxMessages(1)
                              .build())
                      .getReceivedMessagesCount()
                  > 0);
      Threads.sleep(Duration.ofSeconds(4));
      proxy.setDown(false);
      awaitEqual();

      // With the poller gone, only the dead-letter subscription can bring the batch again.
      poller.kill();
      scenario
          .shard()
          .execute(
              "DELETE FROM t WHERE id = 3; TRUNCATE rev_shadow_checkpoint; INSERT INTO rev_shadow_checkpoint TABLE backup");
      await()
          .untilAsserted(() -> {
            gcloud("subscriptions seek", Map.of("SINCE", outage.minusSeconds(5).toString()));
            Comparisons.assertEqual(scenario, "t");
          });
    }
  }

  @Test
  void theUsersOwnSubscriptionToTheBucket() {
    subscribe("arrivals", TOPICS + "bucket", more -> more);
    storage.notify("letters", "dlq", pubsub, TOPICS + "bucket");
    try (Launched replication =
        scenario.launch("replicate", "--dlqGcsPubSubSubscription=" + SUBSCRIPTIONS + "arrivals")) {
      awaitRejection(1, "four");
      moveToRetry();
      await().until(() -> files("retry").isEmpty());
      Comparisons.assertEqual(scenario, "t");
      assertThat(files("severe")).as("only retry/ is watched").hasSize(1);
      replication.stop().expect(3);
    }
  }
}
