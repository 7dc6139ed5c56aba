package dev.tideway.replicate;

import com.google.common.collect.Maps;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.Shelf;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/**
 * Remembers when each shard was last mended by a replay or a repair. The stream does not hold those
 * writes, so a shard that is restored from an earlier backup loses them for good, and their letters
 * are gone. Such a shard is in doubt until a comparison finds it equal.
 */
public final class RestoreDoubts {
  private final MetadataStore store;
  private final Shelf<Mend> shelf;

  /**
   * A shard's last mend, made at the checkpoint {@code at}, and how many doubts have been raised
   * and dispelled since its epoch began.
   */
  record Mend(long epoch, Instant at, long raised, long dispelled) {
    boolean isInDoubt() {
      return raised > dispelled;
    }
  }

  public RestoreDoubts(MetadataStore store, Settings settings) {
    this.store = store;
    this.shelf = new StreamState(store, settings).shelf("mends", Mend.class);
  }

  /** Before the mend commits. */
  void noteMend(String shard, Checkpoint at) {
    store.update(
        transaction -> {
          Mend last =
              transaction
                  .get(shelf, shard)
                  .filter(own -> own.epoch == at.epoch())
                  .orElse(new Mend(at.epoch(), at.through(), 0, 0));
          transaction.put(
              shelf, shard, new Mend(last.epoch, at.through(), last.raised, last.dispelled));
        });
  }

  /** A shard that turns out to stand no further than at its last mend may be from before it. */
  void noteGap(String shard, long epoch, Instant checkpoint) {
    change(
        shard,
        epoch,
        last ->
            checkpoint.isAfter(last.at)
                ? last
                : new Mend(epoch, last.at, last.raised + 1, last.dispelled));
  }

  Set<String> shardsInDoubt(Epoch epoch) {
    return Maps.filterValues(inDoubt(), last -> last.epoch == epoch.id()).keySet();
  }

  /** Asked before a comparison of everything. The result is run if that finds no difference. */
  public Runnable dispelling() {
    Map<String, Mend> before = inDoubt();
    return () ->
        before.forEach(
            (shard, seen) ->
                change(
                    shard,
                    seen.epoch,
                    last -> new Mend(last.epoch, last.at, last.raised, seen.raised)));
  }

  private Map<String, Mend> inDoubt() {
    Map<String, Mend> all = store.read(view -> view.list(shelf));
    return Maps.filterValues(all, Mend::isInDoubt);
  }

  private void change(String shard, long epoch, UnaryOperator<Mend> change) {
    store.update(
        transaction ->
            transaction
                .get(shelf, shard)
                .filter(last -> last.epoch == epoch)
                .ifPresent(last -> transaction.put(shelf, shard, change.apply(last))));
  }
}
