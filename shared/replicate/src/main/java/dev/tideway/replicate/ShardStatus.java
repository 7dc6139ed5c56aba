package dev.tideway.replicate;

import java.time.Instant;

/**
 * Where one shard stands.
 *
 * @param checkpoint the time in its checkpoint row
 * @param currentThrough the shard equals Spanner up to here: later than the checkpoint when nothing
 *     has changed since
 * @param applied changes in this epoch
 * @param trouble why it is held up; empty when it is not
 */
public record ShardStatus(
    String shard,
    Instant checkpoint,
    Instant currentThrough,
    long applied,
    long rejected,
    boolean sealed,
    String trouble) {}
