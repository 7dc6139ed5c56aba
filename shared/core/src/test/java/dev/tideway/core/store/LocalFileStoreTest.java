package dev.tideway.core.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LocalFileStoreTest {
  /** Writes more than the process may. */
  static final class Overflow {
    private Overflow() {}

    public static void main(String[] arguments) {
      new LocalFileStore().write(arguments[0], new byte[1 << 20]);
    }
  }

  /** A limit on the size of files fails a write halfway, as a full disk does, and also for root. */
  @Test
  void aWriteThatRunsOutOfRoomLeavesTheFileAsItWas(@TempDir Path folder) throws Exception {
    Path file = Files.writeString(folder.resolve("letters.json"), "earlier");

    Process writer =
        new ProcessBuilder(
                "sh",
                "-c",
                "ulimit -f 64 && LC_ALL=C exec \"$@\"",
                "sh",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Overflow.class.getName(),
                file.toString())
            .redirectErrorStream(true)
            .start();

    assertThat(new String(writer.getInputStream().readAllBytes(), UTF_8))
        .contains("Cannot write " + file, "File too large", "free space");
    assertThat(writer.waitFor()).isEqualTo(1);
    assertThat(file).hasContent("earlier");
    assertThat(folder.toFile().list()).containsExactly("letters.json");
  }

  @Test
  void whatACrashLeftHalfWrittenIsNotListed(@TempDir Path folder) throws IOException {
    Files.writeString(folder.resolve(".123.temp"), "{\"mess");

    assertThat(new LocalFileStore().list(folder.toString(), "")).isEmpty();
  }
}
