package dev.tideway.tests.kit;

import com.google.common.base.Suppliers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Supplier;

/** The classes that one copy has loaded, kept so that each later launch starts in half the time. */
final class ClassArchive {
  private static final String OPTIONS = "JDK_JAVA_OPTIONS";
  private static final Supplier<Path> FILE = Suppliers.memoize(ClassArchive::record);

  private ClassArchive() {}

  static Map<String, String> addTo(Map<String, String> environment) {
    // The demo's tests leave the verifier on.
    return with(
        environment,
        "-XX:SharedArchiveFile="
            + FILE.get()
            + " -XX:+UnlockDiagnosticVMOptions -XX:-BytecodeVerificationRemote");
  }

  private static Path record() {
    Path file = Servers.STACK.directory().resolve("classes.jsa");
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
          .designSchema();
      Map<String, String> recording =
          with(scenario.environment(), "-XX:ArchiveClassesAtExit=" + file);
      new Launched(scenario.folder, recording, scenario.arguments("copy")).await().expect(0);
    }
    return file;
  }

  /** The JVMs that the command starts inherit the option, and must pass over it in silence. */
  private static Map<String, String> with(Map<String, String> environment, String option) {
    Map<String, String> changed = new HashMap<>(environment);
    changed.merge(OPTIONS, option + " -Xlog:disable", (theirs, ours) -> theirs + " " + ours);
    return changed;
  }
}
