package dev.tideway.replicate;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.value.RowKey;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Applies writes within one shard transaction, in as few statements as the constraints allow.
 *
 * <p>It first tries the last state of each key, all at once. Where the shard objects it goes finer,
 * under savepoints: halves, single transactions, then single rows to a fixed point. Only a row that
 * fails alone is rejected.
 */
final class Applier {
  /** Upserts go parents first; then deletes, children first. */
  private static final Comparator<Write> ORDER =
      Comparator.comparing(Write::isDelete)
          .thenComparingInt(write -> write.isDelete() ? -write.target().rank : write.target().rank);

  record Rejection(Write write, RowException cause) {}

  private record Identity(ShardSchema.Target target, RowKey key) {}

  private final ShardTransaction transaction;
  private final List<Rejection> rejections = new ArrayList<>();

  private Applier(ShardTransaction transaction) {
    this.transaction = transaction;
  }

  /** The writes are in commit order. */
  static List<Rejection> apply(ShardTransaction transaction, List<Write> writes) {
    Applier applier = new Applier(transaction);
    if (!writes.isEmpty()) {
      applier.applyTransactions(byTransaction(writes));
    }
    return applier.rejections;
  }

  private void applyTransactions(List<List<Write>> transactions) {
    List<Write> folded = fold(Iterables.concat(transactions));
    if (transactions.size() == 1) {
      applyToFixedPoint(folded);
    } else if (attempt(folded).isPresent()) {
      halves(transactions).forEach(this::applyTransactions);
    }
  }

  private void applyToFixedPoint(List<Write> writes) {
    List<Write> pending = writes;
    while (true) {
      List<Rejection> refused = new ArrayList<>();
      applyRows(pending, refused);
      if (refused.isEmpty() || refused.size() == pending.size()) {
        rejections.addAll(refused);
        return;
      }
      // A chain of references that came in the wrong order then takes one more pass, not one per
      // link.
      pending = Lists.reverse(refused).stream().map(Rejection::write).toList();
    }
  }

  private void applyRows(List<Write> writes, List<Rejection> refused) {
    attempt(writes)
        .ifPresent(
            objection -> {
              if (writes.size() == 1) {
                refused.add(new Rejection(writes.get(0), objection));
              } else {
                halves(writes).forEach(half -> applyRows(half, refused));
              }
            });
  }

  private Optional<RowException> attempt(List<Write> writes) {
    try {
      transaction.attempt(
          () -> {
            for (List<Write> run : runs(writes, Applier::shareStatement)) {
              send(run);
            }
          });
      return Optional.empty();
    } catch (RowException objection) {
      return Optional.of(objection);
    }
  }

  private void send(List<Write> alike) throws RowException {
    Write first = alike.get(0);
    List<@Nullable Object[]> rows = alike.stream().map(write -> write.values().toArray()).toList();
    if (first.isDelete()) {
      transaction.delete(first.target().table, rows, first.target().cascades);
    } else {
      transaction.upsert(first.target().table, first.columns(), rows);
    }
  }

  /**
   * The last write to each key. Within a table keys stay in the order of their first change, as a
   * row's parent came before it.
   */
  private static List<Write> fold(Iterable<Write> writes) {
    Map<Identity, Write> last = new LinkedHashMap<>();
    writes.forEach(write -> last.put(new Identity(write.target(), write.key()), write));
    return last.values().stream().sorted(ORDER).toList();
  }

  private static boolean shareStatement(Write first, Write second) {
    return first.target().equals(second.target())
        && first.isDelete() == second.isDelete()
        && (first.isDelete() || first.columns().equals(second.columns()));
  }

  private static List<List<Write>> byTransaction(List<Write> writes) {
    return runs(
        writes,
        (first, second) -> first.change().origin().isSameTransaction(second.change().origin()));
  }

  private static List<List<Write>> runs(List<Write> writes, BiPredicate<Write, Write> together) {
    List<List<Write>> runs = new ArrayList<>();
    int start = 0;
    for (int i = 1; i <= writes.size(); i++) {
      if (i == writes.size() || !together.test(writes.get(i - 1), writes.get(i))) {
        runs.add(writes.subList(start, i));
        start = i;
      }
    }
    return runs;
  }

  private static <T> List<List<T>> halves(List<T> items) {
    return Lists.partition(items, (items.size() + 1) / 2);
  }
}
