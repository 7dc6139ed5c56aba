package dev.tideway.tests.kit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** A run of ./tideway, as a user would start it. */
public final class Launched implements AutoCloseable {
  private final Process process;
  private final Path out;
  private final Path err;

  public Launched(Path folder, Map<String, String> environment, List<String> arguments) {
    try {
      out = Files.createTempFile(folder, "out", ".txt");
      err = Files.createTempFile(folder, "err", ".txt");
      List<String> command =
          new ArrayList<>(
              List.of(Path.of(System.getProperty("tideway.root"), "tideway").toString()));
      command.addAll(arguments);
      ProcessBuilder builder =
          new ProcessBuilder(command)
              .directory(folder.toFile())
              .redirectOutput(out.toFile())
              .redirectError(err.toFile());
      builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
      builder
          .environment()
          .put(
              "JDK_JAVA_OPTIONS",
              "-Duser.timezone="
                  + System.getProperty("user.timezone")
                  + " -Djdk.net.hosts.file="
                  + System.getProperty("jdk.net.hosts.file"));
      environment.forEach((name, value) ->
          builder
              .environment()
              .merge(
                  name,
                  value,
                  (ours, theirs) ->
                      name.equals("JDK_JAVA_OPTIONS") ? ours + " " + theirs : theirs));
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  public Result await() {
    // Long enough for a sample database's copy while other tests take most of the machine.
    process.onExit().completeOnTimeout(process, 8, TimeUnit.MINUTES).join();
    assertThat(process.isAlive()).as(() -> "still running: " + err()).isFalse();
    return new Result(process.exitValue(), read(out), err());
  }

  /** Without the JVM's notes on the options that the test gave it. */
  public String err() {
    return read(err).replaceAll("(NOTE: )?Picked up \\w*_JAVA_OPTIONS.*\n", "");
  }

  public void assertRunning() {
    assertThat(process.isAlive()).as(() -> "still running: " + err()).isTrue();
  }

  /** SIGTERM. */
  public Result stop() {
    process.destroy();
    return await();
  }

  /** SIGKILL. All that it has started must end with it. */
  public void kill() {
    assertRunning();
    List<ProcessHandle> children = process.descendants().toList();
    process.destroyForcibly().onExit().join();
    Waits.await("what it started to end")
        .until(() -> children.stream().noneMatch(ProcessHandle::isAlive));
  }

  /** The JVM of the emulators runner that runs this class. Waits while it is being replaced. */
  public ProcessHandle part(Class<?> entryPoint) {
    return Waits.await(entryPoint.getSimpleName())
        .until(
            () ->
                process
                    .children()
                    .filter(child ->
                        child.info().commandLine().orElse("").endsWith(entryPoint.getName()))
                    .findAny(),
            Optional::isPresent)
        .orElseThrow();
  }

  private static String read(Path file) {
    try {
      return Files.readString(file);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly();
  }
}
