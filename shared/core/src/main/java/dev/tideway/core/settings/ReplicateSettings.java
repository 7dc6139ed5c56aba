package dev.tideway.core.settings;

import com.google.common.collect.ImmutableList;
import java.time.Duration;
import java.time.Instant;
import java.util.List;

/** The settings that only replication uses. */
public final class ReplicateSettings {
  private static final String IDENTIFIER = "[A-Za-z][A-Za-z0-9_]*";
  private static final String IDENTIFIER_RULE = "letters, digits and _, starting with a letter";
  public static final Setting<String> CHANGE_STREAM =
      Setting.matching(
          "changeStreamName", IDENTIFIER, IDENTIFIER_RULE, "The change stream to replicate.");
  public static final Setting<Instant> START =
      Setting.timestamp(
          "startTimestamp",
          "The first commit time to replicate, on the first start. Default: the end of the last copy, as far as the stream goes back, or else now.");
  public static final Setting<Instant> END =
      Setting.timestamp(
          "endTimestamp", "The last commit time to replicate. Default: run until stopped.");
  public static final Setting<Boolean> SHARDED =
      Setting.flag(
          "isShardedMigration", "Look for each change's shard even when there is only one.");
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
              "Connections to one shard, over the whole job. One process uses at most 2.")
          .orElse("10000");
  public static final Setting<List<String>> FETCHER_JARS =
      Setting.paths("shardingCustomJarPath", "The JARs that hold a shard fetcher.");
  public static final Setting<String> FETCHER_CLASS =
      Setting.text("shardingCustomClassName", "CLASS", "The shard fetcher's class.");
  public static final Setting<String> FETCHER_PARAMETERS =
      Setting.verbatim("shardingCustomParameters", "Given to the shard fetcher's init.");
  public static final Setting<String> SKIP_FOLDER =
      folder(
              "skipDirectoryName",
              "The shard id that skips a change, and the folder where such changes go.")
          .orElse("skip");
  public static final Setting<String> FILTERED_FOLDER =
      folder(
              "filterEventsDirectoryName",
              "The folder for changes that the transformer filters out.")
          .orElse("filteredEvents");
  public static final Setting<Duration> RETRY_INTERVAL =
      Setting.matching(
              "dlqRetryMinutes",
              "(?=.*[1-9])\\d{1,5}(\\.\\d{1,3})?",
              "a number above 0",
              "Minutes between tries of the letters in retry/.")
          .labelled("N")
          .map(minutes -> Duration.ofMillis(Math.round(Double.parseDouble(minutes) * 60_000)))
          .orElse("10");
  public static final Setting<Integer> MAX_RETRIES =
      Setting.number(
              "dlqMaxRetryCount",
              0,
              Integer.MAX_VALUE,
              "Tries after which a letter moves from retry/ to severe/; 0 means never.")
          .orElse("500");
  public static final Setting<String> NOTIFICATIONS =
      Setting.matching(
          "dlqGcsPubSubSubscription",
          "projects/[^/]+/subscriptions/[^/]+",
          "projects/P/subscriptions/S",
          "A pull subscription to the bucket's notifications. A file that arrives in retry/ is tried at once.");
  public static final Setting<String> RUN_MODE =
      Setting.choice(
              "runMode",
              List.of("regular", "retryDLQ", "retryAllDLQ"),
              "Replicate; or try severe/ once and end; or try retry/ too.")
          .orElse("regular");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          CHANGE_STREAM,
          START,
          END,
          SHARDED,
          FILTRATION,
          SHADOW_PREFIX,
          MAX_SHARD_CONNECTIONS,
          FETCHER_JARS,
          FETCHER_CLASS,
          FETCHER_PARAMETERS,
          DEAD_LETTER_DIRECTORY,
          SKIP_FOLDER,
          FILTERED_FOLDER,
          RETRY_INTERVAL,
          MAX_RETRIES,
          NOTIFICATIONS,
          RUN_MODE);

  private ReplicateSettings() {}

  private static Setting<String> folder(String name, String description) {
    return Setting.matching(
        name,
        "(?!(severe|retry|obsolete|tmp_batches)$)\\w[\\w.-]*",
        "a folder's name, other than severe, retry and obsolete",
        description);
  }
}
