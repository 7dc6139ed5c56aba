package dev.tideway.core.settings;

import com.google.common.collect.ImmutableMap;
import java.util.List;

/** Every setting that Tideway has. */
public final class Catalog {
  private static final String SPANNER_ID = "[a-z][a-z0-9_-]*[a-z0-9]";
  private static final String SPANNER_ID_RULE =
      "lower-case letters, digits, - and _, starting with a letter";

  public static final Setting<String> PROJECT =
      Setting.matching(
              "projectId",
              "[a-z0-9][a-z0-9.:_-]*",
              "a Google Cloud project id",
              "The project that holds Spanner.")
          .alias("spannerProjectId");
  public static final Setting<String> INSTANCE =
      Setting.matching("instanceId", SPANNER_ID, SPANNER_ID_RULE, "The Spanner instance.");
  public static final Setting<String> DATABASE =
      Setting.matching(
          "databaseId",
          SPANNER_ID,
          SPANNER_ID_RULE,
          "The Spanner database. Its tables must exist.");
  public static final Setting<String> METADATA_INSTANCE =
      Setting.matching(
          "metadataInstance",
          SPANNER_ID,
          SPANNER_ID_RULE,
          "The instance for Tideway's own state. Default: instanceId.");
  public static final Setting<String> METADATA_DATABASE =
      Setting.matching(
              "metadataDatabase",
              SPANNER_ID,
              SPANNER_ID_RULE,
              "The database for Tideway's own state, created when missing.")
          .orElse("tideway-metadata");
  public static final Setting<String> OUTPUT_DIRECTORY =
      Setting.path("outputDirectory", "Where rejected rows, filtered rows and reports go.")
          .alias("DLQDirectory")
          .orElse("tideway-output");
  public static final Setting<String> SPANNER_HOST =
      Setting.text("spannerHost", "URL", "Spanner's endpoint.")
          .orElse("https://spanner.googleapis.com");
  public static final Setting<String> SPANNER_PRIORITY =
      Setting.choice(
              "spannerPriority",
              List.of("HIGH", "MEDIUM", "LOW"),
              "The priority of requests to Spanner.")
          .orElse("HIGH");
  public static final Setting<String> RUNNER =
      Setting.choice(
              "runner",
              List.of("process", "emulators", "cloud"),
              "Do the job in this process, in the deployed shape on this machine, or in a deployment.")
          .orElse("process");
  public static final Setting<String> REGION =
      Setting.text("region", "NAME", "The deployment's region, for --runner=cloud.");
  public static final Setting<String> WORKFLOW =
      Setting.matching(
              "workflow",
              "(projects/[^/]+/locations/[^/]+/workflows/)?[A-Za-z][\\w-]*",
              "a workflow's name, or projects/P/locations/L/workflows/W",
              "The deployed workflow, for --runner=cloud: its name in projectId and region, or its full name.")
          .orElse("tideway-copy");

  public static final Setting<Boolean> RESTART =
      Setting.flag(
          "restart",
          "Copy: abandon an unfinished run. Replicate: start a new epoch, on your word that the shards equal Spanner at startTimestamp.");

  /** The settings by topic, in the order in which help lists them. */
  public static final ImmutableMap<String, List<Setting<?>>> GROUPS =
      ImmutableMap.of(
          "Spanner and the job",
          List.of(
              PROJECT,
              INSTANCE,
              DATABASE,
              RUNNER,
              REGION,
              WORKFLOW,
              RESTART,
              OUTPUT_DIRECTORY,
              METADATA_INSTANCE,
              METADATA_DATABASE,
              SPANNER_HOST,
              SPANNER_PRIORITY),
          "The source",
          SourceSettings.ALL,
          "Names and values",
          MappingSettings.ALL,
          "Copy",
          CopySettings.ALL,
          "Replicate",
          ReplicateSettings.ALL,
          "Schema, verify, status and cutback",
          ToolSettings.ALL);

  private Catalog() {}

  public static List<Setting<?>> all() {
    return GROUPS.values().stream().<Setting<?>>flatMap(List::stream).toList();
  }
}
