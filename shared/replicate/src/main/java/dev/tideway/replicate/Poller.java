package dev.tideway.replicate;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tideway.core.Names;
import dev.tideway.core.Scheduler;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.SpannerChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Publishes a change stream as batches per shard. Its only durable state is each shard's confirmed
 * position. A lease keeps a second poller idle, to save work: two at once do no harm.
 */
public final class Poller implements AutoCloseable {
  private static final long MIN_BATCH_MILLIS = 200;

  /** Over all shards, as each batch is billed however little it holds. */
  private static final long BATCHES_PER_SECOND = 500;

  private static final Logger LOG = LoggerFactory.getLogger(Poller.class);
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final long BUFFER_BYTES = 64 << 20;
  private static final long MIN_BATCH_BYTES = 32 << 10;
  private static final long MAX_BATCH_BYTES = 4 << 20;

  private final Candidate candidate;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final CompletableFuture<?> running;

  private Poller(Migration migration, Epoch epoch, ChangeStream stream, BatchTransport transport) {
    Settings settings = migration.settings();
    List<String> shards = migration.shards().ids();
    long batchBytes = Math.clamp(BUFFER_BYTES / shards.size(), MIN_BATCH_BYTES, MAX_BATCH_BYTES);
    ShardFeed.Rules rules =
        new ShardFeed.Rules(
            epoch.id(),
            settings.find(ReplicateSettings.END).orElse(Instant.MAX),
            batchBytes,
            Duration.ofMillis(
                Math.max(MIN_BATCH_MILLIS, shards.size() * 1000L / BATCHES_PER_SECOND)),
            PATIENCE,
            transport,
            Scheduler.system());
    this.candidate =
        new Candidate(
            Names.random(),
            epoch,
            shards,
            new StreamState(migration.metadata(), settings),
            starts -> new Term(stream, () -> new Router(migration, epoch), starts, rules));
    this.running =
        Threads.start(
            "poller-lease",
            () -> {
              run();
              return true;
            });
  }

  /** Polls in the background until it is closed, or fails. */
  public static Poller start(Migration migration, Epoch epoch, BatchTransport transport) {
    return start(
        migration, epoch, new SpannerChangeStream(migration.spanner(), epoch.stream()), transport);
  }

  /** As {@link #start(Migration, Epoch, BatchTransport)}, on a stream that is served elsewhere. */
  public static Poller start(
      Migration migration, Epoch epoch, ChangeStream stream, BatchTransport transport) {
    return new Poller(migration, epoch, stream, transport);
  }

  /** Completes when the poller has stopped, with the failure that stopped it. */
  public Future<?> ended() {
    return running;
  }

  private void run() {
    try {
      do {
        candidate
            .takeTurn(Candidate.LEASE)
            .ifPresent(
                outage -> LOG.warn("Cannot save the poller's position. {}", outage.getMessage()));
      } while (!Uninterruptibles.awaitUninterruptibly(stop, Candidate.TURN_INTERVAL));
      candidate.giveUpLease();
    } finally {
      candidate.resign();
    }
  }

  /** Saves its position and gives up the lease, if it can within a few seconds. */
  @Override
  public void close() {
    stop.countDown();
    var _ = Threads.awaitDone(running, PATIENCE);
  }
}
