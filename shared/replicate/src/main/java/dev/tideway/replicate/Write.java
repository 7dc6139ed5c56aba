package dev.tideway.replicate;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.value.RowKey;
import dev.tideway.spanner.stream.Operation;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A change as a write to the source. Its values, of which a delete has only those, start with the
 * key.
 */
record Write(
    Change change,
    ShardSchema.Target target,
    List<SourceColumn> columns,
    List<@Nullable Object> values,
    RowKey key) {
  boolean isDelete() {
    return change.operation() == Operation.DELETE;
  }
}
