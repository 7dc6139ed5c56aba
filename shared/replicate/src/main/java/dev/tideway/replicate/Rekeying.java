package dev.tideway.replicate;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.toSet;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * A changed source key is a delete and an insert. In a table with values that only the source has,
 * the insert takes those along, and neither write is made without the other.
 */
final class Rekeying {
  private Rekeying() {}

  /**
   * For writes in commit order, before any is made. A row whose values cannot come along is
   * rejected, and stays where it is.
   */
  static List<Write> carryAll(ShardLock shard, List<Write> writes, List<Rejection> rejections) {
    if (writes.stream().noneMatch(Rekeying::leavesValues)) {
      return writes;
    }
    SourceOnlyValues stored = new SourceOnlyValues(shard);
    List<Write> result = new ArrayList<>();
    for (Iterator<Write> rest = writes.iterator(); rest.hasNext(); ) {
      Write write = rest.next();
      stored.note(write);
      if (!leavesValues(write)) {
        result.add(write);
        continue;
      }
      Write arrival = rest.next();
      try {
        result.addAll(List.of(write, arrival.carrying(stored.of(write, lacking(arrival)))));
      } catch (RowException e) {
        rejections.add(new Rejection(arrival, e));
      }
    }
    return result;
  }

  static boolean leavesValues(Write write) {
    return write.leavesItsKey() && !write.target().sourceOnly.isEmpty();
  }

  /**
   * The arrival, with what the row under {@code from}'s key has and the transformer has not given.
   */
  static Write carry(ShardLock shard, Write from, Write arrival) throws RowException {
    return arrival.carrying(SourceOnlyValues.read(shard, from, lacking(arrival)));
  }

  private static List<SourceColumn> lacking(Write arrival) {
    return arrival.target().sourceOnly.stream()
        .filter(column -> !arrival.row().columns().contains(column))
        .toList();
  }

  /** Applies writes. Should half of a key's change be refused, it starts over without the other. */
  static List<Rejection> applyInPairs(
      ShardTransaction transaction,
      List<Write> writes,
      Function<List<Write>, List<Rejection>> apply) {
    Set<Change> paired =
        writes.stream().filter(Rekeying::leavesValues).map(Write::change).collect(toSet());
    if (paired.isEmpty()) {
      return apply.apply(writes);
    }
    Map<Change, Rejection> withheld = new LinkedHashMap<>();
    while (true) {
      List<Write> rest =
          writes.stream().filter(write -> !withheld.containsKey(write.change())).toList();
      List<Rejection> refused = new ArrayList<>();
      int before = withheld.size();
      try {
        transaction.attempt(() -> {
          refused.addAll(apply.apply(rest));
          refused.stream()
              .filter(rejection -> paired.contains(rejection.change()))
              .forEach(rejection -> withheld.putIfAbsent(rejection.change(), rejection));
          if (withheld.size() > before) {
            throw new RowException("Half of a key's change was refused", true);
          }
        });
        return Stream.concat(withheld.values().stream(), refused.stream()).toList();
      } catch (RowException e) {
        checkState(withheld.size() > before, "The shard refused what it had taken: %s", e);
      }
    }
  }
}
