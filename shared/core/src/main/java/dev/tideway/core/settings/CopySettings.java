package dev.tideway.core.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableList;
import java.util.List;

/** The settings that only a copy uses. */
public final class CopySettings {
  public static final Setting<List<String>> TABLES =
      Setting.text(
              "tables",
              "A,B",
              "The source tables to copy. Default: every table that Spanner has too.")
          .map(CopySettings::names);
  public static final Setting<Integer> PARTITIONS =
      Setting.number(
              "numPartitions", 0, 100_000, "Key ranges per table and shard; 0 lets Tideway choose.")
          .orElse("0");
  public static final Setting<Integer> MAX_CONNECTIONS =
      Setting.number(
              "maxConnections",
              -1,
              100_000,
              "Connections to one source host, over the whole job. 0 means 8, or 24 for verify, and -1 means 160.")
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

  public static final Setting<Integer> FETCH_SIZE =
      Setting.number(
              "fetchSize",
              -1,
              Integer.MAX_VALUE,
              "The most rows to fetch from the source at once; 0 or -1 goes by their size. MySQL always streams.")
          .orElse("0");
  public static final Setting<String> AVRO_DIRECTORY =
      Setting.path("gcsOutputDirectory", "Also write every source row here, as Avro.");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          TABLES,
          PARTITIONS,
          MAX_CONNECTIONS,
          FETCH_SIZE,
          COMMIT_BYTES,
          MAX_COMMIT_DELAY,
          INSERT_ONLY,
          AVRO_DIRECTORY);

  private CopySettings() {}

  private static List<String> names(String text) {
    List<String> names =
        Splitter.onPattern("[,:]").trimResults().omitEmptyStrings().splitToList(text);
    checkArgument(!names.isEmpty(), "names, separated by commas");
    return names;
  }
}
