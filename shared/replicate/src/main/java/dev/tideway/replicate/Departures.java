package dev.tideway.replicate;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.value.ValueException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes from the rows that leave a shard the values that only the source has. */
final class Departures {
  /** The writes to make: all but the deletes of rows whose values cannot come along. */
  final List<Write> writes;

  final List<MovedValues> moved = new ArrayList<>();
  final List<Rejection> rejections = new ArrayList<>();

  /** For writes in commit order, before any is made. */
  Departures(ShardLock shard, List<Write> all) {
    if (all.stream().noneMatch(Departures::leavesValues)) {
      writes = all;
      return;
    }
    writes = new ArrayList<>();
    SourceOnlyValues stored = new SourceOnlyValues(shard);
    for (Write write : all) {
      stored.note(write);
      try {
        Map<SourceColumn, @Nullable Object> values =
            leavesValues(write) ? stored.of(write, write.target().sourceOnly) : Map.of();
        if (!values.isEmpty()) {
          moved.add(MovedValues.of(write.change(), values));
        }
        writes.add(write);
      } catch (RowException | ValueException e) {
        rejections.add(new Rejection(write.change(), String.valueOf(e.getMessage()), false));
      }
    }
  }

  private static boolean leavesValues(Write write) {
    return write.isDelete()
        && write.change().leavesItsShard()
        && !write.target().sourceOnly.isEmpty()
        && !write.target().isKeyless();
  }
}
