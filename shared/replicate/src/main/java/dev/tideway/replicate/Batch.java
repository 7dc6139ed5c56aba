package dev.tideway.replicate;

import com.google.common.collect.Iterables;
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

  Batch with(List<Change> others) {
    return new Batch(epoch, shard, after, through, cutAt, others);
  }

  /** Whether its changes lie within its span, in commit order. */
  boolean isWellFormed() {
    Instant earliest = after.plusNanos(1);
    for (Change change : changes) {
      Instant at = change.origin().commitTime();
      if (at.isBefore(earliest) || at.isAfter(through)) {
        return false;
      }
      earliest = at;
    }
    return !after.isAfter(through);
  }

  /** Whether its changes have more than one commit time. */
  boolean isDivisible() {
    return !changes.isEmpty()
        && changes
            .get(0)
            .origin()
            .commitTime()
            .isBefore(changes.get(changes.size() - 1).origin().commitTime());
  }

  /** The same changes in two batches, cut between commit times. It must be divisible. */
  List<Batch> halves() {
    List<Instant> times =
        changes.stream().map(change -> change.origin().commitTime()).distinct().toList();

    Instant middle = times.get(times.size() / 2 - 1);
    int cut = Iterables.indexOf(changes, change -> change.origin().commitTime().isAfter(middle));
    return List.of(
        new Batch(epoch, shard, after, middle, cutAt, changes.subList(0, cut)),
        new Batch(epoch, shard, middle, through, cutAt, changes.subList(cut, changes.size())));
  }
}
