package dev.tideway.replicate;

import com.google.common.base.Stopwatch;
import dev.tideway.core.OutageException;
import dev.tideway.core.Scheduler;
import dev.tideway.core.TidewayException;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.PartitionMerge;
import dev.tideway.spanner.stream.StreamRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Reads the stream window by window, into whichever feeds it can claim at the start of each. */
final class StreamReader {
  /** Bounds how long a shard that needs this reader waits for its turn. */
  private static final Duration MAX_WINDOW = Duration.ofMinutes(10);

  private static final Duration TICK = Duration.ofMillis(200);

  /** Each window costs a query per partition, so many partitions mean longer windows. */
  private static final Duration PAUSE_PER_PARTITION = Duration.ofMillis(5);

  private final ChangeStream stream;
  private final PartitionMerge merge;
  private final Router router;
  private final Collection<ShardFeed> feeds;
  private final Instant end;
  private final Scheduler scheduler;

  /** Ends a window that no feed wants any more. */
  private static final class Unwanted extends RuntimeException {
    private static final long serialVersionUID = 1;
  }

  StreamReader(
      ChangeStream stream, Router router, Collection<ShardFeed> feeds, ShardFeed.Rules rules) {
    this.stream = stream;
    this.merge = new PartitionMerge(stream);
    this.router = router;
    this.feeds = feeds;
    this.end = rules.end();
    this.scheduler = rules.scheduler();
  }

  /**
   * Reads one window, and says how long to pause before the next.
   *
   * @param wanted the positions at which it takes a feed
   * @param reached told the window's end, before the feeds are given back
   */
  Duration readWindow(Predicate<Instant> wanted, Consumer<Instant> reached) {
    Map<String, ShardFeed.Hold> holds = new HashMap<>();
    feeds.forEach(feed -> feed.claim(wanted).ifPresent(hold -> holds.put(hold.shard(), hold)));
    if (holds.isEmpty()) {
      return TICK;
    }
    Instant after = Collections.min(holds.values().stream().map(hold -> hold.start).toList());
    Stopwatch spent = scheduler.stopwatch();
    try {
      Instant now = stream.now();
      Instant through = Collections.min(List.of(now, end, after.plus(MAX_WINDOW)));
      if (through.isAfter(after)) {
        merge.read(after, through, new Distributor(holds, through));
        reached.accept(through);
      }
      return through.isBefore(now)
          ? Duration.ZERO
          : Collections.max(List.of(TICK, PAUSE_PER_PARTITION.multipliedBy(merge.partitions())))
              .minus(spent.elapsed());
    } catch (Unwanted e) {
      return Duration.ZERO;
    } catch (TidewayException e) {
      // A refusal is about the time asked for, so shards that are further on need not wait.
      holds.values().stream()
          .filter(hold -> e instanceof OutageException || hold.start.equals(after))
          .forEach(hold -> hold.fail(TidewayException.describe(e)));
      return TICK;
    } finally {
      holds.values().forEach(ShardFeed.Hold::release);
    }
  }

  private final class Distributor implements PartitionMerge.Sink, Router.Sink {
    private final Map<String, List<Change>> byShard = new HashMap<>();
    private final Map<String, ShardFeed.Hold> holds;
    private final Instant through;
    private final Stopwatch sinceTick = scheduler.stopwatch();

    Distributor(Map<String, ShardFeed.Hold> holds, Instant through) {
      this.holds = holds;
      this.through = through;
    }

    @Override
    public void send(String shard, Change change) {
      byShard.computeIfAbsent(shard, _ -> new ArrayList<>()).add(change);
    }

    /**
     * The first shard stores it. If that one is past it, a shard that is being caught up may be the
     * one that it belongs to.
     */
    @Override
    public void store(Change change, boolean unsteady) {
      Predicate<String> isDue =
          shard ->
              holds.containsKey(shard)
                  && holds.get(shard).start.isBefore(change.origin().commitTime());
      String first = router.firstShard();
      send(
          !unsteady || isDue.test(first)
              ? first
              : holds.keySet().stream().filter(isDue).findAny().orElse(first),
          change);
    }

    @Override
    public void completed(Instant watermark, List<StreamRecord.Data> records) {
      byShard.clear();
      records.forEach(record -> router.route(record, this));
      // Shards with no change hear of the time now and then, not at every commit.
      if (watermark.equals(through) || sinceTick.elapsed().compareTo(TICK) >= 0) {
        holds.keySet().forEach(shard -> byShard.putIfAbsent(shard, List.of()));
        sinceTick.reset().start();
      }
      byShard.forEach((shard, changes) -> {
        ShardFeed.Hold hold = holds.get(shard);
        if (hold != null && !hold.offer(watermark, changes)) {
          holds.remove(shard);
        }
      });
      if (holds.isEmpty()) {
        throw new Unwanted();
      }
    }
  }
}
