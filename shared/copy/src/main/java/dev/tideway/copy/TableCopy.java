package dev.tideway.copy;

import dev.tideway.core.rows.SpannerRow;
import dev.tideway.core.rows.ToSpanner;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** How one shard's rows of one table are copied. It is compiled once, and used for every row. */
final class TableCopy {
  private final ToSpanner converter;
  private final List<String> deferred;
  private final boolean insertOnly;
  private final boolean onlyShard;
  private final RowFormat usual;
  private final Map<SpannerRow.Shape, RowFormat> formats = new ConcurrentHashMap<>();

  /** {@code deferred} are the references that a scaffold leaves NULL. */
  TableCopy(
      Migration migration,
      TableMapping table,
      String shard,
      List<String> deferred,
      boolean insertOnly) {
    this(
        new ToSpanner(
            table,
            shard,
            migration.mapper().values(),
            migration.transformer(),
            migration.settings().find(CopySettings.AVRO_DIRECTORY).isPresent()),
        deferred,
        insertOnly,
        migration.shards().all().size() == 1);
  }

  TableCopy(ToSpanner converter, List<String> deferred, boolean insertOnly, boolean onlyShard) {
    this.converter = converter;
    this.deferred = deferred;
    this.insertOnly = insertOnly;
    this.onlyShard = onlyShard;
    this.usual = format(converter.usualShape());
  }

  TableCopy(Migration migration, TableMapping table, String shard, List<String> deferred) {
    this(migration, table, shard, deferred, migration.settings().get(CopySettings.INSERT_ONLY));
  }

  ToSpanner converter() {
    return converter;
  }

  TableMapping table() {
    return converter.table();
  }

  String sourceName() {
    return table().source().name();
  }

  RowFormat usualFormat() {
    return usual;
  }

  RowFormat formatOf(SpannerRow row) {
    return row.shape().columns().size() == usual.columns().size() && !row.shape().rekeyed()
        ? usual
        : formats.computeIfAbsent(row.shape(), this::format);
  }

  private RowFormat format(SpannerRow.Shape shape) {
    TableMapping table = converter.table();
    List<String> key = table.spanner().key();
    boolean synthetic = hasSyntheticKey();
    boolean keepsRowsApart =
        !shape.rekeyed()
            && (synthetic
                || (!table.source().key().isEmpty()
                    && table.source().key().stream()
                        .allMatch(part ->
                            table
                                .bySourceName(part)
                                .filter(column ->
                                    key.contains(column.spanner().name())
                                        && column.keepsValuesApart())
                                .isPresent())));
    boolean stamped = converter.shardPosition() >= 0;
    boolean keepsShardsApart =
        onlyShard
            || synthetic
            || (stamped && key.contains(shape.columns().get(converter.shardPosition()).name()));
    return new RowFormat(
        table.spanner(),
        shape.columns(),
        deferred,
        insertOnly || !keepsRowsApart || !keepsShardsApart,
        !insertOnly && keepsRowsApart && stamped ? converter.shardPosition() : -1);
  }

  private boolean hasSyntheticKey() {
    return table()
        .syntheticKey()
        .filter(column -> table().spanner().key().contains(column.name()))
        .isPresent();
  }

  /** Whether identical rows of the source would end up as one. */
  boolean mergesIdenticalRows() {
    return table().source().key().isEmpty() && !hasSyntheticKey();
  }

  RowCursor read(Source source, KeyRange range) {
    return source.read(table().source(), converter.sourceColumns(), range);
  }
}
