package dev.tideway.core.source;

import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;

/** How many connections a process may hold to one server, and to one logical shard. */
public record ConnectionLimits(int perServer, int perShard) {
  private static final int USUAL_TASKS = 8;
  private static final int GENEROUS_CONNECTIONS = 160;

  /** To look again at a row that differs, a comparison needs two more beside its cursor. */
  private static final int PER_COMPARISON = 3;

  /** Enough for each of {@link #tasksPerServer} at once, so that none waits for another. */
  public static ConnectionLimits forCopy(Settings settings) {
    int all = tasksPerServer(settings) * perTask(settings);
    return new ConnectionLimits(all, all);
  }

  /** How many ranges of one server are copied or compared at once. */
  public static int tasksPerServer(Settings settings) {
    int given = settings.get(CopySettings.MAX_CONNECTIONS);
    if (given == 0) {
      return USUAL_TASKS;
    }
    return Math.max(1, (given > 0 ? given : GENEROUS_CONNECTIONS) / perTask(settings));
  }

  private static int perTask(Settings settings) {
    return settings.onlyVerifies() ? PER_COMPARISON : 1;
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
