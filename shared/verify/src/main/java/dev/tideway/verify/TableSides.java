package dev.tideway.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tideway.core.rows.SpannerRow;
import dev.tideway.core.rows.ToSpanner;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.replicate.ShardChooser;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Wire;
import dev.tideway.spanner.stream.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One table on one shard and in Spanner: how a source row looks there, and when two rows are equal.
 */
final class TableSides {
  final TableMapping mapping;
  final SpannerTable table;
  final Source source;
  final String shard;
  final ToSpanner converter;

  /** All that a read gives. */
  final List<String> storedColumns;

  private final ShardChooser chooser;
  private final List<SpannerColumn> keyColumns;
  private final Map<String, SpannerColumn> columns;
  private final Map<String, ColumnMapping> paired;
  private final IdentityHashMap<SpannerRow.Shape, List<String>> names = new IdentityHashMap<>();

  TableSides(Migration migration, ShardChooser chooser, TableMapping mapping, String shard) {
    this.mapping = mapping;
    this.table = mapping.spanner();
    this.source = migration.shards().get(shard);
    this.shard = shard;
    this.chooser = chooser;
    this.keyColumns = table.key().stream().map(table::column).toList();
    this.converter =
        new ToSpanner(mapping, shard, migration.mapper().values(), migration.transformer(), false);
    this.storedColumns =
        table.columns().stream()
            .filter(column -> !column.generated() || table.key().contains(column.name()))
            .map(SpannerColumn::name)
            .toList();
    this.columns = Maps.uniqueIndex(table.columns(), SpannerColumn::name);
    this.paired = Maps.uniqueIndex(mapping.columns(), column -> column.spanner().name());
  }

  RowCursor read(KeyRange range) {
    return source.read(mapping.source(), converter.sourceColumns(), range);
  }

  /** Empty when the transformer filters it out. */
  Optional<Row> expected(RowCursor cursor, @Nullable Object[] values) throws ValueException {
    return converter
        .convert(values, cursor::keyOf)
        .map(row ->
            new Row(
                names.computeIfAbsent(
                    row.shape(),
                    shape -> shape.columns().stream().map(SpannerColumn::name).toList()),
                Arrays.asList(row.wire())));
  }

  @Nullable Object[] sourceKeyOf(@Nullable Object[] values) {
    return mapping.source().keyColumns().stream()
        .map(column -> values[converter.sourceColumns().indexOf(column)])
        .toArray();
  }

  List<@Nullable Object> keyOf(Row row) {
    return Wire.normalize(keyColumns, row.only(table.key()).values());
  }

  /** Whether Spanner's row is this shard's, or may be. */
  boolean belongsHere(Row stored) {
    if (chooser.lacksShardColumn(table)) {
      return true;
    }
    ShardChooser.Choice choice = chooser.choose(table, stored);
    return choice.isShard() && choice.shard().equals(shard);
  }

  /** Whether a column's value counts. Where a row lies is judged by its routing instead. */
  boolean isCompared(String column) {
    SpannerColumn own = requireNonNull(columns.get(column));
    return paired.containsKey(column)
        || !(mapping.isShardColumn(own) || mapping.syntheticKey().equals(Optional.of(own)));
  }

  List<String> differingColumns(Row expected, Row stored) {
    List<String> differing = new ArrayList<>();
    for (int i = 0; i < expected.columns().size(); i++) {
      String name = expected.columns().get(i);
      Object wanted = expected.values().get(i);
      // The two sides mostly have their columns in one order.
      Object found =
          i < stored.columns().size() && stored.columns().get(i).equals(name)
              ? stored.values().get(i)
              : stored.get(name);
      if (!Objects.equals(wanted, found)
          && isCompared(name)
          && !Objects.equals(normal(name, wanted), normal(name, found))
          && !Objects.equals(canonical(name, wanted), canonical(name, found))) {
        differing.add(name);
      }
    }
    return differing;
  }

  /**
   * A value as it would be after a round trip, since replication stores 1.5 as 1.50 and no one
   * would call that a difference.
   */
  @Nullable Object canonical(String name, @Nullable Object wire) {
    ColumnMapping column = paired.get(name);
    try {
      Object back = column == null ? null : column.toSource(wire);
      if (column == null || back == null) {
        return normal(name, wire);
      }
      if (column.source().type().countsAsNull(back)) {
        return null;
      }
      return column.source().type().kind() == ValueKind.JSON && back instanceof String json
          ? SpannerType.JSON.normalize(json)
          : normal(name, column.codec().toWire(back));
    } catch (ValueException unfit) {
      return normal(name, wire);
    }
  }

  private @Nullable Object normal(String name, @Nullable Object wire) {
    return requireNonNull(columns.get(name)).normalize(wire);
  }
}
