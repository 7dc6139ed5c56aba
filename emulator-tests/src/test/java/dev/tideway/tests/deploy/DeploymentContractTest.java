package dev.tideway.tests.deploy;

import static com.google.common.collect.MoreCollectors.onlyElement;
import static dev.tideway.tests.deploy.Deployed.FUNCTION;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CaseFormat;
import dev.tideway.copy.CopyWorker;
import dev.tideway.core.Json;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Setting;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.functions.ControlFunction;
import dev.tideway.functions.CopyFunction;
import dev.tideway.functions.Deployment;
import dev.tideway.functions.PollerService;
import dev.tideway.functions.ReplayFunction;
import dev.tideway.functions.WriterFunction;
import dev.tideway.gcp.CloudTaskQueue;
import dev.tideway.gcp.ShardTopics;
import java.io.IOException;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** Fails when Terraform, the workflow and the Java code disagree, or a caller lacks a grant. */
class DeploymentContractTest {
  private static final String SUBSCRIPTION = "google_pubsub_subscription";
  private static final String PUBSUB_AGENT =
      "serviceAccount:service-123456789@gcp-sa-pubsub.iam.gserviceaccount.com";

  private final Map<String, String> poller = Deployed.environment("poller");
  private final Map<String, String> control = Deployed.environment("control");
  private final Settings settings = parse(poller.get(Deployment.SETTINGS));
  private final String workflow =
      text(Deployed.only("google_workflows_workflow"), "/source_contents");

  private static Settings parse(String json) {
    Map<String, String> given = new TreeMap<>();
    Json.read(json, JsonNode.class)
        .forEachEntry((name, value) -> given.put(name, value.asString()));
    return Settings.parse(given);
  }

  private static String text(JsonNode resource, String pointer) {
    return resource.requiredAt(pointer).asString();
  }

  private static long number(JsonNode resource, String pointer) {
    return Long.parseLong(text(resource, pointer).replace("Gi", ""));
  }

  private static List<String> matches(String pattern, String text) {
    return Pattern.compile(pattern).matcher(text).results().map(found -> found.group(1)).toList();
  }

  private static String shortName(String path) {
    return path.substring(path.lastIndexOf('/') + 1);
  }

  private static String member(String component) {
    return "serviceAccount:tideway-" + component + "@acme-prod.iam.gserviceaccount.com";
  }

  private static List<String> holders(String role, String attribute, String resource) {
    return Deployed.all(".*_iam_member").stream()
        .filter(grant -> text(grant, "/role").equals("roles/" + role))
        .filter(grant -> shortName(grant.path(attribute).asString()).equals(shortName(resource)))
        .map(grant -> text(grant, "/member"))
        .toList();
  }

  private static JsonNode functionAt(String url) {
    return Deployed.all(FUNCTION).stream()
        .filter(function -> text(function, "/service_config/0/uri").equals(url))
        .collect(onlyElement());
  }

  private static String object(String path) {
    return text(Deployed.named("google_storage_bucket_object", shortName(path)), "/content");
  }

  @Test
  void terraformSetsExactlyTheVariablesThatJavaNames() throws IllegalAccessException {
    List<Object> named = new ArrayList<>();
    for (Field constant : Deployment.class.getFields()) {
      named.add(constant.get(null));
    }
    Set<Object> set =
        Stream.of("control", "copy", "writer-0", "replay", "poller", "workflow")
            .flatMap(component -> Deployed.environment(component).keySet().stream())
            .filter(name -> name.startsWith("TIDEWAY"))
            .collect(toSet());

    assertThat(set).containsExactlyInAnyOrderElementsOf(named);
    assertThat(Deployed.environment("workflow").keySet())
        .containsAll(matches("get_env\\(\"(TIDEWAY\\w+)\"\\)", workflow));
  }

  @Test
  void entryPointsAreTheClassesThatTheirCallersExpect() {
    String controlUrl = Deployed.environment("workflow").get(Deployment.CONTROL_URL);
    assertThat(text(functionAt(controlUrl), "/build_config/0/entry_point"))
        .isEqualTo(ControlFunction.class.getName());
    assertThat(text(functionAt(control.get(Deployment.COPY_URL)), "/build_config/0/entry_point"))
        .isEqualTo(CopyFunction.class.getName());
    assertThat(Deployed.entryPoint("poller")).isEqualTo(PollerService.class.getName());
    for (JsonNode subscription : Deployed.all(SUBSCRIPTION)) {
      boolean replays = text(subscription, "/topic").equals(poller.get(Deployment.REPLAY_TOPIC));
      JsonNode function = functionAt(text(subscription, "/push_config/0/push_endpoint"));
      assertThat(text(function, "/build_config/0/entry_point"))
          .isEqualTo((replays ? ReplayFunction.class : WriterFunction.class).getName());
    }
  }

