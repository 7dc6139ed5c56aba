package dev.tideway.copy;

import com.google.protobuf.ByteString;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Wire;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How one shard's rows of one table become Spanner rows. It is compiled once, and used for every
 * row.
 */
final class RowFormat {
  private final TableMapping table;
  private final String shard;
  private final String sourceType;
  private final List<SourceColumn> sourceColumns;
  private final List<SpannerColumn> columns = new ArrayList<>();
  private final List<String> columnNames;
  private final Codec[] codecs;
  private final int[] deferred;
  private final boolean guarded;
  private final boolean ownsItsShardsRows;

  RowFormat(Migration migration, TableMapping table, String shard, List<String> deferredColumns) {
    this.table = table;
    this.shard = shard;
    this.sourceType = migration.settings().get(Catalog.SOURCE_TYPE);
    List<ColumnMapping> written =
        table.columns().stream().filter(column -> !column.spanner().generated()).toList();
    // The source's key is read even where it is not written, so that a dead letter names its row.
    sourceColumns =
        Stream.concat(
                written.stream().map(ColumnMapping::source), table.source().keyColumns().stream())
            .distinct()
            .toList();
    codecs = written.stream().map(ColumnMapping::codec).toArray(Codec[]::new);
    written.forEach(column -> columns.add(column.spanner()));
    Optional<SpannerColumn> stamp =
        table
            .shardColumn()
            .filter(column -> !shard.isEmpty() && !column.generated() && !columns.contains(column));
    stamp.ifPresent(columns::add);
    columnNames = columns.stream().map(SpannerColumn::name).toList();
    deferred =
        deferredColumns.stream()
            .mapToInt(columnNames::indexOf)
            .filter(index -> index >= 0)
            .toArray();

    List<String> key = table.spanner().key();
    boolean keepsRowsApart =
        table.source().key().stream()
            .allMatch(
                part ->
                    table
                        .bySourceName(part)
                        .filter(column -> key.contains(column.spanner().name()))
                        .isPresent());
    boolean keepsShardsApart =
        migration.shards().all().size() == 1
            || stamp.filter(column -> key.contains(column.name())).isPresent();
    boolean insertOnly = migration.settings().get(Catalog.INSERT_ONLY);
    guarded = insertOnly || !keepsRowsApart || !keepsShardsApart;
    ownsItsShardsRows = !insertOnly && keepsRowsApart && stamp.isPresent();
  }

  TableMapping table() {
    return table;
  }

  String name() {
    return table.spanner().name();
  }

  List<SourceColumn> sourceColumns() {
    return sourceColumns;
  }

  List<SpannerColumn> columns() {
    return columns;
  }

  List<String> columnNames() {
    return columnNames;
  }

  /**
   * Whether a row that Spanner holds under the same key may be another row, which must not be
   * overwritten.
   */
  boolean isGuarded() {
    return guarded;
  }

  /** Whether such a row is an earlier copy of the same source row, as its shard column proves. */
  boolean isEarlierCopy(List<?> stored) {
    return ownsItsShardsRows && shard.equals(stored.get(stored.size() - 1));
  }

  /** What one row counts towards Spanner's limit on mutations. */
  int mutationsPerRow() {
    SpannerTable target = table.spanner();
    long computed =
        target.columns().stream()
            .filter(column -> column.generated() || column.hasDefault())
            .count();
    return columns.size()
        + target.indexCells()
        + (computed == 0 ? 0 : (int) computed + target.key().size());
  }

  ByteString encode(@Nullable Object[] values, boolean scaffold) throws ValueException {
    @Nullable Object[] wire = new Object[columns.size()];
    for (int i = 0; i < codecs.length; i++) {
      try {
        wire[i] = codecs[i].toWire(values[i]);
      } catch (ValueException e) {
        throw e.at(table.source().name(), sourceColumns.get(i).name());
      }
    }
    if (wire.length > codecs.length) {
      wire[codecs.length] = shard;
    }
    if (scaffold) {
      Arrays.stream(deferred).forEach(column -> wire[column] = null);
    }
    return Mutations.encode(wire);
  }

  /** Whether a stored row equals a wanted one. */
  boolean same(List<?> stored, List<?> wanted) {
    return Wire.normalize(columns, stored).equals(Wire.normalize(columns, wanted));
  }

  /** Whether a stored row is the wanted one, but still without its references. */
  boolean isScaffoldOf(List<?> stored, List<?> wanted) {
    List<@Nullable Object> scaffold = new ArrayList<>(wanted);
    Arrays.stream(deferred).forEach(column -> scaffold.set(column, null));
    return !scaffold.equals(wanted) && same(stored, scaffold);
  }

  /** Whether a stored row is the wanted scaffold, with or without its references. */
  boolean completes(List<?> stored, List<?> scaffold) {
    return same(stored, scaffold) || isScaffoldOf(scaffold, stored);
  }

  List<@Nullable Object> keyOf(List<?> wire) {
    return table.spanner().key().stream()
        .<@Nullable Object>map(column -> wire.get(columnNames.indexOf(column)))
        .toList();
  }

  List<@Nullable Object> normalKeyOf(List<?> wire) {
    return Wire.normalize(
        table.spanner().key().stream().map(table.spanner()::column).toList(), keyOf(wire));
  }

  /** In the copy template's format: source names and values, with NULLs left out. */
  DeadLetter letter(@Nullable Object[] values, String cause) {
    Map<String, @Nullable Object> message = new LinkedHashMap<>();
    for (int i = 0; i < sourceColumns.size(); i++) {
      Object value = values[i];
      if (value != null) {
        boolean number =
            value instanceof Long
                || ((value instanceof Double || value instanceof Float)
                    && Double.isFinite(((Number) value).doubleValue()));
        message.put(sourceColumns.get(i).name(), number ? value : ValueKind.format(value));
      }
    }
    message.put("_metadata_table", table.source().name());
    message.put("_metadata_change_type", "UPDATE-INSERT");
    message.put("_metadata_source_type", sourceType);
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    List.of("_metadata_timestamp", "_metadata_read_timestamp", "_metadata_dataflow_timestamp")
        .forEach(name -> message.put(name, now));
    if (!shard.isEmpty()) {
      message.put("_metadata_shard_id", shard);
      table
          .shardColumn()
          .ifPresent(
              column -> {
                message.put("_metadata_shard_id_column_name", column.name());
                message.putIfAbsent(column.name(), shard);
              });
    }
    return new DeadLetter(message, cause);
  }
}
