package dev.tideway.core.source;

import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;

/** How many connections a process may hold to one server, and to one logical shard. */
public record ConnectionLimits(int perServer, int perShard) {
  private static final int USUAL_FOR_COPY = 8;
  private static final int GENEROUS_FOR_COPY = 160;

  public static ConnectionLimits forCopy(Settings settings) {
    int given = settings.get(CopySettings.MAX_CONNECTIONS);
    int limit = given > 0 ? given : given == 0 ? USUAL_FOR_COPY : GENEROUS_FOR_COPY;
    // To look again at a row that differs, a comparison needs two more beside its cursor.
    int all = settings.onlyVerifies() ? 3 * limit : limit;
    return new ConnectionLimits(all, all);
  }

  /**
   * One for the writer, and one so that a redelivery or a look at the checkpoint need not wait. The
   * processes of a job share its cap evenly.
   */
  public static ConnectionLimits forReplication(Settings settings, int processes) {
    int share = settings.get(ReplicateSettings.MAX_SHARD_CONNECTIONS) / processes;
    if (share == 0) {
      throw new PreflightException(
          "maxShardConnections must be at least %d, as so many processes may connect to a shard."
              .formatted(processes));
    }
    return new ConnectionLimits(Integer.MAX_VALUE, Math.min(2, share));
  }
}
