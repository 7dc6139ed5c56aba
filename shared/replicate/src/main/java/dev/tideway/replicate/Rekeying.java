package dev.tideway.replicate;

import static com.google.common.base.Preconditions.checkState;
import static java.util.stream.Collectors.toSet;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.Garbled;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A changed source key is a delete and an insert. In a table with values that only the source has,
 * the insert takes those along, and neither write is made without the other.
 */
final class Rekeying {
  /** A row of Spanner. */
  private record Identity(Target target, List<?> spannerKey) {
    static Identity of(Write write) {
      Target target = write.target();
      return new Identity(
          target, write.change().keys().only(target.mapping.spanner().key()).values());
    }
  }

  private Rekeying() {}

  /**
   * For writes in commit order, before any is made. A row whose values cannot come along is
   * rejected, and stays where it is.
   */
  static List<Write> carryAll(ShardLock shard, List<Write> writes, List<Rejection> rejections) {
    if (writes.stream().noneMatch(Rekeying::leavesValues)) {
      return writes;
    }
    Map<Identity, Write> firstWrites = new HashMap<>();
    List<Write> result = new ArrayList<>();
    for (Iterator<Write> rest = writes.iterator(); rest.hasNext(); ) {
      Write write = rest.next();
      if (write.change().operation() == Operation.INSERT) {
        firstWrites.put(Identity.of(write), write);
      }
      Write first = firstWrites.computeIfAbsent(Identity.of(write), unused -> write);
      if (!leavesValues(write) || first.change().operation() == Operation.INSERT) {
        result.add(write);
        continue;
      }
      Write arrival = rest.next();
      try {
        result.addAll(List.of(write, carry(shard, first, arrival)));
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
    SourceTable table = from.target().table;
    List<SourceColumn> wanted =
        from.target().sourceOnly.stream()
            .filter(column -> !arrival.row().columns().contains(column))
            .toList();
    for (SourceColumn column : wanted) {
      if (!column.type().isReadable()) {
        throw cannotCarry(table, column, "Tideway cannot read it");
      }
    }
    List<SourceColumn> columns =
        Stream.concat(table.keyColumns().stream(), wanted.stream()).toList();
    SourceRow stored = shard.lock(table, columns, List.of(from.row())).get(from.key());
    if (stored == null || Claims.claim(shard, List.of(from), new ArrayList<>()).isEmpty()) {
      return arrival;
    }
    Map<SourceColumn, @Nullable Object> values = new LinkedHashMap<>();
    for (SourceColumn column : wanted) {
      Object value = stored.values().get(columns.indexOf(column));
      if (value instanceof Garbled) {
        throw cannotCarry(table, column, value + " is not valid text");
      }
      try {
        values.put(column, column.fit(value));
      } catch (ValueException e) {
        throw cannotCarry(table, column, String.valueOf(e.getMessage()));
      }
    }
    return arrival.withRow(arrival.row().with(values));
  }

  private static RowException cannotCarry(SourceTable table, SourceColumn column, String why) {
    return new RowException(
        "The row's key has changed, and %s.%s cannot go with it: %s. Change the key in the source, then replay"
            .formatted(table.name(), column.name(), why),
        false);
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
        transaction.attempt(
            () -> {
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
