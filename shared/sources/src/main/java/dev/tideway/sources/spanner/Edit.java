package dev.tideway.sources.spanner;

import com.google.common.collect.Lists;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.Sizes;
import dev.tideway.spanner.Wire;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The upsert or the delete of one row, in wire values.
 *
 * @param columns those that an upsert gives, or for a delete the key's
 */
record Edit(
    SourceTable table,
    boolean isDelete,
    RowKey key,
    List<@Nullable Object> wireKey,
    List<String> columns,
    List<@Nullable Object> wire,
    long bytes) {
  static Edit upsert(SourceTable table, SourceRow row) {
    SourceRow stored = row.only(column -> !column.generated());
    return new Edit(
        table,
        false,
        row.key(table),
        WireRows.wireKey(table, row),
        WireRows.names(stored.columns()),
        WireRows.toWire(stored.columns(), stored.values()),
        Sizes.of(stored.values()));
  }

  static Edit delete(SourceTable table, SourceRow key) {
    List<@Nullable Object> wire = WireRows.wireKey(table, key);
    return new Edit(table, true, key.key(table), wire, table.key(), wire, Sizes.of(wire));
  }

  boolean isOn(SourceTable other) {
    return table.name().equals(other.name());
  }

  private List<@Nullable Object> wireOf(List<String> names) {
    return Lists.transform(names, name -> wire.get(columns.indexOf(name)));
  }

  /** In a form in which equal values are equal. Empty when the edit lacks one of the columns. */
  Optional<List<?>> valuesOf(List<String> names) {
    return columns.containsAll(names)
        ? Optional.of(
            Wire.normalize(
                Lists.transform(names, name -> TargetType.of(table.column(name)).column()),
                wireOf(names)))
        : Optional.empty();
  }

  boolean isLike(Edit other) {
    return isOn(other.table) && isDelete == other.isDelete && columns.equals(other.columns);
  }

  /** What it surely costs of a commit's mutations. */
  int leastCells() {
    return isDelete ? 1 : columns.size();
  }

  /** With room for generated columns, unique indexes and the indexes behind foreign keys. */
  int likelyCells() {
    return table.columns().size()
        + table.key().size()
        + 2 * (table.indexes().size() + table.foreignKeys().size());
  }
}
