package dev.tideway.localstack;

import dev.failsafe.Failsafe;
import dev.failsafe.FailsafeException;
import dev.failsafe.RetryPolicy;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** A bounded wait for a condition. An exception from the condition ends the wait. */
final class Polling {
  private static final Duration INTERVAL = Duration.ofMillis(25);

  private Polling() {}

  /** Returns false when the time ran out. */
  static boolean until(Duration timeout, BooleanSupplier condition) {
    RetryPolicy<Boolean> whileFalse =
        RetryPolicy.<Boolean>builder()
            .handleIf((met, failure) -> Boolean.FALSE.equals(met))
            .withDelay(INTERVAL)
            .withMaxAttempts(-1)
            .withMaxDuration(timeout)
            .build();
    try {
      return Failsafe.with(whileFalse).get(condition::getAsBoolean);
    } catch (FailsafeException e) {
      throw new LocalStackException("Interrupted while waiting for the local stack", e);
    }
  }
}
