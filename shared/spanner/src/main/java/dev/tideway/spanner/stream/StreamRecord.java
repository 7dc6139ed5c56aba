package dev.tideway.spanner.stream;

import java.time.Instant;
import java.util.List;
import java.util.Set;

/** What a partition's query returns, in the order of {@link #at}. */
public sealed interface StreamRecord {
  Instant at();

  /**
   * Rows of one table that one transaction changed in one way. Others may follow at the same time.
   */
  record Data(
      Origin origin,
      String table,
      Operation operation,
      String captureType,
      Set<String> bytesColumns,
      List<Mod> mods)
      implements StreamRecord {
    @Override
    public Instant at() {
      return origin.commitTime();
    }
  }

  /** One changed row. Key columns appear only in {@code keys}. */
  record Mod(Row keys, Row newValues, Row oldValues) {}

  /** The partition has delivered everything up to and including this time. */
  record Heartbeat(Instant at) implements StreamRecord {}

  /** The partition ends, and these take over its keys from this time on. */
  record Children(Instant at, List<String> tokens) implements StreamRecord {}
}
