package dev.tideway.copy;

import dev.tideway.core.source.KeyRange;
import java.util.Map;

/**
 * A ledger row: what is left of a key range of one table on one shard.
 *
 * @param table by Spanner name; the first of the step's tables when they go together
 */
record Range(
    String id, String step, String table, String shard, Extent extent, Tally tally, Claim claim) {

  /**
   * The keys that are left.
   *
   * @param pieceRows when above 0, its next worker first cuts it into pieces of so many rows
   */
  record Extent(KeyRange keys, long estimatedRows, long pieceRows) {}

  /**
   * What lies before the keys that are left.
   *
   * @param counts by source table
   * @param fileSets how many times files were stored for them
   */
  record Tally(Map<String, Counts> counts, int fileSets) {
    static final Tally NONE = new Tally(Map.of(), 0);

    long read() {
      return Counts.sum(counts.values()).read();
    }
  }

  Range with(Extent next) {
    return new Range(id, step, table, shard, next, tally, claim);
  }

  Range with(Tally next) {
    return new Range(id, step, table, shard, extent, next, claim);
  }

  Range with(Claim next) {
    return new Range(id, step, table, shard, extent, tally, next);
  }

  /** A new range of the same table and shard. */
  Range sibling(String newId, Extent part) {
    return new Range(newId, step, table, shard, part, Tally.NONE, Claim.FREE);
  }
}
