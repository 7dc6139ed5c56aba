package dev.tideway.copy;

import java.time.Duration;

/**
 * How hard a range leans on Spanner. A commit must end within the lease, so one that is too slow
 * would fail at every try unless it shrinks.
 *
 * @param rows in each commit, at most
 */
record Pace(int rows, int commitsInFlight) {
  static final Pace USUAL = new Pace(1000, 3);
  private static final Pace BRISK = new Pace(2000, 8);
  private static final int STEP = 4;

  /** When commits take longer, Spanner is busy, and more would only queue towards deadlines. */
  private static final Duration QUICK = Duration.ofMillis(250);

  private static final Duration SLOW = Claim.LEASE.dividedBy(STEP);

  /** For a range that has been tried so many times since it last made progress. */
  static Pace afterFailures(int failures) {
    return failures == 0 ? USUAL : afterFailures(failures - 1).slower();
  }

  /** What follows a commit that was made at this pace. */
  Pace after(Duration took) {
    if (took.compareTo(SLOW) > 0) {
      return slower();
    }
    if (rows >= USUAL.rows) {
      return took.compareTo(QUICK) < 0 ? BRISK : USUAL;
    }
    return took.multipliedBy(STEP).compareTo(SLOW) < 0 ? faster() : this;
  }

  private Pace slower() {
    return new Pace(Math.ceilDiv(Math.min(rows, USUAL.rows), STEP), 1);
  }

  private Pace faster() {
    return rows * STEP < USUAL.rows ? new Pace(rows * STEP, 1) : USUAL;
  }
}
