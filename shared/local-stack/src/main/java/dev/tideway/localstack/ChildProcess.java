package dev.tideway.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import com.google.common.io.MoreFiles;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Threads;
import dev.tideway.localstack.internal.Unchecked;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** A process that the stack started. Its output goes to a log file in the scratch folder. */
public final class ChildProcess implements AutoCloseable {
  private static final Duration START_TIMEOUT = Duration.ofMinutes(2);

  /** What Cloud Run allows between SIGTERM and SIGKILL. */
  private static final Duration STOP_TIMEOUT = Duration.ofSeconds(10);

  /** How a shell, and Java, report a process that SIGKILL ended. */
  private static final int KILLED_STATUS = 128 + 9;

  private static final int TAIL_BYTES = 16 * 1024;
  private static final int TAIL_LINES = 40;

  private final Supervisor supervisor;
  private final Command command;
  private final Process process;
  private final Path log;
  private final CompletableFuture<?> exited;

  ChildProcess(
      Supervisor supervisor, Command command, Process process, Path log, Runnable afterExit) {
    this.supervisor = supervisor;
    this.command = command;
    this.process = process;
    this.log = log;
    exited = process.onExit().thenRun(afterExit);
  }

  public boolean isAlive() {
    return process.isAlive();
  }

  /** Whether it has ended by SIGKILL, rather than of its own accord. */
  public boolean wasKilled() {
    return !isAlive() && process.exitValue() == KILLED_STATUS;
  }

  /** Runs the same command anew, on the same port and files, once this one has ended. */
  public ChildProcess startAgain() {
    close();
    return supervisor.start(command);
  }

  public long pid() {
    return process.pid();
  }

  /** The last lines of standard output and standard error, until the stack is closed. */
  public String logTail() {
    if (!Files.exists(log)) {
      return "";
    }
    byte[] tail =
        Unchecked.get(
            "read " + log,
            () ->
                MoreFiles.asByteSource(log)
                    .slice(Math.max(0, Files.size(log) - TAIL_BYTES), TAIL_BYTES)
                    .read());
    List<String> lines = new String(tail, UTF_8).lines().toList();
    return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
  }

  /** Sends SIGKILL and waits for the process to go. */
  public void kill() {
    process.destroyForcibly();
    Threads.awaitAtMost(exited, STOP_TIMEOUT);
  }

  /** Asks the process to stop, and kills it if it has not after ten seconds. */
  @Override
  public void close() {
    try {
      if (isAlive()) {
        requestStop();
        Threads.awaitAtMost(exited, STOP_TIMEOUT);
      }
    } finally {
      kill();
    }
  }

  private void requestStop() {
    switch (command.stopSignal()) {
      case TERM -> process.destroy();
      case KILL -> process.destroyForcibly();
      case QUIT ->
          Unchecked.run(
              "signal " + command.name(),
              () ->
                  new ProcessBuilder("/bin/sh", "-c", "kill -s QUIT " + pid())
                      .redirectError(Redirect.DISCARD)
                      .start());
    }
  }

  void awaitPort(int port) {
    awaitReady(() -> Loopback.accepts(port));
  }

  void awaitReady(BooleanSupplier ready) {
    boolean inTime = Polling.until(START_TIMEOUT, () -> !isAlive() || ready.getAsBoolean());
    if (!isAlive()) {
      throw failure("exited with status " + process.exitValue() + " while starting");
    }
    if (!inTime) {
      throw failure("was not ready after " + START_TIMEOUT.toSeconds() + " s");
    }
  }

  void awaitSuccess(Duration timeout) {
    try {
      if (!Unchecked.get(
          "wait for " + command.name(), () -> process.waitFor(timeout.toMillis(), MILLISECONDS))) {
        throw failure("had not finished after " + timeout.toSeconds() + " s");
      }
      if (process.exitValue() != 0) {
        throw failure("exited with status " + process.exitValue());
      }
    } finally {
      kill();
    }
  }

  private LocalStackException failure(String what) {
    kill();
    return new LocalStackException(
        "%s %s. Its last output:\n%s".formatted(command.name(), what, logTail()));
  }
}
