package dev.tideway.core.store;

import com.google.common.base.Ascii;
import dev.tideway.core.Json;
import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.stream.Stream;

/** The dead-letter directory: files of one JSON object a line. */
public final class DeadLetters {
  /** Whether time may cure a rejection. */
  public enum Folder {
    SEVERE,
    RETRY
  }

  /** The names of a copy's files start with this, and the run. */
  public static final String COPY_PREFIX = "copy-";

  /** Those of replication's with this, and the epoch. */
  public static final String REPLICATE_PREFIX = "replicate-";

  private final FileStore files;
  private final String directory;

  public DeadLetters(FileStore files, String directory) {
    this.files = files;
    this.directory = directory;
  }

  /** Whether Tideway gave a file its name. Any other is a user's, or the template's. */
  public static boolean isOwnName(String name) {
    return name.matches("(" + COPY_PREFIX + "\\p{XDigit}{16}|" + REPLICATE_PREFIX + "\\d+)-.*");
  }

  public String directory() {
    return directory;
  }

  /** Returns once the letters are durable. Storing under the same name again replaces them. */
  public void store(Folder folder, String name, List<DeadLetter> letters) {
    store(path(folder), name, letters);
  }

  /** The same, in any directory. */
  public void store(String folder, String name, List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      ByteArrayOutputStream lines = new ByteArrayOutputStream();
      letters.forEach(letter -> Json.writeLine(letter, lines));
      files.write(FileStore.join(folder, name + ".json"), lines.toByteArray());
    }
  }

  /** Takes back what was stored under a name. */
  public void remove(String folder, String name) {
    files.delete(FileStore.join(folder, name + ".json"));
  }

  /** The paths of the files, in either folder, whose names start with a prefix. */
  public List<String> list(String namePrefix) {
    // In the order in which letters move, so that none is missed on its way.
    return Stream.of(Folder.RETRY, Folder.SEVERE)
        .flatMap(folder -> files.list(path(folder), namePrefix).stream())
        .toList();
  }

  public List<String> list(Folder folder) {
    return files.list(path(folder), "");
  }

  public String path(Folder folder) {
    return FileStore.join(directory, Ascii.toLowerCase(folder.name()));
  }
}
