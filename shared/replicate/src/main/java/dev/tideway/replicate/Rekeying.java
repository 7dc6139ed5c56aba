package dev.tideway.replicate;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.Garbled;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A changed source key is a delete and an insert. This gives the insert the values that only the
 * source has, as they were before any of the writes.
 */
final class Rekeying {
  final List<Rejection> rejections = new ArrayList<>();
  private final ShardLock shard;

  /** A row of Spanner. */
  private record Identity(Target target, List<?> spannerKey) {
    static Identity of(Write write) {
      Target target = write.target();
      return new Identity(
          target, write.change().keys().only(target.mapping.spanner().key()).values());
    }
  }

  Rekeying(ShardLock shard) {
    this.shard = shard;
  }

  /** The writes are in commit order. A row whose values cannot come along stays where it is. */
  List<Write> keepSourceOnlyValues(List<Write> writes) {
    if (writes.stream().noneMatch(Rekeying::leavesItsKey)) {
      return writes;
    }
    Map<Identity, Write> firstWrites = new HashMap<>();
    List<Write> result = new ArrayList<>();
    for (int i = 0; i < writes.size(); i++) {
      Write write = writes.get(i);
      if (write.change().operation() == Operation.INSERT) {
        firstWrites.put(Identity.of(write), write);
      }
      Write first = firstWrites.computeIfAbsent(Identity.of(write), unused -> write);
      if (!leavesItsKey(write) || first.change().operation() == Operation.INSERT) {
        result.add(write);
        continue;
      }
      Write arrival = writes.get(++i);
      try {
        result.addAll(
            List.of(write, arrival.withRow(arrival.row().with(storedValues(first, arrival)))));
      } catch (RowException e) {
        rejections.add(new Rejection(arrival, e));
      }
    }
    return result;
  }

  /** The write that follows it is the same change's insert. */
  private static boolean leavesItsKey(Write write) {
    return write.isDelete()
        && write.change().operation() == Operation.UPDATE
        && !write.target().isKeyless()
        && !write.target().mapping.sourceOnlyColumns().isEmpty();
  }

  /** Those that the transformer has not given. None when the source lacks the row. */
  private Map<SourceColumn, @Nullable Object> storedValues(Write first, Write arrival)
      throws RowException {
    SourceTable table = first.target().table;
    List<SourceColumn> wanted =
        first.target().mapping.sourceOnlyColumns().stream()
            .filter(column -> !column.generated() && !arrival.row().columns().contains(column))
            .toList();
    Map<SourceColumn, @Nullable Object> values = new LinkedHashMap<>();
    List<SourceColumn> columns =
        Stream.concat(table.keyColumns().stream(), wanted.stream()).toList();
    SourceRow stored = shard.lock(table, columns, List.of(first.row())).get(first.key());
    if (stored == null || Claims.claim(shard, List.of(first), new ArrayList<>()).isEmpty()) {
      return values;
    }
    for (SourceColumn column : wanted) {
      try {
        Object value = stored.values().get(columns.indexOf(column));
        if (value instanceof Garbled) {
          throw new ValueException(value + " is not valid text");
        }
        values.put(column, column.fit(value));
      } catch (ValueException e) {
        throw new RowException(
            "The row's key has changed, and it cannot take along "
                + e.at(table.name(), column.name()).getMessage(),
            false);
      }
    }
    return values;
  }
}
