package dev.tideway.copy;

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
record Step(
    String name,
    Pass pass,
    Map<String, Long> tables,
    List<String> after,
    Map<String, List<String>> deferred,
    String signature,
    String rowIdentity) {
  /** How the rows are written. */
  enum Pass {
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
    TOGETHER
  }

  boolean counts() {
    return pass != Pass.SCAFFOLD;
  }

  long estimatedRowsPerShard() {
    return tables.values().stream().mapToLong(Long::longValue).sum();
  }
}
