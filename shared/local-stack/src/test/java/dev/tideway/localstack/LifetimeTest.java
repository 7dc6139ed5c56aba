package dev.tideway.localstack;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LifetimeTest {
  private static final Path TEST_CLASSES = Path.of("target/test-classes");

  /** Stands for the poller. */
  public static final class Child {
    private Child() {}

    public static void main(String[] arguments) throws InterruptedException {
      Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("draining")));
      System.out.println(System.getenv("WORD") + " " + System.getenv("PORT"));
      Thread.sleep(300_000);
    }
  }

  /** Starts things, names its folder, and exits without closing once its input ends. */
  public static final class Parent {
    private Parent() {}

    public static void main(String[] arguments) throws IOException {
      LocalStack stack = new LocalStack(notice -> {});
      startChild(stack);
      if (arguments.length > 0) {
        stack.startSpanner();
        stack.startPostgres();
        stack.startMySql();
      }
      System.out.println(stack.directory().getParent());
      System.in.readAllBytes();
    }
  }

  @Test
  void closeAsksChildrenToStopAndKillDoesNot() {
    try (LocalStack stack = new LocalStack(notice -> {})) {
      ChildProcess closed = startChild(stack);
      ChildProcess killed = startChild(stack);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() ->
              Stream.of(closed, killed)
                  .allMatch(child -> child.logTail().matches("(?s).*hello \\d+")));

      closed.close();
      killed.kill();

      assertThat(closed.logTail()).endsWith("draining");
      assertThat(killed.logTail()).doesNotContain("draining");
      assertThat(List.of(closed, killed)).noneMatch(ChildProcess::isAlive);
    }
  }

  @Test
  void closeLeavesNothingEvenOnAnInterruptedThread() {
    LocalStack stack = new LocalStack(notice -> {});
    ChildProcess child = startChild(stack);

    Thread.currentThread().interrupt();
    stack.close();

    assertThat(Thread.interrupted()).isTrue();
    assertThat(Proc.isRunning(child.pid())).isFalse();
    assertThat(stack.directory().getParent()).doesNotExist();
    assertThatThrownBy(stack::startStorage).hasMessage("The local stack is closed");
  }

  @Test
  void nothingOutlivesAParentThatExitsWithoutClosing() throws Exception {
    Process parent = startParent();
    Path scratch = Path.of(parent.inputReader().readLine());
    List<Long> descendants = parent.descendants().map(ProcessHandle::pid).toList();

    parent.getOutputStream().close();

    assertThat(parent.waitFor()).isZero();
    assertThat(descendants).hasSize(2).noneMatch(Proc::isRunning);
    assertThat(scratch).doesNotExist();
  }

  @Test
  void nothingOutlivesAKilledParent() throws IOException {
    Process parent = startParent("with databases");
    Path scratch = Path.of(parent.inputReader().readLine());
    List<Long> descendants = parent.descendants().map(ProcessHandle::pid).toList();

    parent.toHandle().destroyForcibly();

    assertThat(descendants).hasSizeGreaterThan(5);
    await()
        .atMost(Duration.ofSeconds(30))
        .until(() -> descendants.stream().noneMatch(Proc::isRunning));
    assertThat(scratch).doesNotExist();
  }

  @Test
  void aMissingToolNamesTheCommandThatInstallsIt(@TempDir Path empty) throws IOException {
    Path mariaDb =
        Files.writeString(empty.resolve("mysqld"), "#!/bin/sh\necho mysqld Ver 10.11.6-MariaDB");
    assertThat(mariaDb.toFile().setExecutable(true)).isTrue();
    Machine bare =
        new Machine(Map.of("PATH", empty.toString(), "XDG_CACHE_HOME", empty.toString()));

    try (LocalStack stack = new LocalStack(notice -> {}, bare)) {
      assertThatThrownBy(stack::startSpanner)
          .hasMessageEndingWith("gcloud components install cloud-spanner-emulator");
      assertThatThrownBy(stack::startPubSub)
          .hasMessageEndingWith("gcloud components install pubsub-emulator");
      assertThatThrownBy(stack::startMySql)
          .isInstanceOf(LocalStackException.class)
          .hasMessageContaining("micromamba");
    }
  }

  private static ChildProcess startChild(LocalStack stack) {
    return stack.startJava("child", TEST_CLASSES, Child.class.getName(), Map.of("WORD", "hello"));
  }

  private static Process startParent(String... arguments) throws IOException {
    Command command =
        Command.java("parent", Path.of(System.getProperty("java.io.tmpdir")))
            .with("-cp", System.getProperty("java.class.path"), Parent.class.getName())
            .with((Object[]) arguments);
    return new ProcessBuilder(command.words()).redirectError(Redirect.INHERIT).start();
  }
}
