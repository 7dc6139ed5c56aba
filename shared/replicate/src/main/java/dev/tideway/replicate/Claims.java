package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Lists;
import com.google.common.collect.Sets;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Tells whether the row under a key of the source is the one that a write means, where the two
 * sides' keys differ.
 */
final class Claims {
  static final String TAKEN =
      "The source's row with this key is not the one that Spanner's row was: another row has the key, or an earlier change was rejected";

  private Claims() {}

  /**
   * The writes whose keys are free or their own. The others go to {@code taken}, save deletes that
   * have nothing to do.
   */
  static List<Write> claim(ShardLock shard, List<Write> writes, List<Write> taken)
      throws RowException {
    Set<Write> dropped = Sets.newIdentityHashSet();
    Map<Target, List<Write>> unsure =
        writes.stream()
            .filter(write -> write.owners() != null && !write.target().isKeyless())
            .collect(groupingBy(Write::target));
    for (var entry : unsure.entrySet()) {
      SourceTable table = entry.getKey().table;
      Set<SourceColumn> columns = new LinkedHashSet<>(table.keyColumns());
      entry
          .getValue()
          .forEach(write ->
              requireNonNull(write.owners()).forEach(owner -> columns.addAll(owner.columns())));
      Map<RowKey, SourceRow> stored =
          shard.lock(table, List.copyOf(columns), Lists.transform(entry.getValue(), Write::row));
      for (Write write : entry.getValue()) {
        SourceRow found = stored.get(write.key());
        if (found != null && !isOwn(shard, write, found)) {
          dropped.add(write);
          if (!write.isDelete() || write.target().match == Target.Match.WHOLE_ROW) {
            taken.add(write);
          }
        }
      }
    }
    return dropped.isEmpty()
        ? writes
        : writes.stream().filter(write -> !dropped.contains(write)).toList();
  }

  private static boolean isOwn(ShardLock shard, Write write, SourceRow stored) throws RowException {
    for (SourceRow owner : requireNonNull(write.owners())) {
      if (stored.includes(owner) || shard.count(write.target().table, owner) > 0) {
        return true;
      }
    }
    return false;
  }
}
