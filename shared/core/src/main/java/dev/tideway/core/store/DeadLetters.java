package dev.tideway.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import dev.tideway.core.Json;
import java.util.List;
import java.util.stream.Stream;

/** The dead-letter directory: files of one JSON object a line. */
public final class DeadLetters {
  /** Whether time may cure a rejection. */
  public enum Folder {
    SEVERE,
    RETRY
  }

  private final FileStore files;
  private final String directory;

  public DeadLetters(FileStore files, String directory) {
    this.files = files;
    this.directory = directory;
  }

  public String directory() {
    return directory;
  }

  /** Returns once the letters are durable. Storing under the same name again replaces them. */
  public void store(Folder folder, String name, List<DeadLetter> letters) {
    if (!letters.isEmpty()) {
      String lines = letters.stream().map(letter -> Json.write(letter) + "\n").collect(joining());
      files.write(path(folder, name), lines.getBytes(UTF_8));
    }
  }

  public void delete(Folder folder, String name) {
    files.delete(path(folder, name));
  }

  /** The paths of the files, in either folder, whose names start with a prefix. */
  public List<String> list(String namePrefix) {
    return Stream.of(Folder.values())
        .flatMap(folder -> files.list(path(folder), namePrefix).stream())
        .toList();
  }

  public void deleteAll(String namePrefix) {
    list(namePrefix).forEach(files::delete);
  }

  private String path(Folder folder, String name) {
    return FileStore.join(path(folder), name + ".json");
  }

  private String path(Folder folder) {
    return FileStore.join(directory, Ascii.toLowerCase(folder.name()));
  }
}
