package dev.tideway.replicate;

import com.google.common.collect.Iterables;
import com.google.common.collect.Maps;
import dev.tideway.core.Halving;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.TimedWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BiPredicate;
import java.util.function.Function;

/**
 * Applies writes within one shard transaction, in as few statements as the constraints allow.
 *
 * <p>It first tries the last state of each key, all at once. Where the shard objects it goes finer,
 * under savepoints: halves, single transactions, then single rows to a fixed point. Rows that still
 * stand in each other's way are parked first. Only a row that fails alone is rejected.
 */
final class Applier {
  private static final int PASSES_BEFORE_PARKING = 2;

  private final ShardTransaction transaction;
  private final Collection<SourceTable> schema;
  private final Statements statements;
  private final List<Rejection> rejections = new ArrayList<>();

  private Applier(ShardTransaction transaction, Collection<SourceTable> schema) {
    this.transaction = transaction;
    this.schema = schema;
    this.statements = new Statements(transaction);
  }

  /** The writes are in commit order. */
  static List<Rejection> apply(
      ShardLock shard, Collection<SourceTable> schema, List<Write> writes) {
    List<Rejection> rejections = new ArrayList<>();
    List<Write> carrying = Rekeying.carryAll(shard, writes, rejections);
    rejections.addAll(
        apply(
            shard,
            schema,
            carrying,
            write -> write.change().origin().commitTime(),
            (first, second) ->
                first.change().origin().isSameTransaction(second.change().origin())));
    return rejections;
  }

  /** The writes make Spanner's state at one time, whatever their changes' transactions. */
  static List<Rejection> applyAsOne(
      ShardLock shard, Collection<SourceTable> schema, List<Write> writes, Instant time) {
    return apply(shard, schema, writes, write -> time, (first, second) -> true);
  }

  private static List<Rejection> apply(
      ShardLock shard,
      Collection<SourceTable> schema,
      List<Write> writes,
      Function<Write, Instant> timeOf,
      BiPredicate<Write, Write> sameTransaction) {
    if (shard instanceof TimedWriter timed) {
      return TimedApplier.apply(timed, writes, timeOf);
    }
    ShardTransaction transaction = (ShardTransaction) shard;
    return Rekeying.applyInPairs(
        transaction,
        writes,
        some -> {
          Applier applier = new Applier(transaction, schema);
          if (!some.isEmpty()) {
            applier.applyTransactions(Statements.runs(some, sameTransaction));
          }
          return applier.rejections;
        });
  }

  private void applyTransactions(List<List<Write>> transactions) {
    Folding folded = new Folding(Iterables.concat(transactions));
    if (transactions.size() == 1) {
      applyOneTransaction(folded);
      return;
    }
    if (folded.reusesAKey || attempt(() -> sendAtOnce(folded)).isPresent()) {
      Halving.halves(transactions).forEach(this::applyTransactions);
    }
  }

  private void sendAtOnce(Folding folded) throws RowException {
    List<Write> taken = new ArrayList<>(folded.surplus);
    List<Write> own = Claims.claim(transaction, folded.writes, taken);
    if (!taken.isEmpty()) {
      throw new RowException(Claims.TAKEN, true);
    }
    statements.send(own);
  }

  private void applyOneTransaction(Folding folded) {
    folded.surplus.forEach(
        write -> rejections.add(new Rejection(write.change(), Claims.TAKEN, true)));
    List<Write> own = folded.writes;
    if (own.stream().anyMatch(write -> write.owners() != null)) {
      List<Write> claimed = new ArrayList<>();
      divide(
          own,
          this::reject,
          some -> {
            List<Write> taken = new ArrayList<>();
            claimed.addAll(Claims.claim(transaction, some, taken));
            taken.forEach(
                write -> rejections.add(new Rejection(write.change(), Claims.TAKEN, true)));
          });
      own = claimed;
    }
    // Shifted unique values free one row a pass, so parking comes before more passes.
    Map<Write, RowException> refused = applyInPasses(own, PASSES_BEFORE_PARKING);
    untangle(refused, false);
    if (own.size() > refused.size()) {
      int before = refused.size();
      refused = applyToFixedPoint(List.copyOf(refused.keySet()));
      if (refused.size() < before) {
        untangle(refused, false);
      }
    }
    untangle(refused, true);
    refused.forEach(this::reject);
  }

  private void reject(Write write, RowException objection) {
    rejections.add(new Rejection(write, objection));
  }

  /** Returns the writes that the shard refuses whatever their order. */
  private Map<Write, RowException> applyToFixedPoint(List<Write> writes) {
    return applyInPasses(writes, Integer.MAX_VALUE);
  }

  private Map<Write, RowException> applyInPasses(List<Write> writes, int passes) {
    List<Write> pending = writes;
    for (int pass = 1; ; pass++) {
      Map<Write, RowException> refused = new LinkedHashMap<>();
      divide(pending, refused::put, statements::send);
      if (refused.isEmpty() || refused.size() == pending.size() || pass == passes) {
        return refused;
      }
      // A chain of references that came in the wrong order then takes one more pass, not one per
      // link.
      pending = List.copyOf(refused.keySet()).reversed();
    }
  }

  /**
   * Applies, and takes out of {@code refused}, the writes that wait only for each other: a swap of
   * unique values, or a cycle of references.
   */
  private void untangle(Map<Write, RowException> refused, boolean keysUnchecked) {
    List<Write> tangled =
        new ArrayList<>(
            Maps.filterValues(refused, objection -> objection != null && objection.isCurable())
                .keySet());
    Parking parking = new Parking(transaction, schema);
    while (tangled.size() > 1) {
      Set<Write> failed = new HashSet<>();
      ShardTransaction.Writes work =
          () -> {
            tangled.forEach(write -> parking.park(write, keysUnchecked));
            failed.addAll(applyToFixedPoint(tangled).keySet());
            if (!failed.isEmpty()) {
              // No row may stay parked.
              throw new RowException("", true);
            }
          };
      try {
        if (keysUnchecked) {
          transaction.attemptTogether(schema, work);
        } else {
          transaction.attempt(work);
        }
        tangled.forEach(refused::remove);
        return;
      } catch (RowException e) {
        if (!tangled.removeIf(
            write ->
                failed.contains(write) || e.blames(write.target().table.name(), write.key()))) {
          return;
        }
      }
    }
  }

  private interface Step {
    void run(List<Write> writes) throws RowException;
  }

  /** Halves the writes until those that the shard objects to stand alone. */
  private void divide(List<Write> writes, BiConsumer<Write, RowException> refused, Step step) {
    Halving.isolate(writes, some -> attempt(() -> step.run(some)), refused);
  }

  private Optional<RowException> attempt(ShardTransaction.Writes writes) {
    try {
      transaction.attempt(writes);
      return Optional.empty();
    } catch (RowException objection) {
      return Optional.of(objection);
    }
  }
}
