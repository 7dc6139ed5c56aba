/**
 * Reverse replication. The {@link dev.tideway.replicate.Poller} cuts a change stream into batches
 * per shard, and the {@link dev.tideway.replicate.BatchWriter} applies them under the shard's
 * checkpoint.
 */
@NullMarked
package dev.tideway.replicate;

import org.jspecify.annotations.NullMarked;
