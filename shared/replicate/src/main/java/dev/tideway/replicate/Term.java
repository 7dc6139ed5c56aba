package dev.tideway.replicate;

import com.google.common.collect.Maps;
import dev.tideway.core.Scheduler;
import dev.tideway.core.Threads;
import dev.tideway.spanner.stream.ChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.Supplier;

/**
 * A poller's work while it holds the lease. The lead reader serves the shards that are current, and
 * a second one those that have fallen behind it, so that none holds the others back.
 */
final class Term implements AutoCloseable {
  private static final Duration PUMP_INTERVAL = Duration.ofMillis(25);

  /** An idle shard's position is up to a minute old, which is no reason to read for it apart. */
  private static final Duration CLOSE_ENOUGH = Duration.ofMinutes(2);

  private final Map<String, ShardFeed> feeds = new TreeMap<>();
  private final Scheduler scheduler;
  private final ExecutorService threads;
  private final List<Future<?>> loops = new ArrayList<>();
  private volatile Instant front;

  /** {@code routers} makes one for each reader. */
  Term(
      ChangeStream stream,
      Supplier<Router> routers,
      Map<String, Instant> starts,
      ShardFeed.Rules rules) {
    scheduler = rules.scheduler();
    threads = scheduler.pool("poller");
    starts.forEach((shard, start) -> feeds.put(shard, new ShardFeed(shard, start, rules)));
    front = Collections.max(starts.values()).minus(CLOSE_ENOUGH);
    StreamReader lead = new StreamReader(stream, routers.get(), feeds.values(), rules);
    StreamReader second = new StreamReader(stream, routers.get(), feeds.values(), rules);
    repeat(
        () -> lead.readWindow(position -> !position.isBefore(front), through -> front = through));
    repeat(() -> second.readWindow(position -> position.isBefore(front), through -> {}));
    repeat(() -> {
      feeds.values().forEach(ShardFeed::pump);
      return PUMP_INTERVAL;
    });
  }

  private void repeat(Supplier<Duration> step) {
    loops.add(scheduler.repeat(threads, step));
  }

  /** Throws what stopped a reader, if anything has. */
  Map<String, StreamState.Position> positions() {
    loops.stream().filter(Future::isDone).forEach(Threads::join);
    return new TreeMap<>(Maps.transformValues(feeds, ShardFeed::status));
  }

  void rewind(String shard, StreamState.Rewind request) {
    Optional.ofNullable(feeds.get(shard))
        .ifPresent(feed -> feed.rewind(request.to(), request.batchCutAt()));
  }

  void hurry(Instant time) {
    feeds.values().forEach(feed -> feed.hurry(time));
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }
}
