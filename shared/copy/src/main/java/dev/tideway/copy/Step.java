package dev.tideway.copy;

import com.google.common.base.Ascii;
import java.util.List;
import java.util.Map;

/**
 * Tables that are read once through, on every shard, after the steps that hold their parents.
 *
 * @param tables by Spanner name, in the order of writing, with the estimated rows on one shard
 * @param deferred for each table in a cycle, the references that its scaffold leaves NULL
 * @param signature changes when what the step would write does
 * @param rowIdentity changes when its rows would get other synthetic keys
 */
public record Step(
    String name,
    Pass pass,
    Map<String, Long> tables,
    List<String> after,
    Map<String, List<String>> deferred,
    String signature,
    String rowIdentity) {
  /** How the rows are written. */
  public enum Pass {
    /** Whole rows, range by range. */
    ROWS,
    /**
     * Rows without their deferred references, so that all exist before any is referred to. A later
     * step counts them.
     */
    SCAFFOLD,
    /**
     * All of a shard's rows in one commit, for a cycle that has no nullable reference to break it.
     */
    TOGETHER,
    /** No writing: a {@link RangeJob} goes through each shard's rows. */
    SOURCE_ROWS,
    /** The same through Spanner's, once for all shards. */
    SPANNER_ROWS,
    /** The same through both sides, in one piece. */
    WHOLE_TABLE
  }

  /** A step that only reads one table, and waits for nothing. */
  public static Step reading(String table, Pass pass, long rows, String signature) {
    return new Step(
        table + " (" + Ascii.toLowerCase(pass.name()).replace('_', ' ') + ")",
        pass,
        Map.of(table, rows),
        List.of(),
        Map.of(),
        signature,
        "");
  }

  boolean writes() {
    return pass == Pass.ROWS || pass == Pass.SCAFFOLD || pass == Pass.TOGETHER;
  }

  boolean isPerShard() {
    return pass != Pass.SPANNER_ROWS && pass != Pass.WHOLE_TABLE;
  }

  boolean counts() {
    return pass != Pass.SCAFFOLD;
  }

  long estimatedRowsPerShard() {
    return tables.values().stream().mapToLong(Long::longValue).sum();
  }
}
