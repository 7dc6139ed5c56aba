package dev.tideway.copy;

import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * A leased range, as a {@link RangeJob} sees it. What it records is stored with its cursor, so
 * exactly once.
 */
public final class Assignment {
  private final Lease lease;
  private final RangeProgress progress;
  private final BooleanSupplier timeIsUp;
  private final Function<String, TableMapping> mappings;
  private long rows;

  Assignment(
      Lease lease,
      RangeProgress progress,
      BooleanSupplier timeIsUp,
      Function<String, TableMapping> mappings) {
    this.lease = lease;
    this.progress = progress;
    this.timeIsUp = timeIsUp;
    this.mappings = mappings;
  }

  public Step.Pass pass() {
    return lease.step().pass();
  }

  public String shard() {
    return lease.range().shard();
  }

  /** The range's table on some shard. */
  public TableMapping tableOn(String shard) {
    return mappings.apply(shard);
  }

  /**
   * Leaves all but the first piece of a large range to others, and gives the keys that are left.
   */
  public KeyRange cut(BiFunction<KeyRange, Long, Optional<Key>> keyAfter) {
    RangeCutter.cut(lease, keyAfter);
    return lease.range().extent().keys();
  }

  /** Counts rows, and stores lines about them. */
  public void record(Counts counts, List<?> lines) {
    rows += counts.read();
    progress.count(tableOn(shard()).source().name(), counts, lines);
  }

  /**
   * Everything up to this key is recorded. False when the time is up, and the rest has been handed
   * back.
   */
  public boolean reached(Key key) {
    progress.reached(key);
    if (timeIsUp.getAsBoolean()) {
      progress.handBack(Math.max(1000, rows / 2));
      return false;
    }
    return true;
  }

  public void complete() {
    progress.complete();
  }
}
