package dev.tideway.replicate;

import com.google.common.base.Stopwatch;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.Scheduler;
import dev.tideway.core.TidewayException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One shard's changes, on their way from a reader into batches.
 *
 * <p>Each batch starts where the last one ended, and one is in flight at a time, so a confirmed
 * batch confirms all before it. Whatever goes wrong, the feed drops what it holds and steps back,
 * and a reader brings the changes again.
 */
final class ShardFeed {

  private static final Duration FIRST_PAUSE = Duration.ofSeconds(1);
  private static final Duration MAX_IDLE_INTERVAL = Duration.ofMinutes(1);
  private static final Duration MAX_RETRY_PAUSE = Duration.ofSeconds(10);

  /**
   * What all the feeds of a poller share.
   *
   * @param end the last time to send
   * @param maxBytes a batch is cut at the first commit time past this size
   * @param interval the least time between batches that are not full
   * @param patience how long a full feed may hold its reader, and with it the other shards
   */
  record Rules(
      long epoch,
      Instant end,
      long maxBytes,
      Duration interval,
      Duration patience,
      BatchTransport transport,
      Scheduler scheduler) {}

  private final String shard;
  private final Rules rules;
  private List<Change> buffer = new ArrayList<>();
  private long bufferedBytes;
  private Instant position;
  private Instant sent;
  private Instant confirmed;
  private boolean inFlight;
  private @Nullable Hold holder;
  private Instant awaited = Instant.EPOCH;
  private Instant lastCut = Instant.EPOCH;
  private Instant lastRewind = Instant.EPOCH;
  private Instant pausedUntil = Instant.EPOCH;
  private Duration idleInterval = Duration.ZERO;
  private Duration retryPause = Duration.ZERO;
  private String trouble = "";

  ShardFeed(String shard, Instant start, Rules rules) {
    this.shard = shard;
    this.rules = rules;
    this.position = start;
    this.sent = start;
    this.confirmed = start;
  }

  /** A reader's right to add to the feed. It lapses when the feed steps back. */
  final class Hold {
    final Instant start = position;

    String shard() {
      return shard;
    }

    /**
     * Adds the changes of the commit time {@code watermark}, before which nothing else is due.
     * False once the hold has lapsed.
     */
    @CanIgnoreReturnValue
    boolean offer(Instant watermark, List<Change> changes) {
      return accept(this, watermark, changes);
    }

    void release() {
      endHold(this, "");
    }

    /** Gives the feed back, and keeps it from every reader for a while. */
    void fail(String why) {
      endHold(this, why);
    }
  }

  /**
   * Empty if the feed is taken, paused, at its end, or at a position that the reader does not want.
   */
  synchronized Optional<Hold> claim(Predicate<Instant> wanted) {
    if (holder != null || isPaused() || !position.isBefore(rules.end()) || !wanted.test(position)) {
      return Optional.empty();
    }
    holder = new Hold();
    return Optional.of(holder);
  }

  private synchronized boolean accept(Hold hold, Instant watermark, List<Change> changes) {
    if (hold.equals(holder) && watermark.isAfter(position)) {
      position = watermark;
      buffer.addAll(changes);
      changes.forEach(change -> bufferedBytes += change.bytes());
      if (bufferedBytes >= rules.maxBytes()) {
        makeRoom(hold);
      }
    }
    return hold.equals(holder);
  }

  private void makeRoom(Hold hold) {
    Stopwatch waited = rules.scheduler().stopwatch();
    while (inFlight && hold.equals(holder) && waited.elapsed().compareTo(rules.patience()) < 0) {
      try {
        wait(Math.max(1, rules.patience().minus(waited.elapsed()).toMillis()));
      } catch (InterruptedException e) {
        throw TidewayException.interrupted(e);
      }
    }
    if (inFlight && bufferedBytes >= rules.maxBytes()) {
      stepBack(sent);
      pausedUntil = Instant.MAX;
    } else {
      pump();
    }
  }

  private synchronized void endHold(Hold hold, String why) {
    if (hold.equals(holder)) {
      holder = null;
      if (!why.isEmpty()) {
        pause(why);
      } else if (position.isAfter(hold.start) && retryPause.isZero()) {
        trouble = "";
      }
    }
  }

  /** Cuts and publishes a batch if one is due. */
  synchronized void pump() {
    Instant now = rules.scheduler().instant();
    boolean urgent =
        bufferedBytes >= rules.maxBytes()
            || (!position.isBefore(rules.end()) && sent.isBefore(position))
            || (!position.isBefore(awaited) && sent.isBefore(awaited));
    if (inFlight
        || isPaused()
        || (!urgent
            && now.isBefore(lastCut.plus(buffer.isEmpty() ? idleInterval : rules.interval())))) {
      return;
    }
    Batch batch = new Batch(rules.epoch(), shard, sent, position, now, buffer);
    idleInterval =
        buffer.isEmpty()
            ? doubled(
                idleInterval, position.isBefore(rules.end()) ? MAX_IDLE_INTERVAL : MAX_RETRY_PAUSE)
            : FIRST_PAUSE;
    buffer = new ArrayList<>();
    bufferedBytes = 0;
    sent = position;
    lastCut = now;
    inFlight = true;
    var _ =
        rules.transport().publish(batch).whenComplete((result, failure) -> landed(batch, failure));
  }

  private synchronized void landed(Batch batch, @Nullable Throwable failure) {
    inFlight = false;
    pausedUntil = pausedUntil.equals(Instant.MAX) ? Instant.EPOCH : pausedUntil;
    if (failure == null) {
      confirmed = Collections.max(List.of(confirmed, batch.through()));
      if (batch.through().isAfter(batch.after())) {
        trouble = "";
        retryPause = Duration.ZERO;
      }
    } else {
      stepBack(Collections.min(List.of(sent, batch.after())));
      pause(TidewayException.describe(failure));
    }
    notifyAll();
  }

  /**
   * Sends everything after {@code to} again. Batches cut before the last rewind report a gap that
   * is being filled.
   */
  synchronized void rewind(Instant to, Instant batchCutAt) {
    if (to.isBefore(sent) && !batchCutAt.isBefore(lastRewind)) {
      lastRewind = rules.scheduler().instant();
      stepBack(to);
    }
  }

  /** Somebody waits for the shard to reach this time. */
  synchronized void hurry(Instant time) {
    awaited = time;
  }

  private void stepBack(Instant to) {
    buffer = new ArrayList<>();
    bufferedBytes = 0;
    position = to;
    sent = to;
    holder = null;
    idleInterval = FIRST_PAUSE;
    notifyAll();
  }

  private void pause(String why) {
    trouble = why;
    retryPause = doubled(retryPause, MAX_RETRY_PAUSE);
    pausedUntil = rules.scheduler().instant().plus(retryPause);
  }

  private boolean isPaused() {
    return rules.scheduler().instant().isBefore(pausedUntil);
  }

  private static Duration doubled(Duration pause, Duration max) {
    return pause.isZero() ? FIRST_PAUSE : Collections.min(List.of(pause.multipliedBy(2), max));
  }

  synchronized StreamState.Position status() {
    boolean quiet = buffer.isEmpty() && sent.equals(confirmed);
    return new StreamState.Position(confirmed, quiet ? position : confirmed, trouble);
  }
}
