package dev.tideway.functions;

import com.google.common.base.Ascii;
import dev.tideway.copy.CopyReplay;
import dev.tideway.core.PreflightException;
import dev.tideway.core.replay.Replay;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.gcp.ReplayRequest;
import dev.tideway.replicate.ChangeReplay;
import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;

/**
 * Every way to start a replay ends here: the command, the replay topic, the bucket's notifications
 * and the timer.
 */
public final class Replays {
  private final Migration migration;
  private final DeadLetters deadLetters;
  private final BooleanSupplier stopping;

  public Replays(Migration migration, BooleanSupplier stopping) {
    this.migration = migration;
    this.deadLetters =
        new DeadLetters(migration.files(), migration.settings().replicateDeadLetterDirectory());
    this.stopping = stopping;
  }

  /** Tries the letters of both jobs in these folders. */
  public Replay.Summary run(DeadLetters.Folder... folders) {
    DeadLetters ofCopy =
        new DeadLetters(migration.files(), migration.settings().copyDeadLetterDirectory());
    return run(
        Stream.of(folders)
            .flatMap(folder ->
                Stream.of(ofCopy, deadLetters).flatMap(each -> each.list(folder).stream()))
            .distinct()
            .toList());
  }

  private Replay.Summary run(List<String> paths) {
    return new Replay(
            migration.files(),
            migration.settings(),
            List.of(new CopyReplay(migration), new ChangeReplay(migration)))
        .run(paths, stopping);
  }

  public Replay.Summary run(ReplayRequest request) {
    if (request.isNotification()) {
      return run(request.newFileIn(deadLetters.path(DeadLetters.Folder.RETRY)).stream().toList());
    }
    return switch (Ascii.toLowerCase(request.text().strip())) {
      case "retry" -> run(DeadLetters.Folder.RETRY);
      case "severe" -> run(DeadLetters.Folder.SEVERE);
      case "all" -> run(DeadLetters.Folder.values());
      default ->
          throw new PreflightException(
              "A message on the replay topic must say retry, severe or all.");
    };
  }
}
