package dev.tideway.replicate;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/**
 * What the metadata store holds for one change stream. None of it but the epoch is needed for
 * safety.
 */
public final class StreamState {
  private static final Shelf<Epoch> EPOCHS = new Shelf<>("replicate/1/epochs", Epoch.class);
  private static final Shelf<Leader> LEADERS = new Shelf<>("replicate/1/pollers", Leader.class);

  private static final Shelf<Instant> HURRIES = new Shelf<>("replicate/1/hurries", Instant.class);

  private final MetadataStore store;
  private final Settings settings;
  private final InstantSource clock;
  private final String stream;
  private final Shelf<Rewind> rewinds;
  private final Shelf<Trouble> troubles;

  /**
   * How far the poller has got with one shard.
   *
   * @param confirmed the end of the last batch that the transport confirmed
   * @param quietThrough the shard has no change after {@code confirmed} up to this time
   * @param trouble why it is held up; empty when it is not
   */
  record Position(Instant confirmed, Instant quietThrough, String trouble) {}

  /** The poller that holds the lease, and the positions that it last saved. */
  record Leader(long epoch, String owner, Instant until, Map<String, Position> positions) {}

  /** A writer's request to send its shard's changes again from {@code to}. */
  record Rewind(long epoch, Instant to, Instant batchCutAt) {}

  /**
   * Why a writer could not take a batch. It is over once the checkpoint reaches {@code at}, the
   * batch's end.
   */
  record Trouble(long epoch, Instant at, String message) {}

  /** What a poller learns by saving. */
  record Turn(
      boolean leads,
      Map<String, Position> positions,
      Map<String, Rewind> rewinds,
      Optional<Instant> hurry) {}

  public StreamState(MetadataStore store, Settings settings) {
    this(store, settings, InstantSource.system());
  }

  StreamState(MetadataStore store, Settings settings, InstantSource clock) {
    this.store = store;
    this.settings = settings;
    this.clock = clock;
    this.stream = settings.databasePath() + "/changeStreams/" + streamKey(settings);
    this.rewinds = shelf("rewinds", Rewind.class);
    this.troubles = shelf("troubles", Trouble.class);
  }

  /** One of this stream's own. */
  <T> Shelf<T> shelf(String name, Class<T> type) {
    return new Shelf<>("replicate/1/" + stream + "/" + name, type);
  }

  /** Spanner's names ignore letter case, so the keys made from them must too. */
  private static String streamKey(Settings settings) {
    return Ascii.toLowerCase(settings.find(ReplicateSettings.CHANGE_STREAM).orElse(""));
  }

  /** The settings, naming the stream that the database is replicated from, if it is. */
  public static Settings namingItsStream(MetadataStore store, Settings settings) {
    if (settings.find(ReplicateSettings.CHANGE_STREAM).isPresent()) {
      return settings;
    }
    Map<String, Epoch> epochs = store.read(view -> view.list(EPOCHS));
    List<String> streams =
        Maps.filterKeys(epochs, name -> name.startsWith(settings.databasePath() + "/"))
            .values()
            .stream()
            .map(Epoch::stream)
            .toList();
    if (streams.size() > 1) {
      throw new PreflightException(
          "This database has been replicated from "
              + String.join(" and ", streams)
              + ". Give --changeStreamName.");
    }
    return streams.isEmpty()
        ? settings
        : settings.with(ReplicateSettings.CHANGE_STREAM, streams.getFirst());
  }

  /** Asks the poller to tell every shard of this time at once, however idle it is. */
  void hurry(Instant time) {
    store.update(transaction -> transaction.put(HURRIES, stream, time));
  }

  boolean hasPoller() {
    return store
        .read(view -> view.get(LEADERS, stream))
        .filter(leader -> leader.until().isAfter(clock.instant()))
        .isPresent();
  }

  static CheckpointId checkpointId(Settings settings, String shard) {
    return new CheckpointId(
        settings.checkpointTable(), settings.databasePath(), streamKey(settings), shard);
  }

  /** Where a shard stands in an epoch. It asks the shard. */
  Checkpoint checkpoint(Epoch epoch, Source shard) {
    return epoch.standing(shard.readCheckpoint(checkpointId(settings, shard.config().id())));
  }

  public Optional<Epoch> epoch() {
    return store.read(view -> view.get(EPOCHS, stream));
  }

  /**
   * Stores an epoch, unless another process has stored one since {@code expected} was read. Returns
   * the one that stands.
   */
  Epoch begin(Optional<Epoch> expected, Epoch next) {
    return store.transact(transaction -> {
      Optional<Epoch> current = transaction.get(EPOCHS, stream);
      if (current.isPresent() && !current.equals(expected)) {
        return current.get();
      }
      transaction.put(EPOCHS, stream, next);
      return next;
    });
  }

  /**
   * Takes or renews the lease, saves positions and collects the requests to rewind. A poller that
   * does not lead saves nothing, and a confirmed position never goes back.
   */
  Turn takeTurn(Epoch epoch, String poller, Map<String, Position> positions, Duration lease) {
    return store.transact(transaction -> {
      if (transaction.get(EPOCHS, stream).filter(current -> current.id() == epoch.id()).isEmpty()) {
        throw new TidewayException(
            "Replication was restarted with a new epoch elsewhere, so this poller stops.");
      }
      Instant now = clock.instant();
      Optional<Leader> leader =
          transaction.get(LEADERS, stream).filter(stored -> stored.epoch() == epoch.id());
      if (leader
          .filter(other -> !other.owner().equals(poller) && other.until().isAfter(now))
          .isPresent()) {
        return new Turn(false, Map.of(), Map.of(), Optional.empty());
      }
      Map<String, Position> merged = new TreeMap<>(leader.map(Leader::positions).orElse(Map.of()));
      positions.forEach((shard, position) ->
          merged.merge(
              shard,
              position,
              (stored, mine) ->
                  stored.confirmed().isAfter(mine.confirmed())
                      ? new Position(stored.confirmed(), stored.quietThrough(), mine.trouble())
                      : mine));
      transaction.put(LEADERS, stream, new Leader(epoch.id(), poller, now.plus(lease), merged));
      Map<String, Rewind> requests = transaction.list(rewinds);
      requests.keySet().forEach(shard -> transaction.delete(rewinds, shard));
      return new Turn(
          true,
          merged,
          Maps.filterValues(requests, request -> request.epoch() == epoch.id()),
          transaction.get(HURRIES, stream));
    });
  }

  void requestRewind(String shard, Rewind request) {
    store.update(transaction -> transaction.put(rewinds, shard, request));
  }

  void reportTrouble(String shard, Trouble trouble) {
    store.update(transaction -> transaction.put(troubles, shard, trouble));
  }

  Map<String, Position> positions(Epoch epoch) {
    return store
        .read(view -> view.get(LEADERS, stream))
        .filter(leader -> leader.epoch() == epoch.id())
        .map(Leader::positions)
        .orElse(Map.of());
  }

  Map<String, Trouble> troubles(Epoch epoch) {
    Map<String, Trouble> all = store.read(view -> view.list(troubles));
    return Maps.filterValues(all, trouble -> trouble.epoch() == epoch.id());
  }
}
