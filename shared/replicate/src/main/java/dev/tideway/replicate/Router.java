package dev.tideway.replicate;

import com.google.common.collect.ImmutableSet;
import dev.tideway.core.Names;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerMetadata;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Row;
import dev.tideway.spanner.stream.StreamRecord;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Decides each change's shard. A change that has none goes to the first shard, marked with why. */
final class Router {
  static final String ROWS_WITH_OLD_VALUES = "NEW_ROW_AND_OLD_VALUES";
  static final ImmutableSet<String> WHOLE_ROW_CAPTURE =
      ImmutableSet.of("NEW_ROW", ROWS_WITH_OLD_VALUES);

  private final Epoch epoch;
  private final Set<String> shards;
  private final String firstShard;
  private final boolean sharded;
  private final boolean dropsForwardWrites;
  private final Supplier<List<SpannerTable>> schema;
  private final OldRows oldRows;
  private final SchemaMapper mapper;
  private final Map<String, Optional<Layout>> layouts = new HashMap<>();

  /** A table, and its shard column. */
  private record Layout(SpannerTable table, String column) {
    boolean inKey() {
      return table.key().contains(column);
    }
  }

  Router(
      Settings settings,
      Epoch epoch,
      List<String> shards,
      Supplier<List<SpannerTable>> schema,
      SchemaMapper mapper,
      OldRows oldRows) {
    this.mapper = mapper;
    this.epoch = epoch;
    this.shards = Set.copyOf(shards);
    this.firstShard = shards.get(0);
    this.sharded = isSharded(settings, shards);
    this.dropsForwardWrites = !settings.get(ReplicateSettings.FILTRATION).equals("none");
    this.schema = schema;
    this.oldRows = oldRows;
  }

  static boolean isSharded(Settings settings, List<String> shards) {
    return shards.size() > 1 || settings.get(ReplicateSettings.SHARDED);
  }

  /** Differs whenever some change could go to another shard. */
  static String fingerprint(Settings settings, List<String> shards) {
    return Names.fingerprint(
        Stream.concat(
                Stream.of(isSharded(settings, shards) ? SchemaMapper.SHARD_COLUMN : ""),
                shards.stream())
            .toList());
  }

  void route(StreamRecord.Data record, BiConsumer<String, Change> sink) {
    if (epoch.leftOutTables().contains(record.table())
        || record.table().equals(SpannerMetadata.TABLE)
        || (dropsForwardWrites
            && record.origin().tag().startsWith(SpannerDatabase.FORWARD_TAG_PREFIX))) {
      return;
    }
    try {
      if (record.operation() == Operation.UPDATE
          && !WHOLE_ROW_CAPTURE.contains(record.captureType())) {
        throw new ValueException(
            "The record has only part of the row, as the stream's capture type was "
                + record.captureType());
      }
      Optional<Layout> layout = layoutOf(record.table());
      if (!sharded) {
        // Rows of other shards would land on this one's keys.
        Optional<Layout> keyed = layout.filter(found -> found.inKey() && !firstShard.isEmpty());
        record
            .mods()
            .forEach(
                mod ->
                    send(
                        record,
                        mod,
                        record.operation(),
                        keyed.isPresent() ? mod.keys().get(keyed.get().column()) : firstShard,
                        sink));
      } else {
        routeByColumn(
            record,
            layout.orElseThrow(
                () ->
                    new ValueException(
                        "Table "
                            + record.table()
                            + " has no column "
                            + SchemaMapper.SHARD_COLUMN
                            + " to name its shard")),
            sink);
      }
    } catch (ValueException e) {
      record
          .mods()
          .forEach(
              mod ->
                  sink.accept(firstShard, change(record, mod, record.operation(), e.getMessage())));
    }
  }

  private void routeByColumn(
      StreamRecord.Data record, Layout layout, BiConsumer<String, Change> sink)
      throws ValueException {
    String column = layout.column();
    if (layout.inKey() || record.operation() == Operation.INSERT) {
      record
          .mods()
          .forEach(
              mod ->
                  send(
                      record,
                      mod,
                      record.operation(),
                      (layout.inKey() ? mod.keys() : mod.newValues()).get(column),
                      sink));
      return;
    }
    List<Row> before =
        record.captureType().endsWith("OLD_VALUES") || record.captureType().startsWith("OLD_")
            ? record.mods().stream().map(StreamRecord.Mod::oldValues).toList()
            : oldRows.before(
                record.at(),
                layout.table(),
                column,
                record.mods().stream().map(StreamRecord.Mod::keys).toList());
    for (int i = 0; i < before.size(); i++) {
      StreamRecord.Mod mod = record.mods().get(i);
      Object from = before.get(i).get(column);
      Object to = mod.newValues().get(column);
      if (record.operation() == Operation.DELETE) {
        send(record, mod, Operation.DELETE, from, sink);
      } else {
        if (from != null && shards.contains(from) && !from.equals(to)) {
          send(record, mod, Operation.DELETE, from, sink);
        }
        send(record, mod, Operation.UPDATE, to, sink);
      }
    }
  }

  private void send(
      StreamRecord.Data record,
      StreamRecord.Mod mod,
      Operation operation,
      @Nullable Object shard,
      BiConsumer<String, Change> sink) {
    if (shard instanceof String id && shards.contains(id)) {
      sink.accept(id, change(record, mod, operation, null));
    } else {
      String fault =
          shard == null ? "is NULL" : "is '" + shard + "', which the connection file does not list";
      sink.accept(
          firstShard,
          change(
              record,
              mod,
              operation,
              "The row has no shard: its " + SchemaMapper.SHARD_COLUMN + " " + fault));
    }
  }

  private static Change change(
      StreamRecord.Data record, StreamRecord.Mod mod, Operation operation, @Nullable String fault) {
    return new Change(
        record.origin(),
        record.table(),
        operation,
        mod.keys(),
        operation == Operation.DELETE ? Row.EMPTY : mod.newValues(),
        fault);
  }

  private Optional<Layout> layoutOf(String name) {
    if (!layouts.containsKey(name)) {
      schema
          .get()
          .forEach(
              table ->
                  layouts.put(
                      table.name(),
                      mapper.shardColumnOf(table).map(column -> new Layout(table, column.name()))));
    }
    return layouts.computeIfAbsent(name, dropped -> Optional.empty());
  }
}
