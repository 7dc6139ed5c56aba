package dev.tideway.cli;

import dev.tideway.copy.CopyReplay;
import dev.tideway.core.replay.Replay;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.stream.Stream;

/** {@code tideway replay}. */
public final class ReplayCommand {
  private ReplayCommand() {}

  public static Outcome run(Invocation invocation) {
    Settings settings = invocation.settings();
    try (Migration migration = invocation.open(ConnectionLimits.forReplication(settings))) {
      String directory = settings.replicateDeadLetterDirectory();
      List<String> paths =
          Stream.of(settings.copyDeadLetterDirectory(), directory)
              .distinct()
              .flatMap(root -> new DeadLetters(migration.files(), root).list("").stream())
              .toList();
      if (paths.isEmpty()) {
        invocation.console().say("There are no dead letters in " + directory + ".");
      }
      Replay.Summary summary =
          new Replay(migration.files(), directory, List.of(new CopyReplay(migration)))
              .run(paths, invocation::isStopping);
      tell(summary, directory, invocation.console());
      return new Outcome(
          invocation.isStopping()
              ? ExitStatus.FAILED
              : summary.rejected() + summary.unreadable() > 0
                  ? ExitStatus.FLAWED
                  : ExitStatus.CLEAN,
          summary);
    }
  }

  private static void tell(Replay.Summary summary, String directory, Console console) {
    summary.problems().forEach(console::say);
    console.say("Applied " + Console.count(summary.applied(), "dead letter") + ".");
    if (summary.filtered() > 0) {
      console.say("The transformer filtered out " + Console.count(summary.filtered(), "row") + ".");
    }
    if (summary.obsolete() > 0) {
      console.say(
          "The source no longer has the rows of %s, now in %s."
              .formatted(
                  Console.count(summary.obsolete(), "letter"),
                  FileStore.join(directory, "obsolete")));
    }
    if (summary.rejected() + summary.unreadable() > 0) {
      console.say(
          "Kept %s that failed again, and %s."
              .formatted(
                  Console.count(summary.rejected(), "letter"),
                  Console.count(summary.unreadable(), "unreadable line")));
    }
  }
}
