package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Operation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads what only the source has of a row, as it was before some writes. */
final class SourceOnlyValues {
  private final ShardLock shard;
  private final Map<Write.SpannerRowId, Write> firstWrites = new HashMap<>();

  SourceOnlyValues(ShardLock shard) {
    this.shard = shard;
  }

  /** To be told of each write in commit order, before any is made. */
  void note(Write write) {
    if (write.change().operation() == Operation.INSERT) {
      firstWrites.put(write.spannerRow(), write);
    } else {
      firstWrites.putIfAbsent(write.spannerRow(), write);
    }
  }

  /** Of the write that was noted last. Empty when the shard does not have its row yet. */
  Map<SourceColumn, @Nullable Object> of(Write write, List<SourceColumn> wanted)
      throws RowException {
    Write first = requireNonNull(firstWrites.get(write.spannerRow()));
    return first.change().operation() == Operation.INSERT ? Map.of() : read(shard, first, wanted);
  }

  /** Of the row under a write's key. Empty when there is none, or it is another's. */
  static Map<SourceColumn, @Nullable Object> read(
      ShardLock shard, Write from, List<SourceColumn> wanted) throws RowException {
    SourceTable table = from.target().table;
    for (SourceColumn column : wanted) {
      if (!column.type().isReadable()) {
        throw cannotKeep(table, column, "Tideway cannot read it");
      }
    }

    SourceRow stored =
        shard.lock(table, table.keyColumnsAnd(wanted), List.of(from.row())).get(from.key());
    Map<SourceColumn, @Nullable Object> values = new LinkedHashMap<>();
    if (stored != null && !Claims.claim(shard, List.of(from), new ArrayList<>()).isEmpty()) {
      for (SourceColumn column : wanted) {
        try {
          values.put(column, column.fitStored(stored.get(column)));
        } catch (ValueException e) {
          throw cannotKeep(table, column, String.valueOf(e.getMessage()));
        }
      }
    }
    return values;
  }

  private static RowException cannotKeep(SourceTable table, SourceColumn column, String why) {
    return new RowException(
        "The row's key or shard has changed, and %s.%s cannot go with it: %s. Make that change in the source, then replay"
            .formatted(table.name(), column.name(), why),
        false);
  }
}
