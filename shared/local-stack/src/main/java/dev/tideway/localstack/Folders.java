package dev.tideway.localstack;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import dev.tideway.localstack.internal.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;

/** Creates and deletes the folders that the stack works in. */
final class Folders {
  private Folders() {}

  /** A new folder that only this user can enter. */
  static Path createPrivate(Path parent, String name) {
    return Unchecked.get(
        "create a folder in " + parent, () -> Files.createTempDirectory(parent, name + "-"));
  }

  /** Lets other users pass through the folder, though not list it. */
  static void allowPassage(Path folder) {
    Unchecked.run(
        "set the permissions of " + folder,
        () -> Files.setPosixFilePermissions(folder, PosixFilePermissions.fromString("rwx--x--x")));
  }

  static void delete(Path folder) {
    if (Files.exists(folder)) {
      Unchecked.run(
          "delete " + folder,
          () -> MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE));
    }
  }
}
