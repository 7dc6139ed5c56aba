package dev.tideway.spanner.stream;

import java.time.Instant;
import org.jspecify.annotations.Nullable;

/** One change stream, read in bounded windows. */
public interface ChangeStream {
  /** A time up to which the stream is complete, by Spanner's clock. */
  Instant now();

  /**
   * Starts a query without waiting for it. Both ends are inclusive. A null token asks for the
   * partitions at {@code start}.
   */
  PartitionQuery query(@Nullable String token, Instant start, Instant end);

  /** A running query. Until it is read, it holds only a transport buffer. */
  interface PartitionQuery extends AutoCloseable {
    /** The next record, or null once the window or the partition has ended. */
    @Nullable StreamRecord next();

    @Override
    void close();
  }
}
