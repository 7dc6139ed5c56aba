package dev.tideway.replicate;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.SetMultimap;
import dev.tideway.core.Json;
import dev.tideway.core.Names;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;

/**
 * The files for the changes of one try at a batch that were not applied. A writer may store them
 * after it has lost the lock, so it must never replace or remove what another has committed to.
 */
final class BatchLetters {
  private static final String SKIPPED = "Skipped record from reverse replication";

  private final Settings settings;
  private final DeadLetters deadLetters;
  private final String shard;
  private final Epoch epoch;
  private final Instant through;
  private final Optional<String> ownMark;
  private final SetMultimap<String, String> namesByFolder = LinkedHashMultimap.create();

  /**
   * Letters that are {@code revocable} get names of their own. Others are named by what they hold,
   * so that a redelivery adds none.
   */
  BatchLetters(Settings settings, FileStore files, Epoch epoch, Batch batch, boolean revocable) {
    this.settings = settings;
    this.deadLetters = new DeadLetters(files, settings.replicateDeadLetterDirectory());
    this.shard = batch.shard();
    this.epoch = epoch;
    this.through = batch.through();
    this.ownMark = revocable ? Optional.of(Names.random()) : Optional.empty();
  }

  /** For the changes after {@code from}. Returns once they are durable. */
  void store(
      Instant from, Collection<Rejection> rejections, List<Change> skipped, List<Change> filtered) {
    String span = nameAfter(from);
    for (DeadLetters.Folder folder : DeadLetters.Folder.values()) {
      List<DeadLetter> letters =
          rejections.stream()
              .filter(rejection -> rejection.curable() == (folder == DeadLetters.Folder.RETRY))
              .map(this::letterOf)
              .toList();
      storeForReplay(folder, span, letters);
    }
    String name = span + ownMark.map("-"::concat).orElse("");
    store(
        settings.replicateFolder(ReplicateSettings.SKIP_FOLDER),
        name,
        Lists.transform(
            skipped,
            change ->
                ChangeLetters.of(change, settings.get(ReplicateSettings.SKIP_FOLDER), SKIPPED)));
    store(
        settings.replicateFolder(ReplicateSettings.FILTERED_FOLDER),
        name,
        Lists.transform(filtered, change -> ChangeLetters.of(change, shard, null)));
  }

  /** As {@link #store}, for rows that have left the shard. */
  void storeMoved(Instant from, List<MovedValues> moved) {
    storeForReplay(
        DeadLetters.Folder.RETRY,
        nameAfter(from),
        Lists.transform(moved, values -> ChangeLetters.of(values, shard)));
  }

  private String nameAfter(Instant from) {
    return epoch.letterPrefix()
        + Names.slug(shard)
        + "-"
        + Names.fingerprint(List.of(from.toString(), through.toString()));
  }

  /**
   * What a shard rejects depends on its other rows, which a replay may change between two tries.
   */
  private void storeForReplay(DeadLetters.Folder folder, String span, List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      String mark =
          ownMark.orElseGet(() ->
              Names.fingerprint(Lists.transform(letters, letter -> Json.write(letter.message()))));
      store(deadLetters.path(folder), span + "-" + mark, letters);
    }
  }

  /** A change that the poller rejected only travelled with this shard's, and is not its own. */
  private DeadLetter letterOf(Rejection rejection) {
    return ChangeLetters.of(
        rejection.change(), rejection.change().why().isEmpty() ? shard : "", rejection.cause());
  }

  private void store(String folder, String name, List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      deadLetters.store(folder, name, letters);
      namesByFolder.put(folder, name);
    }
  }

  /** Takes them back, as their commit was refused. */
  void revoke() {
    namesByFolder.forEach(deadLetters::remove);
  }
}
