package dev.tideway.copy;

import static java.util.stream.Collectors.groupingBy;

import com.google.api.gax.rpc.StatusCode;
import com.google.common.collect.Lists;
import com.google.protobuf.ByteString;
import com.google.spanner.v1.KeySet;
import com.google.spanner.v1.Mutation;
import dev.tideway.core.Halving;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Reads;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerException;
import dev.tideway.spanner.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Commits rows to Spanner. A refused commit is halved until the bad rows stand alone, and those are
 * marked rejected.
 */
final class RowWriter {
  static final String REFUSED = "Spanner refused the row";

  private final SpannerDatabase spanner;
  private final Optional<Duration> commitDelay;
  private final boolean scaffold;
  private final Set<RowFormat> columnsSeen = ConcurrentHashMap.newKeySet();
  private final Supplier<Duration> timeLeft;

  /** {@code timeLeft} says how long a commit that starts now may take. */
  RowWriter(Migration migration, boolean scaffold, Supplier<Duration> timeLeft) {
    this.spanner = migration.spanner();
    this.commitDelay =
        Optional.of(migration.settings().get(CopySettings.MAX_COMMIT_DELAY))
            .filter(millis -> millis >= 0)
            .map(Duration::ofMillis);
    this.scaffold = scaffold;
    this.timeLeft = timeLeft;
  }

  void write(List<CopyRow> batch) {
    Halving.isolate(
        batch.stream().filter(CopyRow::isBoundForSpanner).toList(), this::attempt, this::reject);
  }

  private Optional<SpannerException> attempt(List<CopyRow> rows) {
    try {
      commit(rows);
      return Optional.empty();
    } catch (SpannerException refusal) {
      if (!refusal.mayBlameRows()) {
        throw refusal;
      }
      return Optional.of(refusal);
    }
  }

  private void reject(CopyRow row, SpannerException refusal) {
    if (!columnsSeen.contains(row.format()) || refusal.code() == StatusCode.Code.NOT_FOUND) {
      requireColumns(row.format());
      columnsSeen.add(row.format());
    }
    row.reject(REFUSED + " (" + refusal.code() + "): " + refusal.detail());
  }

  /**
   * A dropped table or column gets the same codes as a bad row. Reading no rows tells them apart.
   */
  private void requireColumns(RowFormat format) {
    spanner.read(
        reads -> reads.read(format.name(), format.columnNames(), KeySet.getDefaultInstance()));
  }

  private void commit(List<CopyRow> rows) {
    Map<RowFormat, List<CopyRow>> tables =
        rows.stream().collect(groupingBy(CopyRow::format, LinkedHashMap::new, Collectors.toList()));
    List<Mutation> mutations = new ArrayList<>();
    tables.forEach((format, own) ->
        mutations.add(
            spares(format)
                ? Mutations.insert(format.name(), format.columnNames(), wire(own))
                : upsert(format, own)));
    try {
      spanner.commit(mutations, timeLeft.get(), commitDelay);
    } catch (SpannerException e) {
      if (e.code() != StatusCode.Code.ALREADY_EXISTS
          || tables.keySet().stream().noneMatch(this::spares)) {
        throw e;
      }
      commitAroundExistingRows(tables);
    }
  }

  /**
   * Whether rows that Spanner has stay as they are. A scaffold would take their references away.
   */
  private boolean spares(RowFormat format) {
    return scaffold || format.isGuarded();
  }

  private void commitAroundExistingRows(Map<RowFormat, List<CopyRow>> tables) {
    List<CopyRow> clashes =
        spanner.transact(
            timeLeft.get(),
            (reads, mutations) -> {
              List<CopyRow> found = new ArrayList<>();
              tables.forEach((format, rows) -> {
                if (spares(format)) {
                  found.addAll(reconcile(format, rows, reads, mutations));
                } else {
                  mutations.add(upsert(format, rows));
                }
              });
              return found;
            });
    clashes.forEach(row ->
        row.reject(
            "Spanner already holds a different row under this key, which is not overwritten"));
  }

  /**
   * An equal row counts as written, so that a retry rejects nothing. Returns the rows that clash.
   */
  private List<CopyRow> reconcile(
      RowFormat format, List<CopyRow> rows, Reads reads, List<Mutation> mutations) {
    List<List<@Nullable Object>> wanted =
        rows.stream().map(row -> Mutations.decode(row.wire())).toList();
    Map<List<?>, List<?>> existing = new HashMap<>();
    reads
        .read(
            format.name(),
            format.columnNames(),
            Wire.keys(wanted.stream().map(format::keyOf).toList()))
        .forEach(stored -> existing.put(format.normalKeyOf(stored), stored));
    List<CopyRow> fresh = new ArrayList<>();

    List<CopyRow> clashes = new ArrayList<>();
    Set<List<?>> taken = new HashSet<>();
    for (int i = 0; i < rows.size(); i++) {
      List<?> row = wanted.get(i);
      List<?> key = format.normalKeyOf(row);
      List<?> stored = existing.get(key);
      boolean there = stored != null && (scaffold || format.same(stored, row));
      boolean replaceable =
          stored == null || format.isEarlierCopy(stored, row) || format.isScaffoldOf(stored, row);
      if (!(there || replaceable) || !taken.add(key)) {
        clashes.add(rows.get(i));
      } else if (!there) {
        fresh.add(rows.get(i));
      }
    }

    if (!fresh.isEmpty()) {
      mutations.add(upsert(format, fresh));
    }
    return clashes;
  }

  private static Mutation upsert(RowFormat format, List<CopyRow> rows) {
    return Mutations.upsert(format.name(), format.columnNames(), wire(rows));
  }

  private static List<ByteString> wire(List<CopyRow> rows) {
    return Lists.transform(rows, CopyRow::wire);
  }
}
