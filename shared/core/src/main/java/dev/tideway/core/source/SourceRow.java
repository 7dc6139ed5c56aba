package dev.tideway.core.source;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.value.RowKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Source values for some of a table's columns, its key first. Rows of one shape share the list of
 * columns.
 */
public record SourceRow(List<SourceColumn> columns, List<@Nullable Object> values) {
  public RowKey key(SourceTable table) {
    return RowKey.of(values.toArray(), table.key().size());
  }

  /** All of its values. */
  public RowKey asKey() {
    return RowKey.of(values.toArray(), values.size());
  }

  /** It must have the column. */
  public @Nullable Object get(SourceColumn column) {
    return values.get(columns.indexOf(column));
  }

  /** Only the columns that pass, in their order. */
  public SourceRow only(Predicate<SourceColumn> wanted) {
    SourceRow part = new SourceRow(new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < columns.size(); i++) {
      if (wanted.test(columns.get(i))) {
        part.columns.add(columns.get(i));
        part.values.add(values.get(i));
      }
    }
    return part;
  }

  /** With some values replaced or added. */
  public SourceRow with(Map<SourceColumn, @Nullable Object> changes) {
    SourceRow changed = new SourceRow(new ArrayList<>(columns), new ArrayList<>(values));
    changes.forEach((column, value) -> {
      if (columns.contains(column)) {
        changed.values.set(columns.indexOf(column), value);
      } else {
        changed.columns.add(column);
        changed.values.add(value);
      }
    });
    return changed;
  }

  /** Whether it has every value of another row, in the very same form. */
  public boolean includes(SourceRow other) {
    Object[] own = other.columns.stream().map(this::get).toArray();
    return RowKey.of(own, own.length).equals(other.asKey());
  }
}
