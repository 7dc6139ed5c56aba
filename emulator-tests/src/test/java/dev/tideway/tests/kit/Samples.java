package dev.tideway.tests.kit;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** The public sample databases, which are not part of the project. */
public final class Samples {
  private Samples() {}

  /** Skips the test, saying so, when TIDEWAY_SAMPLES is unset. */
  public static Path path(String name) {
    String folder = System.getenv("TIDEWAY_SAMPLES");
    org.junit.jupiter.api.Assumptions.assumeTrue(
        folder != null, "TIDEWAY_SAMPLES does not name the folder of sample databases");
    return Path.of(folder, name);
  }

  public static String read(String name) throws IOException {
    return Files.readString(path(name));
  }
}
