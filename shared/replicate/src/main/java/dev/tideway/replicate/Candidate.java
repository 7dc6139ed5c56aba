package dev.tideway.replicate;

import com.google.common.collect.Maps;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.OutageException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One poller's bid for the lease. It has a {@link Term} for as long as the metadata store says that
 * it leads.
 */
final class Candidate {
  static final Duration LEASE = Duration.ofSeconds(8);
  static final Duration TURN_INTERVAL = Duration.ofMillis(500);

  private final String id;
  private final Epoch epoch;
  private final List<String> shards;
  private final StreamState state;
  private final Function<Map<String, Instant>, Term> startTerm;
  private @Nullable Term term;

  /** {@code startTerm} gets the time after which each shard needs changes. */
  Candidate(
      String id,
      Epoch epoch,
      List<String> shards,
      StreamState state,
      Function<Map<String, Instant>, Term> startTerm) {
    this.id = id;
    this.epoch = epoch;
    this.shards = shards;
    this.state = state;
    this.startTerm = startTerm;
  }

  /**
   * Takes or renews the lease, saves the positions, and passes on what writers and cutback ask for.
   * Returns the store's outage, if it has one. The readers then go on: the shards' checkpoints are
   * what counts.
   */
  @CanIgnoreReturnValue
  Optional<OutageException> takeTurn(Duration lease) {
    Map<String, StreamState.Position> positions = term == null ? Map.of() : term.positions();
    StreamState.Turn turn;
    try {
      turn = state.takeTurn(epoch, id, positions, lease);
    } catch (OutageException e) {
      return Optional.of(e);
    }
    if (turn.leads()) {
      lead(turn);
    } else {
      resign();
    }
    return Optional.empty();
  }

  private void lead(StreamState.Turn turn) {
    if (term == null) {
      term =
          startTerm.apply(
              Maps.toMap(
                  shards,
                  shard ->
                      Optional.ofNullable(turn.positions().get(shard))
                          .map(StreamState.Position::confirmed)
                          .orElse(epoch.origin().through())));
    }
    turn.rewinds().forEach(term::rewind);
    turn.hurry().ifPresent(term::hurry);
  }

  /** A lease of no length lets the next poller start at once. */
  void giveUpLease() {
    if (term != null) {
      takeTurn(Duration.ZERO);
    }
  }

  void resign() {
    if (term != null) {
      term.close();
      term = null;
    }
  }
}
