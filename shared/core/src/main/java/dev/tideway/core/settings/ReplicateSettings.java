package dev.tideway.core.settings;

import com.google.common.collect.ImmutableList;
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
          "The first commit time to replicate, on the first start. Default: now.");
  public static final Setting<Instant> END =
      Setting.timestamp(
          "endTimestamp", "The last commit time to replicate. Default: run until stopped.");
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

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          CHANGE_STREAM,
          START,
          END,
          SHARDED,
          FILTRATION,
          SHADOW_PREFIX,
          DEAD_LETTER_DIRECTORY,
          MAX_SHARD_CONNECTIONS);

  private ReplicateSettings() {}
}
