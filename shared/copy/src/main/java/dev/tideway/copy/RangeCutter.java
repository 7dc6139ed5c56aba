package dev.tideway.copy;

import com.google.common.base.Stopwatch;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;

/** Cuts a leased range into pieces of equal numbers of rows, at keys that the source names. */
final class RangeCutter {
  private static final int MAX_PIECES = 64;
  private static final Duration MAX_TIME = Duration.ofSeconds(5);
  private static final long MIN_PIECE_ROWS = 100_000;
  private static final long MAX_PIECE_ROWS = 1_000_000;
  private static final long USUAL_PIECES = 256;

  private RangeCutter() {}

  /** A whole table on one shard, still to be cut. */
  static Range.Extent whole(long estimatedRows, int partitions) {
    long pieceRows =
        partitions > 0 && estimatedRows > 0
            ? (estimatedRows + partitions - 1) / partitions
            : Math.max(MIN_PIECE_ROWS, estimatedRows / USUAL_PIECES);
    return new Range.Extent(KeyRange.ALL, estimatedRows, Math.min(pieceRows, MAX_PIECE_ROWS));
  }

  /** The holder keeps the first piece. The last is cut further by whoever takes it. */
  static void cut(Lease lease, BiFunction<KeyRange, Long, Optional<Key>> keyAfter) {
    Range range = lease.range();
    long pieceRows = range.extent().pieceRows();
    if (pieceRows == 0) {
      return;
    }
    List<Range.Extent> pieces = new ArrayList<>();
    KeyRange rest = range.extent().keys();
    Stopwatch spent = lease.scheduler().stopwatch();
    Optional<Key> bound;
    do {
      bound = keyAfter.apply(rest, pieceRows);
      if (bound.isPresent()) {
        pieces.add(new Range.Extent(rest.endingAt(bound.get()), pieceRows, 0));
        rest = rest.startingAfter(bound.get());
      }
    } while (bound.isPresent()
        && pieces.size() < MAX_PIECES
        && spent.elapsed().compareTo(MAX_TIME) < 0);
    if (pieces.isEmpty()) {
      return;
    }
    long rowsLeft = range.extent().estimatedRows() - pieces.size() * pieceRows;
    if (bound.isEmpty()) {
      pieces.add(new Range.Extent(rest, Math.clamp(rowsLeft, 1, pieceRows), 0));
    } else {
      // Beyond its estimate a table may be of any size, so small pieces grow.
      long next =
          rowsLeft > 0 ? pieceRows : Math.max(pieceRows, Math.min(pieceRows * 8, MIN_PIECE_ROWS));
      pieces.add(new Range.Extent(rest, Math.max(rowsLeft, next), next));
    }
    lease.save(
        held -> held.with(pieces.getFirst()),
        pieces.stream()
            .skip(1)
            .map(piece -> range.sibling(lease.scheduler().randomName(), piece))
            .toList());
  }
}