  @Test
  void whatIsDeployedIsTheJarThatTheTestsRun() throws IOException {
    Path jar = Terraform.ROOT.resolve("functions/target/tideway-functions.jar");
    String name =
        text(Deployed.all(FUNCTION).getFirst(), "/build_config/0/source/0/storage_source/0/object");
    String source = text(Deployed.named("google_storage_bucket_object", name), "/source");
    try (ZipFile zip = new ZipFile(Terraform.shared().folder.resolve(source).toFile())) {
      ZipEntry only = zip.stream().collect(onlyElement());
      assertThat(only.getName()).isEqualTo("tideway-functions.jar");
      assertThat(zip.getInputStream(only).readAllBytes()).isEqualTo(Files.readAllBytes(jar));
    }
    String copied =
        matches("cp /code/(\\S+)", text(Deployed.pollerContainer(), "/args/0")).getFirst();
    assertThat(text(Deployed.named("google_storage_bucket_object", copied), "/source"))
        .endsWith("functions/target/tideway-functions.jar");
  }

  @Test
  void everyVariableOfASettingCarriesItsName() throws IOException {
    String map = Files.readString(Terraform.ROOT.resolve("terraform/settings.tf"));
    List<String> names = matches("(?m)^    (\\w+) +=", map);

    assertThat(names).hasSizeGreaterThan(30);
    assertThat(Catalog.all().stream().map(Setting::spellings).flatMap(List::stream))
        .containsAll(names);
    for (String name : names) {
      String variable = CaseFormat.LOWER_CAMEL.to(CaseFormat.LOWER_UNDERSCORE, name);
      assertThat(map).containsPattern(" " + name + " += (\\w+\\()?var\\." + variable + "\\b");
    }
  }

  @Test
  void theCommandsConfigNamesTheDeployment() {
    Settings config = parse(object("tideway.json"));

    assertThat(config.without(Catalog.WORKFLOW).asMap()).isEqualTo(settings.asMap());
    assertThat(shortName(config.get(Catalog.WORKFLOW)))
        .isEqualTo(text(Deployed.only("google_workflows_workflow"), "/name"))
        .isEqualTo(settings.get(Catalog.WORKFLOW));
    assertThat(shortName(settings.metadataPath()))
        .isEqualTo(text(Deployed.only("google_spanner_database"), "/name"));
  }

  @Test
  void everyShardHasTheTopicThatThePollerPublishesTo() {
    JsonNode connections =
        Json.read(object(settings.get(SourceSettings.SOURCE_CONFIG)), JsonNode.class);
    List<String> shards = connections.findValuesAsString("logicalShardId");
    ShardTopics topics = new ShardTopics(poller.get(Deployment.TOPIC_PREFIX));

    assertThat(shards).hasSize(5);
    for (String shard : shards) {
      String topic = topics.of(shard);
      JsonNode subscription = Deployed.named(SUBSCRIPTION, shortName(topic));
      assertThat(text(subscription, "/topic")).isEqualTo(topic);
      assertThat(text(subscription, "/enable_message_ordering")).isEqualTo("true");
      assertThat(holders("pubsub.publisher", "topic", topic)).containsExactly(member("poller"));
      String dead = text(subscription, "/dead_letter_policy/0/dead_letter_topic");
      assertThat(holders("pubsub.publisher", "topic", dead)).containsExactly(PUBSUB_AGENT);
      assertThat(holders("pubsub.subscriber", "subscription", topic)).containsExactly(PUBSUB_AGENT);
      JsonNode deadBatches = Deployed.named(SUBSCRIPTION, "tideway-dead-batches");
      assertThat(text(deadBatches, "/topic")).isEqualTo(dead);
      assertThat(text(deadBatches, "/retain_acked_messages")).isEqualTo("true");
    }
    assertThat(Deployed.environment("writer-dead"))
        .as("any writer can take any shard's batch")
        .isEqualTo(Deployed.environment("writer-2"))
        .containsEntry(Deployment.SETTINGS, poller.get(Deployment.SETTINGS));
  }

  @Test
  void theBucketAndThePollerCanAskForAReplay() {
    JsonNode notification = Deployed.only("google_storage_notification");
    DeadLetters letters =
        new DeadLetters(new LocalFileStore(), settings.replicateDeadLetterDirectory());

    assertThat(
            "gs://"
                + text(notification, "/bucket")
                + "/"
                + text(notification, "/object_name_prefix"))
        .isEqualTo(letters.path(DeadLetters.Folder.RETRY) + "/");
    assertThat(text(notification, "/topic")).isEqualTo(poller.get(Deployment.REPLAY_TOPIC));
    assertThat(holders("pubsub.publisher", "topic", text(notification, "/topic")))
        .containsExactlyInAnyOrder(
            member("poller"),
            "serviceAccount:service-123456789@gs-project-accounts.iam.gserviceaccount.com");
  }

