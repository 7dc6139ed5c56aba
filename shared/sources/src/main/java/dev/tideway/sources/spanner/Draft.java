package dev.tideway.sources.spanner;

import static java.util.stream.Collectors.toSet;

import com.google.api.gax.rpc.StatusCode;
import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.google.spanner.v1.Mutation;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.TooMuchException;
import dev.tideway.core.value.RowKey;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.Reads;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/**
 * The edits of a transaction, held here until they are committed as mutations.
 *
 * <p>Spanner has no savepoints, shows no mutation to a read, and judges mutations only at the
 * commit. DML it judges at once and does show. So to learn more before the commit, the edits are
 * rehearsed: run as DML in a transaction that is rolled back.
 */
final class Draft {
  private static final Duration REHEARSAL_LIMIT = Duration.ofMinutes(1);
  private static final long MAX_COMMIT_BYTES = 100 << 20;
  private static final long STATEMENT_BYTES = 1 << 20;

  /** The checkpoint's row is part of every commit. */
  private static final int MAX_CELLS = Mutations.MAX_PER_COMMIT - 9;

  /** How much is known of the edits before the commit. */
  enum Mode {
    /** Nothing, and the caller can come back with fewer, so the limits are kept at a distance. */
    DIVISIBLE,
    /** Nothing, and whatever might fit is tried. */
    WHOLE,
    /** Each was rehearsed with its {@link Neighbours}, so the commit may still refuse it. */
    SAMPLED,
    /** Each was rehearsed as it was added, after all the earlier ones. */
    REHEARSED
  }

  private final SpannerDatabase database;
  private final Mode mode;
  private final Neighbours neighbours;
  private final List<Edit> edits = new ArrayList<>();

  Draft(SpannerDatabase database, Mode mode) {
    this.database = database;
    this.mode = mode;
    this.neighbours = new Neighbours(database);
  }

  List<Edit> edits() {
    return Collections.unmodifiableList(edits);
  }

  void keepFirst(int count) {
    edits.subList(count, edits.size()).clear();
  }

  void add(List<Edit> more) throws RowException {
    requireRoom(Iterables.concat(edits, more));
    if (mode == Mode.REHEARSED || (mode == Mode.SAMPLED && !passesAmongNeighbours(more))) {
      rehearse(edits, more);
    }
    edits.addAll(more);
  }

  private void requireRoom(Iterable<Edit> all) {
    long cells = 0;
    long bytes = 0;
    for (Edit edit : all) {
      cells += mode == Mode.DIVISIBLE ? edit.likelyCells() : edit.leastCells();
      bytes += edit.bytes();
    }
    if (cells > MAX_CELLS
        || bytes > (mode == Mode.DIVISIBLE ? MAX_COMMIT_BYTES / 4 : MAX_COMMIT_BYTES)) {
      throw tooLarge("at least %d mutations and %d bytes".formatted(cells, bytes));
    }
  }

  private TooMuchException tooLarge(String detail) {
    return new TooMuchException(
        "One transaction is too large for a commit to %s, which takes %d mutations and 100 MiB, indexes included (%s). Drop indexes that only the target has, or pass the transaction with --restart and a later --startTimestamp, then run tideway verify --repair=source."
            .formatted(database.path(), Mutations.MAX_PER_COMMIT, detail));
  }

  /**
   * Rehearsing all earlier edits for each doubtful row would take quadratic time.
   *
   * @return false when only that can tell
   */
  private boolean passesAmongNeighbours(List<Edit> more) throws RowException {
    try {
      rehearse(neighbours.of(more, edits), more);
      return true;
    } catch (TooMuchException neighboursNeedOthers) {
      return false;
    }
  }

