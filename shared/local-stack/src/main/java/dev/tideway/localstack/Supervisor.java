package dev.tideway.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import com.google.common.io.Resources;
import dev.tideway.localstack.internal.Threads;
import dev.tideway.localstack.internal.Unchecked;
import java.io.File;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Owns the scratch folder and everything that runs. Nothing outlives it: what {@link #close} does
 * not get to stop, because the JVM was killed, {@code guard.sh} stops.
 */
final class Supervisor implements AutoCloseable {
  private static final Duration HELPER_TIMEOUT = Duration.ofMinutes(15);
  private static final Duration GUARD_TIMEOUT = Duration.ofSeconds(30);

  // The child lists itself for the guard before it runs, so it is never alive and unknown.
  private static final String ENLIST_THEN_RUN = "echo \"$1 $$\" >\"$2\" && shift 2 && exec \"$@\"";

  private final Machine machine;
  private final Path root;
  private final Path logs;
  private final boolean superuser;
  private final Closer resources = Closer.create();
  private int children;
  private boolean closed;

  Supervisor(Machine machine) {
    this.machine = machine;
    root =
        Folders.createPrivate(
            Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath(), "tideway");
    Unchecked.run("start the guard process", this::startGuard);
    // PostgreSQL may run as another user. Every folder below this one is private.
    Folders.allowPassage(root);
    logs = newFolder("logs");
    superuser =
        Unchecked.get("inspect " + root, () -> Files.getAttribute(root, "unix:uid")).equals(0);
  }

  private void startGuard() throws IOException {
    Files.createDirectory(root.resolve("running"));
    String script = Resources.toString(Resources.getResource(Supervisor.class, "guard.sh"), UTF_8);
    Process guard =
        shell(script, List.of(root.toString())).redirectOutput(Redirect.DISCARD).start();
    resources.register(() -> {
      guard.getOutputStream().close();
      Threads.awaitAtMost(guard.onExit(), GUARD_TIMEOUT);
      Folders.delete(root);
    });
  }

  private ProcessBuilder shell(String script, List<String> arguments) {
    List<String> words = new ArrayList<>();
    // Outside the terminal's process group, Ctrl-C reaches only this JVM, which stops them in
    // order.
    machine.find("setsid").ifPresent(setsid -> words.add(setsid.toString()));
    words.addAll(List.of("/bin/sh", "-c", script, "tideway"));
    words.addAll(arguments);
    return new ProcessBuilder(words).redirectErrorStream(true);
  }

  Machine machine() {
    return machine;
  }

  boolean isSuperuser() {
    return superuser;
  }

  synchronized Path newFolder(String name) {
    requireOpen();
    return Folders.createPrivate(root, name);
  }

  synchronized <T> T own(Supplier<T> start, Consumer<T> stop) {
    requireOpen();
    T resource = start.get();
    resources.register(() -> stop.accept(resource));
    return resource;
  }

  ChildProcess start(Command command) {
    return own(
        () -> Unchecked.get("start " + command.name(), () -> spawn(command)), ChildProcess::close);
  }

  /** Runs a command to its end, which must be a success, and returns its last output. */
  String run(Command command) {
    ChildProcess child = start(command);
    child.awaitSuccess(HELPER_TIMEOUT);
    return child.logTail();
  }

  private ChildProcess spawn(Command command) throws IOException {
    String id = ++children + "-" + command.name().replaceAll("[^A-Za-z0-9]+", "-");
    Path entry = root.resolve("running").resolve(id);
    Path log = logs.resolve(id + ".log");
    List<String> arguments =
        new ArrayList<>(List.of(command.stopSignal().name(), entry.toString()));
    arguments.addAll(command.words());
    ProcessBuilder builder =
        shell(ENLIST_THEN_RUN, arguments)
            .redirectInput(new File("/dev/null"))
            .redirectOutput(log.toFile());
    builder.environment().putAll(command.environment());
    builder.environment().put("NO_GCE_CHECK", "true");
    // The guard must forget a finished child, whose process id may be given to another.
    return new ChildProcess(this, command, builder.start(), log, () -> entry.toFile().delete());
  }

  private void requireOpen() {
    if (closed) {
      throw new LocalStackException("The local stack is closed");
    }
  }

  /** Stops everything, last started first, even if some of it fails to stop. */
  @Override
  public synchronized void close() {
    closed = true;
    Unchecked.run("stop the local stack", resources::close);
  }
}
