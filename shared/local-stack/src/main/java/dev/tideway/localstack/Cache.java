package dev.tideway.localstack;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tideway.localstack.internal.Unchecked;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Folders that are filled once and outlive the run. Each is filled in place, because a conda
 * environment cannot move, and counts only once its marker exists.
 */
record Cache(Path root) {
  private static final Duration LOCK_TIMEOUT = Duration.ofMinutes(20);

  // A file lock keeps other processes out, but not other threads.
  private static final Set<Path> claimed = ConcurrentHashMap.newKeySet();

  interface Filler {
    void fill(Path emptyFolder) throws IOException;
  }

  Path folder(String name, Filler filler) {
    Path folder = root.resolve(name);
    if (!isComplete(folder)) {
      requireTurn(folder, Polling.until(LOCK_TIMEOUT, () -> claimed.add(folder)));
      try {
        Unchecked.run("prepare " + folder, () -> fillUnderLock(folder, filler));
      } finally {
        claimed.remove(folder);
      }
    }
    return folder;
  }

  private void fillUnderLock(Path folder, Filler filler) throws IOException {
    Files.createDirectories(root);
    try (FileChannel lockFile = FileChannel.open(Path.of(folder + ".lock"), CREATE, WRITE)) {
      requireTurn(
          folder,
          Polling.until(
              LOCK_TIMEOUT,
              () -> Unchecked.get("lock " + folder, () -> lockFile.tryLock() != null)));
      if (!isComplete(folder)) {
        Folders.delete(folder);
        filler.fill(Files.createDirectory(folder));
        Files.createFile(marker(folder));
      }
    }
  }

  private static void requireTurn(Path folder, boolean granted) {
    if (!granted) {
      throw new LocalStackException(
          "Another run has been preparing %s for %d minutes. Stop it and try again."
              .formatted(folder, LOCK_TIMEOUT.toMinutes()));
    }
  }

  private static boolean isComplete(Path folder) {
    return Files.exists(marker(folder));
  }

  private static Path marker(Path folder) {
    return folder.resolve(".complete");
  }
}
