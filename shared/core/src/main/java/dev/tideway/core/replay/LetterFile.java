package dev.tideway.core.replay;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.hash.Hashing;
import dev.tideway.core.store.FileStore;
import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;

/** One file of dead letters. A letter leaves it only once it is applied, or stored elsewhere. */
final class LetterFile {
  /** A file is held as bytes, as lines and as their JSON. */
  private static final int MAX_BYTES =
      (int) Math.min(1 << 30, Runtime.getRuntime().maxMemory() / 8);

  private static final int MAX_LINES = 500_000;

  private final FileStore files;
  private final String path;
  private final List<Letter> letters = new ArrayList<>();
  private final Set<Letter> gone = new HashSet<>();

  /** A file that has gone has no letters. One that is too large stays, and holds no other back. */
  LetterFile(FileStore files, String path) {
    this.files = files;
    this.path = path;
    try {
      split(new String(files.read(path, MAX_BYTES).orElse(new byte[0]), ISO_8859_1));
    } catch (FileStore.TooLargeException e) {
      letters.add(Letter.unreadable(e.getMessage() + " Split it, or give Tideway more memory"));
    }
  }

  private void split(String bytes) {
    if (CharMatcher.is('\n').countIn(bytes) > MAX_LINES) {
      letters.add(Letter.unreadable(path + " has more than " + MAX_LINES + " lines. Split it"));
      return;
    }
    int number = 0;
    for (String line : Splitter.on('\n').split(bytes)) {
      number++;
      if (!line.isBlank()) {
        letters.add(new Letter(number, line.getBytes(ISO_8859_1)));
      }
    }
  }

  List<Letter> letters() {
    return letters;
  }

  List<Letter> with(Letter.Outcome outcome) {
    return letters.stream()
        .filter(letter -> letter.outcome() == outcome && !gone.contains(letter))
        .toList();
  }

  void move(List<Letter> leaving, String directory) {
    if (!leaving.isEmpty()) {
      byte[] content = join(leaving);
      // Named by content, so that a repeat after a crash replaces its own file and no other.
      String name =
          FileStore.nameOf(path)
              .replaceFirst(
                  "(-from-\\w+)?(\\.json)?$",
                  "-from-" + Hashing.sha256().hashBytes(content).toString().substring(0, 24));
      files.write(FileStore.join(directory, name + ".json"), content);
      gone.addAll(leaving);
    }
  }

  /** Writes back what is left, or removes the file when nothing is. */
  void save() {
    List<Letter> left =
        letters.stream()
            .filter(letter -> letter.outcome() != Letter.Outcome.APPLIED && !gone.contains(letter))
            .toList();
    if (left.isEmpty()) {
      files.delete(path);
    } else if (left.size() < letters.size() || left.stream().anyMatch(Letter::isEdited)) {
      files.write(path, join(left));
      IntStream.range(0, left.size()).forEach(index -> left.get(index).moveTo(index + 1));
    }
  }

  private static byte[] join(List<Letter> letters) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    for (Letter letter : letters) {
      content.writeBytes(letter.line());
      content.write('\n');
    }
    return content.toByteArray();
  }
}
