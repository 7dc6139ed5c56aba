package dev.tideway.copy;

import com.google.common.primitives.Ints;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Mutations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Streams one range from the source into commits of neighbouring keys. Reading overlaps writing.
 */
final class RangeCopier {
  private static final int MAX_COMMITS_IN_FLIGHT = 3;
  private static final int MAX_COMMIT_ROWS = 1000;
  private static final Duration MAX_DRAIN = Duration.ofMinutes(5);
  private static final int DEFAULT_COMMIT_BYTES = 1 << 20;

  private final RowFormat format;
  private final boolean scaffold;
  private final RangeProgress progress;
  private final Consumer<List<CopyRow>> write;
  private final int maxRows;
  private final long maxBytes;
  private final Deque<Commit> inFlight = new ArrayDeque<>();

  private record Commit(List<CopyRow> rows, Key last, Future<?> done) {}

  /** {@code write} leaves each row written or rejected. */
  RangeCopier(
      Settings settings,
      RowFormat format,
      boolean scaffold,
      RangeProgress progress,
      Consumer<List<CopyRow>> write) {
    this.format = format;
    this.scaffold = scaffold;
    this.progress = progress;
    this.write = write;
    this.maxRows =
        Ints.constrainToRange(
            Mutations.MAX_PER_COMMIT / format.mutationsPerRow(), 1, MAX_COMMIT_ROWS);
    int bytes = settings.get(Catalog.COMMIT_BYTES);
    this.maxBytes = bytes < 0 ? DEFAULT_COMMIT_BYTES : bytes;
  }

  /** Copies to the end of the range, or hands the rest back once the time is up. */
  void copy(Source source, KeyRange keys, BooleanSupplier timeIsUp) {
    ExecutorService committers =
        Executors.newFixedThreadPool(MAX_COMMITS_IN_FLIGHT, Threads.named("commit"));
    long read = 0;
    List<CopyRow> rows;
    try (RowCursor cursor = source.read(format.table().source(), format.sourceColumns(), keys)) {
      do {
        List<CopyRow> batch = nextBatch(cursor);
        if (!batch.isEmpty()) {
          settle(MAX_COMMITS_IN_FLIGHT - 1);
          inFlight.add(
              new Commit(
                  batch,
                  cursor.keyOf(batch.get(batch.size() - 1).values()),
                  committers.submit(() -> write.accept(batch))));
        }
        read += batch.size();
        rows = batch;
      } while (!rows.isEmpty() && !timeIsUp.getAsBoolean());
      settle(0);
    } finally {
      // No commit may outlive the lease, even when the range failed.
      committers.shutdown();
      var unused = Uninterruptibles.awaitTerminationUninterruptibly(committers, MAX_DRAIN);
    }
    if (rows.isEmpty()) {
      progress.complete();
    } else {
      progress.handBack(Math.max(maxRows, read / 2));
    }
  }

  private List<CopyRow> nextBatch(RowCursor cursor) {
    List<CopyRow> rows = new ArrayList<>();
    long bytes = 0;
    do {
      @Nullable Object[] values = cursor.next();
      if (values == null) {
        break;
      }
      CopyRow row = new CopyRow(format, values, scaffold);
      rows.add(row);
      bytes += row.bytes();
    } while (rows.size() < maxRows && bytes < maxBytes);
    return rows;
  }

  /**
   * Counts commits in the order of their keys, waiting until at most so many are left in flight.
   */
  private void settle(int leaveInFlight) {
    while (inFlight.size() > leaveInFlight
        || (!inFlight.isEmpty() && inFlight.element().done().isDone())) {
      Commit commit = inFlight.remove();
      Threads.join(commit.done());
      progress.count(format.table().source().name(), commit.rows());
      progress.reached(commit.last());
    }
  }
}
