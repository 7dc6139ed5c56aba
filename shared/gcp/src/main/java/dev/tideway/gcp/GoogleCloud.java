package dev.tideway.gcp;

import dev.tideway.core.Surroundings;
import java.util.Map;

/**
 * Files and secrets, on this machine and in Google Cloud. No client is made before it is needed.
 */
public final class GoogleCloud {
  private GoogleCloud() {}

  public static Surroundings surroundings(Map<String, String> environment) {
    return new Surroundings(
        environment, new AnyFileStore(environment), new CloudSecrets(environment));
  }
}
