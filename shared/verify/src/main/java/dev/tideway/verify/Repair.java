package dev.tideway.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.Streams;
import com.google.spanner.v1.Mutation;
import dev.tideway.core.Halving;
import dev.tideway.core.replay.Letter;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.LastCopy;
import dev.tideway.replicate.ChangeReplay;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Reads;
import dev.tideway.spanner.SchemaReader;
import dev.tideway.spanner.SpannerException;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Makes one side equal to the other, in the rows that a comparison has found. */
public final class Repair {
  private static final int MAX_ROUNDS = 20;
  private static final int ROWS_PER_COMMIT = 100;
  private static final int MAX_CAUSES = 10;
  private static final Duration COMMIT_TIME = Duration.ofMinutes(1);

  private final Migration migration;
  private final Map<String, SpannerTable> tables;
  private final Set<String> causes = new LinkedHashSet<>();

  public Repair(Migration migration) {
    this.migration = migration;
    this.tables = Maps.uniqueIndex(SchemaReader.read(migration.spanner()), SpannerTable::name);
  }

  /** Returns why some rows could not be mended. */
  public List<String> mendSource(VerifyReport found) {
    boolean copyIsShort =
        found.missing() > 0
            && !new DeadLetters(migration.files(), migration.settings().copyDeadLetterDirectory())
                .list(DeadLetters.COPY_PREFIX)
                .isEmpty();
    List<String> left =
        new ArrayList<>(
            inRounds(
                found,
                each -> !copyIsShort || each.kind() != Difference.Kind.MISSING,
                mendingSource(new ChangeReplay(migration))));
    if (copyIsShort) {
      left.add(
          "rows that only the source has: the copy may have rejected them. Replay or remove its dead letters first.");
    }
    return left;
  }

  /**
   * Returns why some rows could not be mended. A delete may cascade onto a row that has yet to be
   * moved, and a write may need the room that a delete makes.
   */
  public List<String> mendSpanner(VerifyReport found) {
    ToLongFunction<List<Difference>> mendSome =
        some -> Lists.partition(some, ROWS_PER_COMMIT).stream().mapToLong(this::mendSpanner).sum();
    Predicate<Difference> extra = each -> each.kind() == Difference.Kind.EXTRA;
    List<String> left = inRounds(found, extra.negate(), mendSome);
    if (found.extra() > 0) {
      left =
          Stream.concat(
                  inRounds(found, extra, mendSome).stream(),
                  inRounds(found, extra.negate(), mendSome).stream())
              .toList();
    }
    if (migration.settings().find(CopySettings.TABLES).isEmpty()) {
      migration
          .metadata()
          .update(transaction -> LastCopy.endsNow(transaction, migration.settings()));
    }
    return left;
  }

  /** Goes round again while that helps, as a row may wait for another. */
  private List<String> inRounds(
      VerifyReport found, Predicate<Difference> wanted, ToLongFunction<List<Difference>> mendSome) {
    long failed = Long.MAX_VALUE;
    for (int round = 0; round < MAX_ROUNDS; round++) {
      causes.clear();
      long failing =
          found
              .read(migration)
              .map(file -> file.stream().filter(wanted).filter(this::canBeMended).toList())
              .mapToLong(mendSome)
              .sum();
      if (failing == 0 || failing >= failed) {
        break;
      }
      failed = failing;
    }
    return List.copyOf(causes);
  }

  private boolean canBeMended(Difference difference) {
    if (!difference.cause().isEmpty()) {
      note(difference, difference.cause());
    }
    return difference.cause().isEmpty();
  }

  private void note(Difference difference, String cause) {
    if (causes.size() < MAX_CAUSES) {
      causes.add(difference.table() + " " + difference.key() + ": " + cause);
    }
  }

  /** The very operation of a replay. */
  private ToLongFunction<List<Difference>> mendingSource(ChangeReplay replay) {
    return differences -> {
      List<Letter> letters =
          differences.stream()
              .map(each ->
                  Letter.of(
                      ChangeReplay.letterFor(
                          tableOf(each), each.shard(), row(each.source()), row(each.spanner()))))
              .toList();
      replay.retry(letters);
      Predicate<Letter> failed = letter -> letter.outcome().compareTo(Letter.Outcome.APPLIED) > 0;
      Streams.forEachPair(
          differences.stream(),
          letters.stream(),
          (difference, letter) -> {
            if (failed.test(letter)) {
              note(difference, letter.cause());
            }
          });
      return letters.stream().filter(failed).count();
    };
  }

  /** Returns how many rows Spanner refused. */
  private long mendSpanner(List<Difference> differences) {
    List<Difference> refused = new ArrayList<>();
    Halving.isolate(
        differences,
        this::commit,
        (difference, cause) -> {
          note(difference, cause);
          refused.add(difference);
        });
    return refused.size();
  }

  /** Returns Spanner's objection to some row. */
  private Optional<String> commit(List<Difference> differences) {
    try {
      migration
          .spanner()
          .transact(
              COMMIT_TIME,
              (reads, mutations) ->
                  mutations.addAll(
                      differences.stream()
                          .flatMap(each -> mutation(reads, each).stream())
                          .toList()));
      return Optional.empty();
    } catch (SpannerException e) {
      if (!e.mayBlameRows()) {
        throw e;
      }
      return Optional.of(e.detail());
    }
  }

  /** Empty when Spanner's row is no longer as it was found: a later write is never undone. */
  private Optional<Mutation> mutation(Reads reads, Difference difference) {
    SpannerTable table = tableOf(difference);
    Row key = row(difference.key()).only(table.key());
    Row seen = row(difference.spanner());
    List<String> columns = seen.columns().isEmpty() ? table.key() : seen.columns();
    List<List<@Nullable Object>> stored =
        reads.read(table.name(), columns, Wire.keys(List.of(key.values())));
    if (!stored.equals(seen.columns().isEmpty() ? List.of() : List.of(seen.values()))) {
      return Optional.empty();
    }
    if (difference.kind() == Difference.Kind.EXTRA) {
      return Optional.of(Mutations.delete(table.name(), List.of(key.values())));
    }
    Row wanted =
        row(difference.source())
            .overlaidWith(
                key.without(
                    table.key().stream().filter(part -> table.column(part).generated()).toList()));
    return Optional.of(
        Mutations.upsert(
            table.name(), wanted.columns(), List.of(Mutations.encode(wanted.values().toArray()))));
  }

  private SpannerTable tableOf(Difference difference) {
    return requireNonNull(tables.get(difference.table()));
  }

  private static Row row(Map<String, @Nullable Object> values) {
    return new Row(List.copyOf(values.keySet()), new ArrayList<>(values.values()));
  }
}
