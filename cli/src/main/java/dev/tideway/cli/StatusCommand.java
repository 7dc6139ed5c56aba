package dev.tideway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tideway.cli.status.Status;
import dev.tideway.cli.status.StatusPage;
import dev.tideway.cli.status.StatusText;
import dev.tideway.cli.status.StatusWatch;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** {@code tideway status}. */
public final class StatusCommand {
  private static final Duration LOOK_INTERVAL = Duration.ofSeconds(2);
  private static final int LOOKS_FOR_PAGE = 4;

  private StatusCommand() {}

  public static Outcome run(Invocation given) {
    Invocation invocation = given.namingItsStream();
    Optional<String> page = invocation.settings().find(ToolSettings.HTML);
    boolean watching = invocation.settings().get(ToolSettings.WATCH);
    try (Migration migration = invocation.openForReplication()) {
      StatusWatch watch = new StatusWatch(migration);
      for (int looks = 1; ; looks++) {
        Status status = watch.look();
        List<String> lines = StatusText.lines(status);
        page.ifPresent(path ->
            migration.files().write(path, StatusPage.of(status, watch.lags()).getBytes(UTF_8)));
        if (invocation.isStopping()
            || (!watching && looks >= looksNeeded(status, page.isPresent()))) {
          return new Outcome(
              ExitStatus.CLEAN, status, watching ? "" : String.join("\n", lines) + "\n");
        }
        if (watching) {
          invocation.console().redraw(lines);
        }
        invocation.pause(LOOK_INTERVAL);
      }
    }
  }

  /** A rate takes two looks, and a chart a few. */
  private static int looksNeeded(Status status, boolean forPage) {
    if (forPage && !status.shards().stream().allMatch(Status.Shard::sealed)) {
      return LOOKS_FOR_PAGE;
    }
    return status.tables().stream().allMatch(table -> table.progress().done()) ? 1 : 2;
  }
}
