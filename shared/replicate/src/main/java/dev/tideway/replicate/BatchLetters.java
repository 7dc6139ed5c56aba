package dev.tideway.replicate;

import com.google.common.collect.Lists;
import dev.tideway.core.Names;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;

/**
 * The files for the changes of one span of a shard's history that were not applied. They are named
 * by the span, so that a redelivery replaces its own letters and no others.
 */
final class BatchLetters {
  private static final String SKIPPED = "Skipped record from reverse replication";

  private final Settings settings;
  private final DeadLetters deadLetters;
  private final String shard;
  private final String name;

  /** For the part of a batch that lies after {@code from}. */
  BatchLetters(Settings settings, FileStore files, Epoch epoch, Instant from, Batch batch) {
    this.settings = settings;
    this.deadLetters = new DeadLetters(files, settings.replicateDeadLetterDirectory());
    this.shard = batch.shard();
    this.name =
        epoch.letterPrefix()
            + Names.slug(shard)
            + "-"
            + Names.fingerprint(List.of(from.toString(), batch.through().toString()));
  }

  /** Returns once they are durable. */
  void store(Collection<Rejection> rejections, List<Change> skipped, List<Change> filtered) {
    for (DeadLetters.Folder folder : DeadLetters.Folder.values()) {
      deadLetters.store(
          folder,
          name,
          rejections.stream()
              .filter(rejection -> rejection.curable() == (folder == DeadLetters.Folder.RETRY))
              .map(this::letterOf)
              .toList());
    }
    deadLetters.store(
        settings.replicateFolder(ReplicateSettings.SKIP_FOLDER),
        name,
        Lists.transform(
            skipped,
            change ->
                ChangeLetters.of(change, settings.get(ReplicateSettings.SKIP_FOLDER), SKIPPED)));
    deadLetters.store(
        settings.replicateFolder(ReplicateSettings.FILTERED_FOLDER),
        name,
        Lists.transform(filtered, change -> ChangeLetters.of(change, shard, null)));
  }

  /** A change that the poller rejected only travelled with this shard's, and is not its own. */
  private DeadLetter letterOf(Rejection rejection) {
    return ChangeLetters.of(
        rejection.change(), rejection.change().why().isEmpty() ? shard : "", rejection.cause());
  }

  void remove() {
    Stream.concat(
            Stream.of(DeadLetters.Folder.values()).map(deadLetters::path),
            Stream.of(ReplicateSettings.SKIP_FOLDER, ReplicateSettings.FILTERED_FOLDER)
                .map(settings::replicateFolder))
        .forEach(folder -> deadLetters.remove(folder, name));
  }
}
