package dev.tideway.localstack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CacheTest {
  @TempDir Path root;

  /** Fills the folder slowly, after saying that it has begun. */
  public static final class OtherProcess {
    private OtherProcess() {}

    public static void main(String[] arguments) {
      new Cache(Path.of(arguments[0]))
          .folder(
              "tool",
              folder -> {
                System.out.println("filling");
                LockSupport.parkNanos(Duration.ofMillis(500).toNanos());
                Files.createFile(folder.resolve("theirs"));
              });
    }
  }

  @Test
  void anUnfinishedFolderIsFilledAfresh() {
    Cache cache = new Cache(root);
    assertThatThrownBy(() ->
            cache.folder(
                "tool",
                folder -> {
                  Files.createFile(folder.resolve("half"));
                  throw new IOException("disk full");
                }))
        .hasMessageContaining("disk full");

    Path tool = cache.folder("tool", folder -> Files.createFile(folder.resolve("whole")));

    assertThat(tool.resolve("whole")).exists();
    assertThat(tool.resolve("half")).doesNotExist();
  }

  @Test
  void threadsWaitForAnotherProcessThatIsFilling() throws Exception {
    Command command =
        Command.java("other", root)
            .with("-cp", System.getProperty("java.class.path"), OtherProcess.class.getName(), root);
    Process other = new ProcessBuilder(command.words()).start();
    assertThat(other.inputReader().readLine()).isEqualTo("filling");
    AtomicInteger fills = new AtomicInteger();
    Runnable use =
        () ->
            assertThat(
                    new Cache(root)
                        .folder("tool", folder -> fills.incrementAndGet())
                        .resolve("theirs"))
                .exists();

    CompletableFuture<Void> secondThread = CompletableFuture.runAsync(use);
    use.run();
    secondThread.join();

    assertThat(fills).hasValue(0);
    assertThat(other.waitFor()).isZero();
  }
}
