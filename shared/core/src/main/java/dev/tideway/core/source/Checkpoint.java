package dev.tideway.core.source;

import java.time.Instant;

/**
 * A shard equals Spanner at {@code through}, rejected rows aside.
 *
 * @param applied the changes applied in this epoch
 * @param rejected the changes rejected in this epoch
 * @param sealed whether the application has taken the shard back, so that nothing of this epoch may
 *     be written to it
 */
public record Checkpoint(long epoch, Instant through, long applied, long rejected, boolean sealed) {
  public Checkpoint(long epoch, Instant through, long applied, long rejected) {
    this(epoch, through, applied, rejected, false);
  }

  public Checkpoint asSealed() {
    return new Checkpoint(epoch, through, applied, rejected, true);
  }
}
