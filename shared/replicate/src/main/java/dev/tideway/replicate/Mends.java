package dev.tideway.replicate;

import com.google.common.collect.Maps;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import java.time.Instant;
import java.util.Map;
import java.util.Set;

/**
 * Remembers when each shard was last mended by a replay or a repair. The stream does not hold those
 * writes, so a shard that is restored from an earlier backup loses them for good, and their letters
 * are gone. Such a shard is in doubt until a comparison finds it equal.
 */
public final class Mends {
  private final MetadataStore store;
  private final Shelf<Mend> shelf;

  /** {@code at} is the shard's checkpoint at the time. */
  record Mend(long epoch, Instant at, boolean inDoubt) {}

  public Mends(MetadataStore store, Settings settings) {
    this.store = store;
    this.shelf = new StreamState(store, settings).shelf("mends", Mend.class);
  }

  /** Before the mend commits. */
  void record(String shard, Checkpoint at) {
    store.update(
        transaction -> {
          boolean inDoubt =
              transaction
                  .get(shelf, shard)
                  .filter(last -> last.epoch() == at.epoch() && last.inDoubt())
                  .isPresent();
          transaction.put(shelf, shard, new Mend(at.epoch(), at.through(), inDoubt));
        });
  }

  /** A shard that turns out to stand no further than at its last mend may be from before it. */
  void noteGap(String shard, long epoch, Instant checkpoint) {
    store.update(
        transaction ->
            transaction
                .get(shelf, shard)
                .filter(last -> last.epoch() == epoch && !checkpoint.isAfter(last.at()))
                .ifPresent(
                    last -> transaction.put(shelf, shard, new Mend(epoch, last.at(), true))));
  }

  Set<String> shardsInDoubt(Epoch epoch) {
    Map<String, Mend> all = store.read(view -> view.list(shelf));
    return Maps.filterValues(all, last -> last.epoch() == epoch.id() && last.inDoubt()).keySet();
  }

  /** Every table of every shard has been found equal. With no doubts, this only reads. */
  public void dispelDoubts() {
    Map<String, Mend> all = store.read(view -> view.list(shelf));
    for (String shard : Maps.filterValues(all, Mend::inDoubt).keySet()) {
      store.update(
          transaction -> {
            Mend last = transaction.get(shelf, shard).orElseThrow();
            transaction.put(shelf, shard, new Mend(last.epoch(), last.at(), false));
          });
    }
  }
}
