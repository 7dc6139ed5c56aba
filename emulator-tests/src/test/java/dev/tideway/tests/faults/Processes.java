package dev.tideway.tests.faults;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** What an operator can do to a running JVM, beyond killing it. */
final class Processes {
  private Processes() {}

  static void signal(ProcessHandle process, String signal) {
    run("sh", "-c", "kill -s " + signal + " " + process.pid());
  }

  /** The heap that survives a full collection. */
  static long liveBytes(ProcessHandle jvm) {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    return Long.parseLong(
        run(jcmd, Long.toString(jvm.pid()), "GC.class_histogram")
            .replaceFirst("(?s).*Total +\\d+ +(\\d+).*", "$1"));
  }

  /** Threads and open files, sockets among them. */
  static int handles(ProcessHandle process) {
    return Stream.of("task", "fd")
        .mapToInt(kind -> new File("/proc/" + process.pid(), kind).list().length)
        .sum();
  }

  private static String run(String... command) {
    try {
      Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
      String output = new String(process.getInputStream().readAllBytes(), UTF_8);
      assertThat(process.onExit().join().exitValue()).as(output).isZero();
      return output;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** What a process has printed, when that goes to a file. */
  static String log(ProcessHandle process) throws IOException {
    return Files.readString(Path.of("/proc/" + process.pid() + "/fd/1"));
  }
}
