package dev.tideway.replicate;

import java.util.concurrent.CompletableFuture;

/** Carries batches towards their shard's writer. It may lose, repeat or reorder them. */
public interface BatchTransport {
  /**
   * Does not block. The result completes, within a bounded time, once the batch is out of the
   * poller's hands.
   */
  CompletableFuture<?> publish(Batch batch);
}
