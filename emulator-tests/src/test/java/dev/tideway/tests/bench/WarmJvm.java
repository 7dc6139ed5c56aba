package dev.tideway.tests.bench;

import static com.google.common.base.Preconditions.checkState;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Stopwatch;
import com.google.common.primitives.Ints;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.cli.Console;
import dev.tideway.cli.Tideway;
import dev.tideway.core.Json;
import dev.tideway.core.Threads;
import dev.tideway.localstack.SqlServer;
import dev.tideway.tests.kit.Result;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * A JVM that does nothing but the measured work, one piece after another, so that its CPU time is
 * the work's.
 */
final class WarmJvm implements AutoCloseable {
  private static final String PLAIN_COPY = "plain-copy";

  private final Process process;
  private final BufferedReader answers;

  /**
   * With {@code weighed}, garbage is collected all along to find the largest live heap, which
   * spoils the times.
   */
  record Job(List<String> arguments, Map<String, String> environment, boolean weighed) {}

  /** Times are in seconds. */
  record Run(double cpu, double elapsed, long liveBytes, int status, String out, String err) {
    @CanIgnoreReturnValue
    Run expect(int... allowed) {
      checkState(Ints.contains(allowed, status), "Exit status %s: %s", status, err);
      return this;
    }

    long number(String name) {
      return new Result(status, out, err).number(name);
    }
  }

  WarmJvm() throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of(
                System.getProperty("java.home") + "/bin/java",
                "@" + System.getProperty("tideway.root") + "/cli/jvm.options",
                "-Xmx1g",
                "-cp",
                System.getProperty("java.class.path"),
                "-Djdk.net.hosts.file=" + System.getProperty("jdk.net.hosts.file")));
    command.addAll(
        Splitter.on(' ')
            .omitEmptyStrings()
            .splitToList(System.getenv().getOrDefault("BENCHMARK_JAVA_OPTIONS", "")));
    command.add(WarmJvm.class.getName());
    process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
    answers = process.inputReader(UTF_8);
  }

  Run run(Site site, String command, String... more) throws IOException {
    return ask(new Job(site.scenario.arguments(command, more), site.scenario.environment(), false));
  }

  Run weigh(Site site, String command, String... more) throws IOException {
    return ask(new Job(site.scenario.arguments(command, more), site.scenario.environment(), true));
  }

  Run plainCopy(Site site) throws IOException {
    SqlServer server = site.scenario.shard().server();
    String url =
        "jdbc:%s://%s:%d/%s?user=%s&password=%s&%s"
            .formatted(
                Ascii.toLowerCase(site.engine.name()),
                server.host(),
                server.port(),
                site.scenario.shard().name(),
                server.user(),
                server.password(),
                site.engine.pick(
                    "sslMode=DISABLED&allowPublicKeyRetrieval=true", "sslmode=disable", ""));
    return ask(
        new Job(List.of(PLAIN_COPY, url, site.scenario.name), site.scenario.environment(), false));
  }

  private Run ask(Job job) throws IOException {
    process.outputWriter(UTF_8).append(Json.write(job)).append('\n').flush();
    return Json.read(
        answers.lines().filter(line -> line.startsWith("{")).findFirst().orElseThrow(), Run.class);
  }

  public static void main(String[] none) throws Exception {
    java.util.logging.LogManager.getLogManager().reset();
    BufferedReader jobs = new BufferedReader(new InputStreamReader(System.in, UTF_8));
    for (String line = jobs.readLine(); line != null; line = jobs.readLine()) {
      System.out.println(Json.write(measure(Json.read(line, Job.class))));
    }
    System.exit(0);
  }

  private static Run measure(Job job) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    var system =
        ManagementFactory.getPlatformMXBean(com.sun.management.OperatingSystemMXBean.class);
    long cpu = system.getProcessCpuTime();
    Stopwatch spent = Stopwatch.createStarted();
    var work =
        Threads.start(
            "work",
            () ->
                perform(job, new PrintStream(out, true, UTF_8), new PrintStream(err, true, UTF_8)));
    long live = 0;
    while (job.weighed() && !Threads.awaitDone(work, Duration.ofMillis(200))) {
      System.gc();
      live =
          Math.max(
              live,
              ManagementFactory.getMemoryPoolMXBeans().stream()
                  .filter(pool -> pool.getCollectionUsage() != null)
                  .mapToLong(pool -> pool.getCollectionUsage().getUsed())
                  .sum());
    }
    int status = Threads.join(work);
    return new Run(
        (system.getProcessCpuTime() - cpu) / 1e9,
        spent.elapsed().toNanos() / 1e9,
        live,
        status,
        out.toString(UTF_8),
        err.toString(UTF_8));
  }

  private static int perform(Job job, PrintStream out, PrintStream err) {
    List<String> words = job.arguments();
    if (!words.getFirst().equals(PLAIN_COPY)) {
      return new Tideway(job.environment(), out, new Console(err, () -> false))
          .run(words.toArray(String[]::new));
    }
    try {
      PlainCopy.run(words.get(1), job.environment().get("SPANNER_EMULATOR_HOST"), words.get(2));
      return 0;
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public void close() throws IOException {
    process.getOutputStream().close();
    process.onExit().join();
  }
}