  private void rehearse(List<Edit> earlier, List<Edit> more) throws RowException {
    List<Query> statements = statements(more);
    try {
      after(
          earlier,
          reads -> {
            statements.forEach(reads::execute);
            return statements;
          });
    } catch (SpannerException e) {
      if (!e.mayBlameRows()) {
        throw e;
      }
      if (e.code() == StatusCode.Code.INVALID_ARGUMENT) {
        // A key that is too long has the code of a faulty statement, which is no row's fault.
        database.rehearse(
            REHEARSAL_LIMIT,
            reads -> {
              statements.forEach(reads::plan);
              return statements;
            });
      }
      throw new RowException(
          e.detail(),
          e.code() != StatusCode.Code.OUT_OF_RANGE && e.code() != StatusCode.Code.INVALID_ARGUMENT);
    }
  }

  /** Reads the target as the edits would leave it. */
  <R> R read(Function<Reads, R> work) {
    return edits.isEmpty() ? database.read(work) : after(edits, work);
  }

  /** The same for work that reads only some edits' rows and their children. */
  <R> R readAround(List<Edit> rows, Function<Reads, R> work) {
    if (mode != Mode.SAMPLED) {
      return read(work);
    }
    List<Edit> near = neighbours.of(rows, edits);
    return near.isEmpty() ? database.read(work) : after(near, work);
  }

  /** The same for work that reads only those rows, of one table, which most edits cannot change. */
  <R> R readRows(List<Edit> rows, Function<Reads, R> work) {
    Set<RowKey> keys = rows.stream().map(Edit::key).collect(toSet());
    return edits.stream()
            .anyMatch(edit ->
                edit.isDelete()
                    || (keys.contains(edit.key()) && edit.isOn(rows.getFirst().table())))
        ? readAround(rows, work)
        : database.read(work);
  }

  @CanIgnoreReturnValue
  private <R> R after(List<Edit> some, Function<Reads, R> work) {
    List<Query> earlier = statements(some);
    return database.rehearse(
        REHEARSAL_LIMIT,
        reads -> {
          try {
            earlier.forEach(reads::execute);
          } catch (SpannerException e) {
            throw refusal(e);
          }
          return work.apply(reads);
        });
  }

  void commit(CheckpointLock lock, Optional<Checkpoint> next) {
    try {
      lock.commit(runs(edits).stream().map(Draft::mutation).toList(), next);
    } catch (SpannerException e) {
      throw refusal(e);
    }
  }

  /** Edits that have each passed a rehearsal can be too many, or the target has changed since. */
  private TidewayException refusal(SpannerException e) {
    if (!e.mayBlameRows()) {
      return e;
    }
    if (mode != Mode.REHEARSED) {
      return new TooMuchException(String.valueOf(e.getMessage()));
    }
    return e.code() == StatusCode.Code.INVALID_ARGUMENT
        ? tooLarge(e.detail())
        : new OutageException(
            "%s refused rows that it had just accepted (%s). Check that nothing else writes to it."
                .formatted(database.path(), e.detail()),
            e);
  }

  private static Mutation mutation(List<Edit> run) {
    Edit first = run.getFirst();
    return first.isDelete()
        ? Mutations.delete(first.table().name(), Lists.transform(run, Edit::wire))
        : Mutations.upsert(
            first.table().name(),
            first.columns(),
            Lists.transform(run, edit -> Mutations.encode(edit.wire().toArray())));
  }

  private List<Query> statements(List<Edit> some) {
    return runs(some).stream().map(run -> TargetSql.dml(database.dialect(), run)).toList();
  }

  /** Neighbours that can share a statement. */
  static List<List<Edit>> runs(List<Edit> edits) {
    List<List<Edit>> runs = new ArrayList<>();
    List<Edit> run = new ArrayList<>();
    Set<RowKey> keys = new HashSet<>();
    long bytes = 0;
    for (Edit edit : edits) {
      if (run.isEmpty()
          || !edit.isLike(run.getFirst())
          || keys.contains(edit.key())
          || run.size() == TargetSql.rowsPerStatement(edit)
          || bytes + edit.bytes() > STATEMENT_BYTES) {
        run = new ArrayList<>();
        runs.add(run);
        keys.clear();
        bytes = 0;
      }
      run.add(edit);
      keys.add(edit.key());
      bytes += edit.bytes();
    }
    return runs;
  }
}
