package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Stopwatch;
import dev.tideway.core.source.Key;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The unbroken prefix of a range that is committed. Its cursor and counts are recorded together,
 * and only once its files are stored.
 */
final class RangeProgress {
  private static final Duration SAVE_INTERVAL = Duration.ofSeconds(1);

  /** Each save ends a file, and Avro files should not be tiny. */
  private static final Duration AVRO_SAVE_INTERVAL = Duration.ofSeconds(10);

  private static final long MAX_PENDING_BYTES = 8 << 20;

  private final Lease lease;
  private final CopyFiles files;
  private final List<TableCopy> tables;
  private final PendingFiles pending;
  private final Duration saveInterval;
  private final Stopwatch sinceSave;
  private final Map<String, Counts> counts;
  private long unsavedRows;
  private @Nullable Key cursor;

  RangeProgress(Lease lease, CopyFiles files, List<TableCopy> tables) {
    this.lease = lease;
    this.sinceSave = lease.scheduler().stopwatch();
    this.files = files;
    this.tables = tables;
    this.pending = new PendingFiles(files);
    this.saveInterval = pending.writesAvro() ? AVRO_SAVE_INTERVAL : SAVE_INTERVAL;
    this.counts = new TreeMap<>(lease.range().tally().counts());
    tables.forEach(table -> counts.putIfAbsent(table.sourceName(), Counts.ZERO));
    lease.unrecordedFiles().ifPresent(this::discardUnrecorded);
  }

  private void discardUnrecorded(String prefix) {
    List<String> found = files.find(prefix, tables);
    if (!found.isEmpty()) {
      // Had the lease ended before the listing, these might be a later holder's, and recorded.
      lease.renew();
      found.forEach(files.store()::delete);
    }
  }

  /** Counts rows of one table that are all written, filtered or rejected. */
  void count(TableCopy table, List<CopyRow> rows) {
    long filtered = 0;
    long rejected = 0;
    for (CopyRow row : rows) {
      filtered += row.isFiltered() ? 1 : 0;
      rejected += row.isRejected() ? 1 : 0;
    }
    if (lease.step().counts()) {
      rows.forEach(pending::add);
    }
    counts.merge(
        table.sourceName(),
        new Counts(rows.size(), rows.size() - filtered - rejected, filtered, rejected),
        Counts::plus);
    unsavedRows += rows.size();
  }

  void count(String sourceTable, Counts more, List<?> differences) {
    differences.forEach(pending::addDifference);
    counts.merge(sourceTable, more, Counts::plus);
    unsavedRows += more.read();
  }

  /** Everything up to this key is counted. */
  void reached(Key key) {
    cursor = key;
    if (sinceSave.elapsed().compareTo(saveInterval) >= 0 || pending.bytes() >= MAX_PENDING_BYTES) {
      save(0);
    }
  }

  /** Gives the range back. Its next worker cuts what is left into pieces of so many rows. */
  void handBack(long pieceRows) {
    save(pieceRows);
    lease.save(range -> range.with(range.claim().released()), List.of());
  }

  void complete() {
    storeFilesThen(lease::complete);
  }

  private void save(long pieceRows) {

    Range.Extent extent = lease.range().extent();
    Range.Extent left =
        new Range.Extent(
            extent.keys().startingAfter(requireNonNull(cursor)),
            Math.max(0, extent.estimatedRows() - unsavedRows),
            pieceRows);
    storeFilesThen(tally ->
        lease.save(
            range -> range.with(left).with(tally).with(range.claim().progressed()), List.of()));
    unsavedRows = 0;
    sinceSave.reset().start();
  }

  private void storeFilesThen(Consumer<Range.Tally> record) {
    String name = lease.nextFiles();
    boolean stored = pending.store(name);
    try {
      record.accept(
          new Range.Tally(Map.copyOf(counts), lease.range().tally().fileSets() + (stored ? 1 : 0)));
    } catch (Lease.TooLateException e) {
      // The next holder may have looked for such files already, and will store these rows itself.
      if (stored) {
        files.find(name, tables).forEach(files.store()::delete);
      }
      throw e;
    }
  }
}
