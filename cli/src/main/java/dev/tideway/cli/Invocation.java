package dev.tideway.cli;

import com.google.common.util.concurrent.Uninterruptibles;
import dev.tideway.cli.runner.EmulatorsRunner;
import dev.tideway.cli.runner.ProcessRunner;
import dev.tideway.cli.runner.Runner;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.gcp.GoogleCloud;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerEndpoint;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CountDownLatch;

/**
 * What a command is given.
 *
 * @param stop counted down when the user asks the command to stop
 */
public record Invocation(
    Settings settings, Map<String, String> environment, Console console, CountDownLatch stop) {
  boolean isStopping() {
    return stop.getCount() == 0;
  }

  /** Waits, unless or until the user asks to stop. */
  void pause(Duration time) {
    var _ = Uninterruptibles.awaitUninterruptibly(stop, time);
  }

  public Migration open(ConnectionLimits limits) {
    return new Migration(settings, GoogleCloud.surroundings(environment), limits);
  }

  Migration openForReplication() {
    return open(
        ConnectionLimits.forReplication(
            settings, runsEmulators() ? EmulatorsRunner.SHARD_PROCESSES : 1));
  }

  boolean runsInCloud() {
    return settings.get(Catalog.RUNNER).equals("cloud");
  }

  private boolean runsEmulators() {
    return settings.get(Catalog.RUNNER).equals("emulators");
  }

  Runner runner(Migration migration) {
    return runsEmulators()
        ? new EmulatorsRunner(migration, environment, console::say)
        : new ProcessRunner(migration, environment, console::say);
  }

  Invocation with(Settings other) {
    return new Invocation(other, environment, console, stop);
  }

  /** So that a command about replication need not be told of its stream. */
  Invocation namingItsStream() {
    Migration.requireItsSettings(settings);
    try (SpannerEndpoint endpoint = new SpannerEndpoint(settings, environment)) {
      return with(StreamState.namingItsStream(endpoint.metadata(settings), settings));
    }
  }
}
