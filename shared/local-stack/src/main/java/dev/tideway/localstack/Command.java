package dev.tideway.localstack;

import com.google.common.collect.ImmutableList;
import java.lang.management.ManagementFactory;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;

/** What to run as a child. The name appears in messages and in the log file's name. */
record Command(
    String name, List<String> words, Map<String, String> environment, Signal stopSignal) {

  enum Signal {
    TERM,
    QUIT,
    KILL
  }

  static Command of(String name, Object... words) {
    return new Command(name, List.of(), Map.of(), Signal.TERM).with(words);
  }

  /** A JVM of this JVM's version, tuned to start quickly on few cores. */
  static Command java(String name, Path temporaryFolder) {
    return java(name, Path.of(System.getProperty("java.home")), temporaryFolder);
  }

  static Command java(String name, Path javaHome, Path temporaryFolder) {
    Command command =
        of(
            name,
            javaHome.resolve("bin/java"),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-XX:-UsePerfData",
            "-Djava.io.tmpdir=" + temporaryFolder);
    for (String inherited : List.of("jdk.net.hosts.file", "user.timezone")) {
      String value = System.getProperty(inherited, "");
      if (!value.isEmpty()) {
        command = command.with("-D" + inherited + "=" + value);
      }
    }
    return command;
  }

  /** For a JVM that handles rows: it gets the optimising compiler, tuned as this JVM's is. */
  Command optimising() {
    return with("-XX:TieredStopAtLevel=4")
        .with(
            ManagementFactory.getRuntimeMXBean().getInputArguments().stream()
                .filter(option -> option.startsWith("-XX:Tier4"))
                .toArray());
  }

  /** For a released server, which starts sooner without the check of its bytecode. */
  Command unverified() {
    return with("-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote");
  }

  Command with(Object... moreWords) {
    List<String> all =
        ImmutableList.<String>builder()
            .addAll(words)
            .addAll(Arrays.stream(moreWords).map(String::valueOf).iterator())
            .build();
    return new Command(name, all, environment, stopSignal);
  }

  Command withEnvironment(Map<String, String> variables) {
    return new Command(name, words, variables, stopSignal);
  }

  Command stoppedBy(Signal signal) {
    return new Command(name, words, environment, signal);
  }
}
