package dev.tideway.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.io.Resources;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.TaskQueue;
import dev.tideway.core.Json;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Surroundings;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Setting;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.gcp.CloudMetrics;
import dev.tideway.gcp.CloudTaskQueue;
import dev.tideway.gcp.GoogleCloud;
import dev.tideway.gcp.ShardTopics;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerEndpoint;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;

/** What a deployment tells its components, through environment variables. */
public final class Deployment {
  /** The settings, as one JSON object. */
  public static final String SETTINGS = "TIDEWAY_SETTINGS";

  /** The full name of the Cloud Tasks queue. */
  public static final String QUEUE = "TIDEWAY_QUEUE";

  /** How many tasks the queue dispatches at once. */
  public static final String QUEUE_CAPACITY = "TIDEWAY_QUEUE_CAPACITY";

  public static final String COPY_URL = "TIDEWAY_COPY_URL";

  /** The service account in whose name tasks call the copy function. */
  public static final String TASK_ACCOUNT = "TIDEWAY_TASK_ACCOUNT";

  /** See {@link ShardTopics}. */
  public static final String TOPIC_PREFIX = "TIDEWAY_TOPIC_PREFIX";

  public static final String PUBSUB_ENDPOINT = "TIDEWAY_PUBSUB_ENDPOINT";

  /** The full name of the topic that starts the replay function. */
  public static final String REPLAY_TOPIC = "TIDEWAY_REPLAY_TOPIC";

  /** How many processes may connect to one shard at once. They share maxShardConnections. */
  public static final String SHARD_PROCESSES = "TIDEWAY_SHARD_PROCESSES";

  /** The project that gets metrics. Without it, none are exported. */
  public static final String METRICS_PROJECT = "TIDEWAY_METRICS_PROJECT";

  public static final String METRICS_PREFIX = "TIDEWAY_METRICS_PREFIX";

  /** On the workflow: the {@link #version} of the functions behind it. */
  public static final String VERSION = "TIDEWAY_VERSION";

  /** The workflow's own variable. */
  public static final String CONTROL_URL = "TIDEWAY_CONTROL_URL";

  private final Map<String, String> environment;
  private final Settings settings;
  private final Surroundings surroundings;
  private final Supplier<MetadataStore> metadata;

  Deployment(Map<String, String> environment) {
    this.environment = environment;
    this.settings = Argument.parse(Json.read(require(SETTINGS), JsonNode.class));
    SourceSettings.configureTls(settings);
    this.surroundings = GoogleCloud.surroundings(environment);
    this.metadata =
        Suppliers.memoize(() -> new SpannerEndpoint(settings, environment).metadata(settings));
  }

  /** The version of this build. */
  public static String version() {
    try {
      return Resources.toString(
              Resources.getResource(Deployment.class, "/tideway-version.txt"), UTF_8)
          .strip();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  Map<String, String> environment() {
    return environment;
  }

  Settings settings() {
    return settings;
  }

  Optional<String> find(String variable) {
    return Optional.ofNullable(Strings.emptyToNull(environment.get(variable)));
  }

  String require(String variable) {
    return find(variable)
        .orElseThrow(
            () -> new PreflightException("The environment variable " + variable + " is not set."));
  }

  MetadataStore openMetadata() {
    return metadata.get();
  }

  boolean isOnCloudRun() {
    return find("K_SERVICE").isPresent();
  }

  Optional<CloudMetrics> openMetrics() {
    return find(METRICS_PROJECT)
        .map(project -> new CloudMetrics(environment, project, require(METRICS_PREFIX)));
  }

  /** The copy's control steps, on the deployment's own metadata database. */
  CopyControl openControl() {
    return new CopyControl(openMetadata(), surroundings.files());
  }

  TaskQueue openQueue() {
    return new CloudTaskQueue(
        environment,
        require(QUEUE),
        require(COPY_URL),
        find(TASK_ACCOUNT),
        find(QUEUE_CAPACITY).map(Integer::parseInt).orElse(Integer.MAX_VALUE));
  }

  Migration openForCopy(Settings job) {
    requireBucket(Catalog.OUTPUT_DIRECTORY, job.get(Catalog.OUTPUT_DIRECTORY));
    job.find(CopySettings.AVRO_DIRECTORY)
        .ifPresent(path -> requireBucket(CopySettings.AVRO_DIRECTORY, path));
    return new Migration(job, surroundings, ConnectionLimits.forCopy(job));
  }

  Migration openForReplication() {
    requireBucket(ReplicateSettings.DEAD_LETTER_DIRECTORY, settings.replicateDeadLetterDirectory());
    // Only a person starts a new epoch. A poller that did would start one at each of its own
    // restarts.
    return new Migration(
        settings.without(Catalog.RESTART),
        surroundings,
        ConnectionLimits.forReplication(
            settings, Integer.parseInt(find(SHARD_PROCESSES).orElse("1"))));
  }

  private void requireBucket(Setting<String> setting, String directory) {
    if (isOnCloudRun() && !FileStore.isBucketPath(directory)) {
      throw new PreflightException(
          setting.name()
              + " must be a gs:// path here: rows on a Cloud Run disk would vanish with it.");
    }
  }
}
