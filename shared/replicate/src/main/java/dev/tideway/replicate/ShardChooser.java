package dev.tideway.replicate;

import com.google.common.collect.ForwardingMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.MapMaker;
import com.google.common.collect.Maps;
import dev.tideway.core.Names;
import dev.tideway.core.plugin.ShardFetcher;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.stream.Row;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Says which shard a row belongs to: by the shard fetcher, by the shard column, or because there is
 * only one.
 */
public final class ShardChooser {
  private final Set<String> shards;
  private final String firstShard;
  private final boolean sharded;
  private final String skip;
  private final SchemaMapper mapper;
  private final Optional<ShardFetcher> fetcher;
  private final Map<SpannerTable, Optional<String>> shardColumns =
      new MapMaker().weakKeys().makeMap();

  /**
   * Where a row goes.
   *
   * @param shard when its fate is to be applied
   * @param byKey whether the row's key alone decided it, so that it can never move
   */
  public record Choice(Change.Fate fate, String shard, String why, boolean byKey) {
    public boolean isShard() {
      return fate == Change.Fate.APPLY;
    }
  }

  public ShardChooser(Migration migration) {
    this(migration.settings(), migration.shards().ids(), migration.mapper(), migration::fetcher);
  }

  /** The fetcher is loaded only if there is something to choose. */
  ShardChooser(
      Settings settings,
      List<String> ids,
      SchemaMapper mapper,
      Supplier<Optional<ShardFetcher>> fetcher) {
    this.shards = ImmutableSet.copyOf(ids);
    this.firstShard = ids.getFirst();
    this.sharded = isSharded(settings, ids);
    this.skip = settings.get(ReplicateSettings.SKIP_FOLDER);
    this.mapper = mapper;
    this.fetcher = sharded ? fetcher.get() : Optional.empty();
  }

  static boolean isSharded(Settings settings, List<String> shards) {
    return shards.size() > 1 || settings.get(ReplicateSettings.SHARDED);
  }

  /**
   * Differs whenever some change could go to another shard. A new build of the same plug-in does
   * not count.
   */
  static String fingerprint(Migration migration) {
    Settings settings = migration.settings();
    List<String> parts = new ArrayList<>(migration.shards().ids());
    if (isSharded(settings, parts)) {
      Map<String, String> columns =
          new TreeMap<>(
              Maps.filterValues(
                  migration.mapper().names().shardColumns(),
                  column -> !SchemaMapper.SHARD_COLUMN.equals(column)));
      parts.add(
          settings
              .find(ReplicateSettings.FETCHER_CLASS)
              .map(name ->
                  name + " " + settings.find(ReplicateSettings.FETCHER_PARAMETERS).orElse(""))
              .orElse(columns.toString()));
    }
    return Names.fingerprint(parts);
  }

  Set<String> shards() {
    return shards;
  }

  String firstShard() {
    return firstShard;
  }

  /** Whether the table says nothing of its rows' shards, though it must. */
  public boolean lacksShardColumn(SpannerTable table) {
    return sharded && fetcher.isEmpty() && shardColumn(table).isEmpty();
  }

  /** For a whole row. */
  public Choice choose(SpannerTable table, Row row) {
    if (!sharded && shardColumn(table).isEmpty()) {
      return choose(table, Row.EMPTY, Row.EMPTY);
    }
    return choose(table, row.only(table.key()), row.without(table.key()));
  }

  /** With no {@code values} the choice holds only if it is by key. */
  Choice choose(SpannerTable table, Row keys, Row values) {
    if (fetcher.isPresent()) {
      return ask(fetcher.get(), table, keys, values);
    }
    Optional<String> column = shardColumn(table);
    boolean inKey = column.filter(keys::has).isPresent();
    // With one shard, rows of others would land on its keys only if Spanner's key tells them apart.
    if (!sharded && (!inKey || firstShard.isEmpty())) {
      return new Choice(Change.Fate.APPLY, firstShard, "", true);
    }
    if (column.isEmpty()) {
      return new Choice(
          Change.Fate.REJECT,
          "",
          "Table %s has no column %s to name its shard"
              .formatted(table.name(), SchemaMapper.SHARD_COLUMN),
          true);
    }
    return named((inKey ? keys : values).get(column.get()), "its " + column.get() + " is", inKey);
  }

  private Optional<String> shardColumn(SpannerTable table) {
    return shardColumns.computeIfAbsent(
        table, own -> mapper.shardColumnOf(own).map(SpannerColumn::name));
  }

  private Choice ask(ShardFetcher plugin, SpannerTable table, Row keys, Row values) {
    WatchedRow row = new WatchedRow(table, keys, values);
    try {
      String id = plugin.shardOf(table.name(), row);
      return named(id, "the shard fetcher's answer is", row.onlyKeysRead);
    } catch (ValueException e) {
      boolean hopeless =
          e.getCause() == null
              || e.getCause() instanceof IllegalArgumentException
              || e.getCause() instanceof NullPointerException;
      return new Choice(
          hopeless ? Change.Fate.REJECT : Change.Fate.RETRY,
          "",
          "The row has no shard: " + e.getMessage(),
          row.onlyKeysRead);
    }
  }

  private Choice named(@Nullable Object id, String subject, boolean byKey) {
    if (id instanceof String shard && shards.contains(shard)) {
      return new Choice(Change.Fate.APPLY, shard, "", byKey);
    }
    return skip.equals(id)
        ? new Choice(Change.Fate.SKIP, "", "", byKey)
        : new Choice(
            Change.Fate.REJECT,
            "",
            "The row has no shard: "
                + subject
                + (id == null ? " NULL" : " '" + id + "', which the connection file does not list"),
            byKey);
  }

  /**
   * A row as the fetcher gets it. One that reads only the key spares a look at the row's earlier
   * version.
   */
  private static final class WatchedRow extends ForwardingMap<String, @Nullable Object> {
    private final Row keys;
    private final Map<String, @Nullable Object> values = new LinkedHashMap<>();
    private boolean onlyKeysRead = true;

    WatchedRow(SpannerTable table, Row keys, Row others) {
      this.keys = keys;
      Map<String, @Nullable Object> wire = keys.toMap();
      wire.putAll(others.toMap());
      table.columns().stream()
          .filter(column -> wire.containsKey(column.name()))
          .forEach(column ->
              values.put(column.name(), ReverseValues.forFetcher(column, wire.get(column.name()))));
    }

    @Override
    protected Map<String, @Nullable Object> delegate() {
      onlyKeysRead = false;
      return values;
    }

    @Override
    public @Nullable Object get(@Nullable Object name) {
      return (keys.has(String.valueOf(name)) ? values : delegate()).get(name);
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
      return keys.has(String.valueOf(name)) || delegate().containsKey(name);
    }
  }
}
