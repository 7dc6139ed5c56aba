package dev.tideway.replicate;

import java.time.Instant;
import java.util.List;

/**
 * All of one shard's changes in (after, through], in commit order.
 *
 * @param cutAt by the poller's clock; it tells a new gap from one that a rewind has already
 *     answered
 */
public record Batch(
    long epoch, String shard, Instant after, Instant through, Instant cutAt, List<Change> changes) {
  /**
   * A batch that proves nothing but how far the poller has got. A shard that is behind it asks for
   * a rewind.
   */
  Batch withoutChanges() {
    return new Batch(epoch, shard, through, through, cutAt, List.of());
  }
}
