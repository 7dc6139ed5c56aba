package dev.tideway.cli.runner;

import dev.tideway.copy.CopyReport;
import dev.tideway.copy.Plan;
import dev.tideway.replicate.Epoch;

/** Runs one job. Closing it stops all that it started. */
public interface Runner extends AutoCloseable {
  /** Returns when the run is done or stalled. */
  CopyReport copy(Plan checked);

  /** Starts replication. The result throws, when it is run, if a part has died. */
  Runnable replicate(Epoch epoch);

  @Override
  void close();
}
