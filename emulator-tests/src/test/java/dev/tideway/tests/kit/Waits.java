package dev.tideway.tests.kit;

import java.time.Duration;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;

/** Waits that outlast a busy machine. How long a thing takes is the benchmark's business. */
public final class Waits {
  private static final Duration PATIENCE = Duration.ofMinutes(2);

  private Waits() {}

  public static ConditionFactory await() {
    return Awaitility.await().atMost(PATIENCE);
  }

  public static ConditionFactory await(String what) {
    return await().alias(what);
  }
}
