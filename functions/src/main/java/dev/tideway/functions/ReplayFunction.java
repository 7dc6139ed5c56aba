package dev.tideway.functions;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Stopwatch;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.replay.Replay;
import dev.tideway.gcp.ReplayRequest;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Tries dead letters again, when the replay topic says so. */
public final class ReplayFunction extends JsonFunction<Push> {
  private static final Logger LOG = LoggerFactory.getLogger(ReplayFunction.class);

  /** Well below the function's timeout and the subscription's deadline. */
  public static final Duration BUDGET = Duration.ofMinutes(4);

  private final Migration migration;

  public ReplayFunction() {
    this(new Deployment(System.getenv()));
  }

  ReplayFunction(Deployment deployment) {
    super(Push.class, Push.MAX_BYTES);
    this.migration = deployment.openForReplication();
  }

  @Override
  Object handle(Push push) {
    Stopwatch spent = Stopwatch.createStarted();
    BooleanSupplier timeIsUp = () -> spent.elapsed().compareTo(BUDGET) >= 0;
    Replay.Summary summary;
    try {
      summary =
          new Replays(migration, timeIsUp)
              .run(new ReplayRequest(new String(push.bytes(), UTF_8), push.attributes()));
    } catch (PreflightException e) {
      // Delivering it again would change nothing.
      LOG.error("Refused: {}", e.getMessage());
      return Map.of("problems", e.problems());
    }
    if (summary.applied() + summary.rejected() > 0) {
      LOG.info(
          "Replay applied {} dead letters; {} failed again.",
          summary.applied(),
          summary.rejected());
    }
    if (timeIsUp.getAsBoolean() && summary.applied() > 0) {
      throw new OutageException("Letters are left, and the next delivery goes on with them.", null);
    }
    return Map.of();
  }
}
