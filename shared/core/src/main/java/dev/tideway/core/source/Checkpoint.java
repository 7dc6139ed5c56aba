package dev.tideway.core.source;

import java.time.Instant;

/**
 * A shard equals Spanner at {@code through}, rejected rows aside.
 *
 * @param applied the changes applied in this epoch
 * @param rejected the changes rejected in this epoch
 */
public record Checkpoint(long epoch, Instant through, long applied, long rejected) {}
