package dev.tideway.replicate;

import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.Shards;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Finds shards that a restored backup has robbed of a replay or a repair. The stream does not hold
 * those writes, and their letters are gone. Each shard counts its mends, and so does the metadata;
 * a shard that has fewer is in doubt until a comparison finds it equal.
 */
public final class RestoreDoubts {
  private final MetadataStore store;
  private final StreamState state;
  private final Shelf<Mends> shelf;

  /** {@code lost} outlasts the later mends that make up a restored shard's count. */
  record Mends(long epoch, long count, boolean lost) {
    boolean areMissingFrom(Checkpoint checkpoint) {
      return checkpoint.epoch() == epoch && (lost || checkpoint.mends() < count);
    }
  }

  public RestoreDoubts(MetadataStore store, Settings settings) {
    this.store = store;
    this.state = new StreamState(store, settings);
    this.shelf = state.shelf("mends", Mends.class);
  }

  /** Commits a mend that was made under the lock of {@code checkpoint}. */
  void commitMend(String shard, ShardLock lock, Checkpoint checkpoint) {
    if (store
        .read(view -> view.get(shelf, shard))
        .filter(known -> known.areMissingFrom(checkpoint))
        .isPresent()) {
      note(shard, checkpoint, true);
    }
    Checkpoint mended = checkpoint.asMended();
    lock.commit(Optional.of(mended));
    // Should this fail, the letters stay, and are replayed again.
    note(shard, mended, false);
  }

  private void note(String shard, Checkpoint at, boolean lost) {
    store.update(transaction -> {
      Mends known = transaction.get(shelf, shard).orElse(new Mends(0, 0, false));
      if (known.epoch < at.epoch()) {
        transaction.put(shelf, shard, new Mends(at.epoch(), at.mends(), lost));
      } else if (known.epoch == at.epoch()) {
        transaction.put(
            shelf,
            shard,
            new Mends(known.epoch, Math.max(known.count, at.mends()), known.lost || lost));
      }
    });
  }

  private record Doubt(String shard, Mends known, long inShard) {}

  /** The metadata is read first, so that a mend made meanwhile raises no doubt. */
  private List<Doubt> find(Shards shards) {
    Map<String, Mends> all = store.read(view -> view.list(shelf));
    List<Doubt> doubts = new ArrayList<>();
    for (Epoch epoch : state.epoch().stream().toList()) {
      all.forEach((shard, known) -> {
        if (known.epoch == epoch.id() && shards.ids().contains(shard)) {
          Checkpoint checkpoint = state.checkpoint(epoch, shards.get(shard));
          if (known.areMissingFrom(checkpoint)) {
            doubts.add(new Doubt(shard, known, checkpoint.mends()));
          }
        }
      });
    }
    return doubts;
  }

  public List<String> shardsInDoubt(Shards shards) {
    return find(shards).stream().map(Doubt::shard).toList();
  }

  /** Asked before a comparison of everything. The result is run if that finds no difference. */
  public Runnable dispelling(Shards shards) {
    List<Doubt> before = find(shards);
    return () -> before.forEach(this::dispel);
  }

  private void dispel(Doubt doubt) {
    store.update(transaction -> {
      if (transaction.get(shelf, doubt.shard).equals(Optional.of(doubt.known))) {
        transaction.put(shelf, doubt.shard, new Mends(doubt.known.epoch, doubt.inShard, false));
      }
    });
  }
}