  @Test
  void everyCallerMayCallItsFunctionAndNobodyElseMay() {
    Map<String, String> callers = new TreeMap<>();
    callers.put(control.get(Deployment.COPY_URL), control.get(Deployment.TASK_ACCOUNT));
    callers.put(
        Deployed.environment("workflow").get(Deployment.CONTROL_URL),
        shortName(text(Deployed.only("google_workflows_workflow"), "/service_account")));
    for (JsonNode subscription : Deployed.all(SUBSCRIPTION)) {
      String account = text(subscription, "/push_config/0/oidc_token/0/service_account_email");
      callers.put(text(subscription, "/push_config/0/push_endpoint"), account);
      assertThat(holders("iam.serviceAccountTokenCreator", "service_account_id", account))
          .containsExactly(PUBSUB_AGENT);
    }

    assertThat(callers).hasSameSizeAs(Deployed.all(FUNCTION));
    callers.forEach((url, account) ->
        assertThat(holders("run.invoker", "name", text(functionAt(url), "/name")))
            .containsExactly("serviceAccount:" + account));
    assertThat(holders("cloudtasks.enqueuer", "name", control.get(Deployment.QUEUE)))
        .containsExactly(
            "serviceAccount:" + text(Deployed.service("control"), "/service_account_email"));
  }

  @Test
  void grantsAreNarrow() {
    assertThat(Deployed.all(".*_iam_(binding|policy)")).isEmpty();
    assertThat(Deployed.all(".*_iam_member"))
        .allSatisfy(grant -> {
          assertThat(text(grant, "/member")).startsWith("serviceAccount:");
          assertThat(text(grant, "/role")).doesNotContainPattern("(?i)owner|editor|admin");
        });
    assertThat(Deployed.all("google_project_iam_member"))
        .extracting(grant -> text(grant, "/member") + " " + text(grant, "/role"))
        .containsExactlyInAnyOrder(
            member("build") + " roles/logging.logWriter",
            member("build") + " roles/storage.objectViewer",
            member("control") + " roles/monitoring.metricWriter",
            member("poller") + " roles/monitoring.metricWriter",
            member("workflow") + " roles/workflows.invoker");
    assertThat(holders("spanner.databaseUser", "database", settings.databasePath()))
        .containsExactlyInAnyOrder(member("copy"), member("replay"));
  }

  @Test
  void workEndsBeforeItsFunctionWhichEndsBeforeItsCaller() {
    assertThat(number(Deployed.service("copy"), "/timeout_seconds"))
        .isBetween(
            2 * CopyWorker.DEFAULT_BUDGET.toSeconds(),
            CloudTaskQueue.DISPATCH_DEADLINE.toSeconds());
    assertThat(number(Deployed.service("replay"), "/timeout_seconds"))
        .isGreaterThan(2 * ReplayFunction.BUDGET.toSeconds());
    assertThat(matches("timeout: (\\d+)", workflow))
        .isNotEmpty()
        .allMatch(call ->
            number(Deployed.service("control"), "/timeout_seconds") <= Long.parseLong(call));
    for (JsonNode subscription : Deployed.all(SUBSCRIPTION)) {
      JsonNode function = functionAt(text(subscription, "/push_config/0/push_endpoint"));
      assertThat(number(function, "/service_config/0/timeout_seconds"))
          .isLessThanOrEqualTo(number(subscription, "/ack_deadline_seconds"));
    }
  }

  @Test
  void theQueueInstancesAndMemoryFitTheConnectionCap() {
    long tasks =
        number(
            Deployed.only("google_cloud_tasks_queue"), "/rate_limits/0/max_concurrent_dispatches");
    JsonNode copy = Deployed.service("copy");
    long concurrency = number(copy, "/max_instance_request_concurrency");
    String options = Deployed.environment("copy").get("JAVA_TOOL_OPTIONS");
    long heapPercent = Long.parseLong(matches("MaxRAMPercentage=(\\d+)", options).getFirst());

    assertThat(tasks)
        .as("two hosts")
        .isEqualTo(2L * ConnectionLimits.forCopy(settings).perServer());
    assertThat(control).containsEntry(Deployment.QUEUE_CAPACITY, Long.toString(tasks));
    assertThat(concurrency * number(copy, "/max_instance_count"))
        .isBetween(tasks, tasks + concurrency - 1);
    assertThat((number(copy, "/available_memory") << 30) * heapPercent / 100)
        .isGreaterThan(concurrency * CopyWorker.BYTES_PER_TASK);
  }

  @Test
  void everyProcessThatMayConnectToAShardIsCounted() {
    long instances =
        Stream.of("writer-0", "writer-dead", "replay")
                .mapToLong(component -> number(Deployed.service(component), "/max_instance_count"))
                .sum()
            + number(
                Deployed.only("google_cloud_run_v2_service"),
                "/template/0/scaling/0/max_instance_count");

    for (String component : List.of("writer-0", "writer-dead", "replay", "poller")) {
      assertThat(Long.parseLong(Deployed.environment(component).get(Deployment.SHARD_PROCESSES)))
          .as("two revisions of each, and a command")
          .isEqualTo(2 * instances + 1);
    }
  }
}
