package dev.tideway.cli;

import dev.tideway.core.replay.Replay;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.functions.Replays;
import dev.tideway.spanner.Migration;

/** {@code tideway replay}. */
public final class ReplayCommand {
  private ReplayCommand() {}

  public static Outcome run(Invocation invocation) {
    return run(invocation, DeadLetters.Folder.values());
  }

  static Outcome run(Invocation invocation, DeadLetters.Folder... folders) {
    try (Migration migration = invocation.openForReplication()) {
      String directory = invocation.settings().replicateDeadLetterDirectory();
      Replay.Summary summary = new Replays(migration, invocation::isStopping).run(folders);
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
    console.say(
        "Applied " + Console.count(summary.applied(), "dead letter") + " from " + directory + ".");
    if (summary.filtered() > 0) {
      console.say("The transformer filtered out " + Console.count(summary.filtered(), "row") + ".");
    }
    if (summary.obsolete() > 0) {
      console.say(
          "The source no longer has the rows of %s, now in %s. If their keys were changed there, copy again to bring them over."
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
