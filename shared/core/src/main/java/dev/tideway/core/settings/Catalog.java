package dev.tideway.core.settings;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import java.time.Instant;
import java.util.List;

/** Every setting that Tideway has. */
public final class Catalog {
  private static final String SPANNER_ID = "[a-z][a-z0-9_-]*[a-z0-9]";
  private static final String SPANNER_ID_RULE =
      "lower-case letters, digits, - and _, starting with a letter";
  private static final String IDENTIFIER = "[A-Za-z][A-Za-z0-9_]*";
  private static final String IDENTIFIER_RULE = "letters, digits and _, starting with a letter";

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
  public static final Setting<String> SOURCE_CONFIG =
      Setting.path("sourceConfigURL", "The connection file, with a shardConfigs list.")
          .alias("sourceShardsFilePath");
  public static final Setting<String> SOURCE_TYPE =
      Setting.text("sourceDbDialect", "NAME", "The kind of source database: mysql or postgresql.")
          .map(Ascii::toLowerCase)
          .alias("sourceType")
          .orElse("mysql");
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
      Setting.path("outputDirectory", "Where rejected rows go, under dlq/.")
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
              List.of("process", "emulators"),
              "Do the job in this process, or in the deployed shape on this machine.")
          .orElse("process");

  public static final Setting<List<String>> TABLES =
      Setting.text(
              "tables",
              "A,B",
              "The source tables to copy. Default: every table that Spanner has too.")
          .map(
              text ->
                  Splitter.onPattern("[,:]").trimResults().omitEmptyStrings().splitToList(text));
  public static final Setting<Integer> PARTITIONS =
      Setting.number(
              "numPartitions", 0, 100_000, "Key ranges per table and shard; 0 lets Tideway choose.")
          .orElse("0");
  public static final Setting<Integer> MAX_CONNECTIONS =
      Setting.number(
              "maxConnections",
              -1,
              100_000,
              "Ranges read at once from one source host; 0 or -1 lets Tideway choose.")
          .orElse("0");
  public static final Setting<Integer> COMMIT_BYTES =
      Setting.number(
              "batchSizeForSpannerMutations", -1, 50 << 20, "Bytes per commit; -1 means 1 MB.")
          .orElse("-1");
  public static final Setting<Integer> MAX_COMMIT_DELAY =
      Setting.number(
              "maxCommitDelay",
              -1,
              500,
              "Milliseconds that Spanner may hold a commit to batch it; -1 leaves it to Spanner.")
          .orElse("-1");
  public static final Setting<Boolean> INSERT_ONLY =
      Setting.flag(
          "insertOnlyModeForSpannerMutations",
          "Reject a row when Spanner holds different values under its key.");

  public static final Setting<String> CHANGE_STREAM =
      Setting.matching(
          "changeStreamName", IDENTIFIER, IDENTIFIER_RULE, "The change stream to replicate.");
  public static final Setting<Instant> START =
      Setting.timestamp(
          "startTimestamp",
          "The first commit time to replicate, on the first start. Default: now.");
  public static final Setting<Instant> END =
      Setting.timestamp(
          "endTimestamp", "The last commit time to replicate. Default: run until stopped.");
  public static final Setting<Boolean> RESTART =
      Setting.flag(
          "restart",
          "Copy: abandon an unfinished run. Replicate: start a new epoch, on your word that the shards equal Spanner at startTimestamp.");
  public static final Setting<Boolean> SHARDED =
      Setting.flag(
          "isShardedMigration", "Route by migration_shard_id even when there is one shard.");
  public static final Setting<String> FILTRATION =
      Setting.choice(
              "filtrationMode",
              List.of("forward_migration", "none"),
              "Whether transactions tagged txBy=, a copy's among them, are left out.")
          .orElse("forward_migration");
  public static final Setting<String> SHADOW_PREFIX =
      Setting.matching(
              "shadowTablePrefix",
              "\\w{1,50}",
              "at most 50 letters, digits and _",
              "The prefix of each shard's checkpoint table.")
          .orElse("rev_shadow_");
  public static final Setting<String> DEAD_LETTER_DIRECTORY =
      Setting.path(
          "deadLetterQueueDirectory",
          "Where rejected changes go. Default: dlq/ under outputDirectory.");
  public static final Setting<Integer> MAX_SHARD_CONNECTIONS =
      Setting.number(
              "maxShardConnections",
              1,
              Integer.MAX_VALUE,
              "Connections that a process may hold to one shard. It never needs more than 2.")
          .orElse("2");

  /** The settings by topic, in the order in which help lists them. */
  public static final ImmutableMap<String, List<Setting<?>>> GROUPS =
      ImmutableMap.of(
          "Both jobs",
              List.of(
                  PROJECT,
                  INSTANCE,
                  DATABASE,
                  SOURCE_CONFIG,
                  SOURCE_TYPE,
                  RUNNER,
                  RESTART,
                  OUTPUT_DIRECTORY,
                  METADATA_INSTANCE,
                  METADATA_DATABASE,
                  SPANNER_HOST,
                  SPANNER_PRIORITY),
          "Copy",
              List.of(
                  TABLES, PARTITIONS, MAX_CONNECTIONS, COMMIT_BYTES, MAX_COMMIT_DELAY, INSERT_ONLY),
          "Replicate",
              List.of(
                  CHANGE_STREAM,
                  START,
                  END,
                  SHARDED,
                  FILTRATION,
                  SHADOW_PREFIX,
                  DEAD_LETTER_DIRECTORY,
                  MAX_SHARD_CONNECTIONS));

  /** The templates' parameters that have nothing to do in Tideway's design. */
  static final ImmutableSet<String> NEEDLESS =
      ImmutableSet.of(
          "uniformizationStageCountHint",
          "failureInjectionParameter",
          "spannerMetadataTableName",
          "changeStreamMetadataDatabase");

  /** The templates' parameters that Tideway lacks. To ignore one could change a job's result. */
  static final ImmutableSet<String> UNSUPPORTED =
      ImmutableSet.of(
          "jdbcDriverJars",
          "jdbcDriverClassName",
          "fetchSize",
          "sessionFilePath",
          "schemaOverridesFilePath",
          "tableOverrides",
          "columnOverrides",
          "transformationJarPath",
          "transformationClassName",
          "transformationCustomParameters",
          "gcsOutputDirectory",
          "extraFilesToStage",
          "disabledAlgorithms",
          "username",
          "password",
          "namespace",
          "shardingCustomJarPath",
          "shardingCustomClassName",
          "shardingCustomParameters",
          "sourceDbTimezoneOffset",
          "dlqGcsPubSubSubscription",
          "dlqRetryMinutes",
          "dlqMaxRetryCount",
          "skipDirectoryName",
          "filterEventsDirectoryName",
          "runMode");

  private Catalog() {}

  public static List<Setting<?>> all() {
    return GROUPS.values().stream().<Setting<?>>flatMap(List::stream).toList();
  }
}
