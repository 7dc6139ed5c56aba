package dev.tideway.sources.spanner;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.ValueException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Rows between their source values and the target's wire. */
final class WireRows {
  private WireRows() {}

  static List<String> names(List<SourceColumn> columns) {
    return columns.stream().map(SourceColumn::name).toList();
  }

  /** The values have passed {@link SourceColumn#fit}, or came from the target. */
  static List<@Nullable Object> toWire(List<SourceColumn> columns, List<?> values) {
    return convert(columns, values, Codec::encode);
  }

  static List<@Nullable Object> fromWire(List<SourceColumn> columns, List<?> wire) {
    return convert(columns, wire, Codec::decode);
  }

  static List<@Nullable Object> wireKey(SourceTable table, SourceRow row) {
    return toWire(table.keyColumns(), row.values());
  }

  private static List<@Nullable Object> convert(
      List<SourceColumn> columns, List<?> values, Function<Codec, Codec.Step> direction) {
    List<@Nullable Object> converted = new ArrayList<>(columns.size());
    for (SourceColumn column : columns) {
      Object value = values.get(converted.size());
      try {
        converted.add(
            value == null ? null : direction.apply(TargetType.of(column).codec()).apply(value));
      } catch (ValueException e) {
        throw new IllegalStateException(
            "A value is not of the type of its column, " + column.name(), e);
      }
    }
    return converted;
  }
}
