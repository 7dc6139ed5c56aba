package dev.tideway.replicate;

import com.google.common.collect.Maps;
import com.google.common.primitives.Longs;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tideway.core.Names;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.SpannerChangeStream;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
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
  private static final Duration LEASE = Duration.ofSeconds(8);
  private static final Duration TURN_INTERVAL = Duration.ofMillis(500);
  private static final Duration PATIENCE = Duration.ofSeconds(5);
  private static final long BUFFER_BYTES = 64 << 20;
  private static final long MIN_BATCH_BYTES = 32 << 10;
  private static final long MAX_BATCH_BYTES = 4 << 20;

  private final String id = Names.random();
  private final Epoch epoch;
  private final List<String> shards;
  private final StreamState state;
  private final ChangeStream stream;
  private final Supplier<Router> routers;
  private final ShardFeed.Terms terms;
  private final CountDownLatch stop = new CountDownLatch(1);
  private final CompletableFuture<?> running;
  private @Nullable Term term;

  private Poller(Migration migration, Epoch epoch, ChangeStream stream, BatchTransport transport) {
    Settings settings = migration.settings();
    this.epoch = epoch;
    this.shards = migration.shards().ids();
    this.state = new StreamState(migration.metadata(), settings);
    this.stream = stream;
    this.routers = () -> new Router(migration, epoch);
    long batchBytes =
        Longs.constrainToRange(BUFFER_BYTES / shards.size(), MIN_BATCH_BYTES, MAX_BATCH_BYTES);
    this.terms =
        new ShardFeed.Terms(
            epoch.id(),
            settings.find(ReplicateSettings.END).orElse(Instant.MAX),
            batchBytes,
            Duration.ofMillis(
                Math.max(MIN_BATCH_MILLIS, shards.size() * 1000L / BATCHES_PER_SECOND)),
            PATIENCE,
            transport,
            InstantSource.system());
    this.running =
        Threads.start(
            "poller-lease",
            () -> {
              run();
              return id;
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
        takeTurn(LEASE);
      } while (!Uninterruptibles.awaitUninterruptibly(stop, TURN_INTERVAL));
      if (term != null) {
        // A lease of no length lets the next poller start at once.
        takeTurn(Duration.ZERO);
      }
    } finally {
      resign();
    }
  }

  private void takeTurn(Duration lease) {
    Map<String, StreamState.Position> positions = term == null ? Map.of() : term.positions();
    StreamState.Turn turn;
    try {
      turn = state.takeTurn(epoch, id, positions, lease);
    } catch (OutageException e) {
      // The readers go on: the shards' checkpoints are what counts.
      LOG.warn("Cannot save the poller's position. {}", e.getMessage());
      return;
    }
    if (!turn.leads()) {
      resign();
      return;
    }
    if (term == null) {
      Map<String, Instant> starts =
          Maps.toMap(
              shards,
              shard ->
                  Optional.ofNullable(turn.positions().get(shard))
                      .map(StreamState.Position::confirmed)
                      .orElse(epoch.origin().through()));
      term = new Term(stream, routers, starts, terms);
    }
    turn.rewinds().forEach(term::rewind);
    turn.hurry().ifPresent(term::hurry);
  }

  private void resign() {
    if (term != null) {
      term.close();
      term = null;
    }
  }

  /** Saves its position and gives up the lease, if it can within a few seconds. */
  @Override
  public void close() {
    stop.countDown();
    var unused = Threads.awaitDone(running, PATIENCE);
  }
}
