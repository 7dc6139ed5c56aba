package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.tideway.core.source.Key;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.store.DeadLetters;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The unbroken prefix of a range that is committed. Its cursor and counts are recorded together,
 * and only once its rejected rows are stored.
 */
final class RangeProgress {
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);
  private static final long MAX_LETTER_BYTES = 4 << 20;

  private final Lease lease;
  private final DeadLetters deadLetters;
  private final Stopwatch sinceSave = Stopwatch.createStarted();
  private final List<DeadLetter> letters = new ArrayList<>();
  private final Map<String, Counts> counts;
  private long letterBytes;
  private long unsavedRows;
  private @Nullable Key cursor;

  RangeProgress(Lease lease, DeadLetters deadLetters) {
    this.lease = lease;
    this.deadLetters = deadLetters;
    this.counts = new TreeMap<>(lease.range().tally().counts());
    lease
        .unrecordedLetterFile()
        .ifPresent(name -> deadLetters.delete(DeadLetters.Folder.SEVERE, name));
  }

  /** Counts rows of one table that are all written or rejected. */
  void count(String sourceTable, List<CopyRow> rows) {
    long rejected = 0;
    for (CopyRow row : rows) {
      if (row.isRejected()) {
        rejected++;
        if (lease.step().counts()) {
          letters.add(row.letter());
          letterBytes += row.bytes();
        }
      }
    }
    counts.merge(sourceTable, Counts.of(rows.size(), rejected), Counts::plus);
    unsavedRows += rows.size();
  }

  /** Everything up to this key is counted. */
  void reached(Key key) {
    cursor = key;
    if (sinceSave.elapsed().compareTo(SAVE_INTERVAL) >= 0 || letterBytes >= MAX_LETTER_BYTES) {
      save(0);
    }
  }

  /** Gives the range back. Its next worker cuts what is left into pieces of so many rows. */
  void handBack(long pieceRows) {
    save(pieceRows);
    lease.save(range -> range.with(range.claim().released()), List.of());
  }

  void complete() {
    lease.complete(storeLetters());
  }

  private void save(long pieceRows) {
    Range.Tally tally = storeLetters();
    Range.Extent extent = lease.range().extent();
    Range.Extent left =
        new Range.Extent(
            extent.keys().startingAfter(requireNonNull(cursor)),
            Math.max(0, extent.estimatedRows() - unsavedRows),
            pieceRows);
    lease.save(range -> range.with(left).with(tally).with(range.claim().progressed()), List.of());
    unsavedRows = 0;
    sinceSave.reset().start();
  }

  private Range.Tally storeLetters() {
    int files = lease.range().tally().letterFiles() + (letters.isEmpty() ? 0 : 1);
    deadLetters.store(DeadLetters.Folder.SEVERE, lease.nextLetterFile(), letters);
    letters.clear();
    letterBytes = 0;
    return new Range.Tally(Map.copyOf(counts), files);
  }
}
