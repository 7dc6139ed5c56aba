package dev.tideway.core.settings;

import com.google.common.collect.ImmutableList;
import java.util.List;

/** The settings of the commands around the two jobs. */
public final class ToolSettings {
  public static final Setting<String> SPANNER_DIALECT =
      Setting.choice(
              "spannerDialect", List.of("googlesql", "postgresql"), "Schema: the dialect to write.")
          .orElse("googlesql");
  public static final Setting<Integer> SAMPLE_ROWS =
      Setting.number(
              "sampleRows",
              0,
              Integer.MAX_VALUE,
              "Schema: rows per table and shard in which to look for values that need a STRING; 0 means all.")
          .orElse("100000");
  public static final Setting<String> VERIFY =
      Setting.choice(
              "verify",
              List.of("none", "after", "only"),
              "Copy, and its workflow: compare both sides afterwards, or instead.")
          .orElse("none");
  public static final Setting<String> REPAIR =
      Setting.choice("repair", List.of("source", "spanner"), "Verify: mend this side.");
  public static final Setting<Boolean> WATCH =
      Setting.flag("watch", "Status: keep looking until stopped.");
  public static final Setting<String> HTML =
      Setting.path("html", "Status: also write one self-contained page here.");
  public static final Setting<Integer> QUIET_SECONDS =
      Setting.number("quietSeconds", 0, 3600, "Cutback: how long Spanner must go without a write.")
          .orElse("5");
  public static final Setting<Integer> PATIENCE_SECONDS =
      Setting.number(
              "patienceSeconds",
              1,
              86_400,
              "Cutback, and replicate with an end: give up once no shard has moved for this long.")
          .orElse("120");
  public static final Setting<Boolean> SEAL =
      Setting.flag(
          "seal",
          "Cutback: on a yes, fence the shards against Tideway and advance their sequences.");
  public static final Setting<Boolean> TRUST_TRIGGERS =
      Setting.flag(
          "trustTriggers", "Cutback: ask for no verify after triggers whose code cannot be read.");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          SPANNER_DIALECT,
          SAMPLE_ROWS,
          VERIFY,
          REPAIR,
          WATCH,
          HTML,
          QUIET_SECONDS,
          PATIENCE_SECONDS,
          SEAL,
          TRUST_TRIGGERS);

  private ToolSettings() {}
}
