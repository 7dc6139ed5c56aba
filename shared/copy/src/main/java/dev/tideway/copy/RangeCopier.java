package dev.tideway.copy;

import com.google.common.base.Stopwatch;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.tideway.core.Scheduler;
import dev.tideway.core.Threads;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Mutations;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Streams one range from the source into commits of neighbouring keys. Reading overlaps writing.
 */
final class RangeCopier {
  private static final Duration MAX_DRAIN = Duration.ofMinutes(5);
  private static final int DEFAULT_COMMIT_BYTES = 1 << 20;

  /** Nothing more is read while more than this is in flight, which bounds a range's memory. */
  private static final long MAX_BYTES_IN_FLIGHT = 4 << 20;

  private final Scheduler scheduler;
  private final TableCopy table;
  private final boolean scaffold;
  private final RangeProgress progress;
  private final Consumer<List<CopyRow>> write;
  private final long maxBytes;
  private final Deque<Commit> inFlight = new ArrayDeque<>();
  private long read;
  private long bytesInFlight;
  private Pace pace = Pace.USUAL;

  private record Commit(List<CopyRow> rows, long bytes, Pace pace, Future<Duration> done) {}

  /** {@code write} leaves each row written or rejected. */
  RangeCopier(
      Settings settings,
      Scheduler scheduler,
      TableCopy table,
      boolean scaffold,
      RangeProgress progress,
      Consumer<List<CopyRow>> write) {
    this.scheduler = scheduler;
    this.table = table;
    this.scaffold = scaffold;
    this.progress = progress;
    this.write = write;
    int bytes = settings.get(CopySettings.COMMIT_BYTES);
    this.maxBytes = bytes < 0 ? DEFAULT_COMMIT_BYTES : bytes;
  }

  /** Copies to the end of the range, or hands the rest back once the time is up. */
  void copy(Source source, Range range, BooleanSupplier timeIsUp) {
    pace = Pace.afterFailures(range.claim().failures());
    ExecutorService committers = scheduler.pool("commit");
    boolean more;
    try (RowCursor cursor = table.read(source, range.extent().keys())) {
      do {
        more = commitNext(cursor, committers);
      } while (more && !timeIsUp.getAsBoolean());
      settle(0);
    } finally {
      // No commit may outlive the lease, even when the range failed.
      committers.shutdown();
      var _ = Uninterruptibles.awaitTerminationUninterruptibly(committers, MAX_DRAIN);
    }
    if (more) {
      progress.handBack(Math.max(Pace.USUAL.rows(), read / 2));
    } else {
      progress.complete();
    }
  }

  /** False once the cursor has ended. */
  private boolean commitNext(RowCursor cursor, ExecutorService committers) {
    Pace sized = pace;
    List<CopyRow> rows = new ArrayList<>();
    // A transformer may add any of the table's columns to the next row.
    int roomForOneMore =
        Mutations.MAX_PER_COMMIT
            - table.usualFormat().mutationsPerRow()
            - table.table().spanner().columns().size();
    long bytes = 0;
    int mutations = 0;
    @Nullable Object[] values;
    do {
      values = cursor.next();
      if (values != null) {
        CopyRow row = new CopyRow(table, cursor, values, scaffold);
        rows.add(row);
        bytes += row.bytes();
        mutations += row.format().mutationsPerRow();
      }
    } while (values != null
        && rows.size() < sized.rows()
        && bytes < maxBytes
        && mutations <= roomForOneMore);
    if (!rows.isEmpty()) {
      settle(pace.commitsInFlight() - 1);
      inFlight.add(new Commit(rows, bytes, sized, committers.submit(() -> timedWrite(rows))));
      bytesInFlight += bytes;
      settle(pace.commitsInFlight());
    }
    read += rows.size();
    return values != null;
  }

  /**
   * Counts commits in the order of their keys, waiting until at most so many are left in flight.
   */
  private void settle(int leaveInFlight) {
    while (inFlight.size() > leaveInFlight
        || bytesInFlight > MAX_BYTES_IN_FLIGHT
        || (!inFlight.isEmpty() && inFlight.element().done().isDone())) {
      Commit commit = inFlight.remove();
      pace = commit.pace().after(Threads.join(commit.done()));
      bytesInFlight -= commit.bytes();
      progress.count(table, commit.rows());
      progress.reached(commit.rows().getLast().key());
    }
  }

  private Duration timedWrite(List<CopyRow> rows) {
    Stopwatch spent = scheduler.stopwatch();
    write.accept(rows);
    return spent.elapsed();
  }
}
