package dev.tideway.replicate;

import com.google.common.collect.Sets;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.spanner.stream.Operation;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A change as a write to the source.
 *
 * @param row what to write or, for a delete, what identifies the row
 * @param owners what identifies the rows that it may replace; null when the row with its key is
 *     surely its own
 * @param carried the columns that only the source has, whose values come from the row's earlier key
 *     or shard
 */
record Write(
    Change change,
    Target target,
    boolean isDelete,
    SourceRow row,
    @Nullable List<SourceRow> owners,
    Set<SourceColumn> carried) {
  Write(
      Change change,
      Target target,
      boolean isDelete,
      SourceRow row,
      @Nullable List<SourceRow> owners) {
    this(change, target, isDelete, row, owners, Set.of());
  }

  /** Tells the rows of Spanner apart. */
  record SpannerRowId(Target target, List<?> key) {}

  SpannerRowId spannerRow() {
    return new SpannerRowId(target, change.keys().only(target.mapping.spanner().key()).values());
  }

  RowKey key() {
    return row.key(target.table);
  }

  /** Whether it deletes a row that lives on under another key. */
  boolean leavesItsKey() {
    return isDelete && change.operation() == Operation.UPDATE && !target.isKeyless();
  }

  Write withOwners(@Nullable List<SourceRow> others) {
    return new Write(change, target, isDelete, row, others, carried);
  }

  Write withRow(SourceRow other, Set<SourceColumn> carriedToo) {
    return new Write(
        change, target, isDelete, other, owners, Sets.union(carried, carriedToo).immutableCopy());
  }

  Write carrying(Map<SourceColumn, @Nullable Object> values) {
    return withRow(row.with(values), values.keySet());
  }
}
