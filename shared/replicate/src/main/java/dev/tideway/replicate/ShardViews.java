package dev.tideway.replicate;

import dev.tideway.core.plugin.Transformer;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SchemaReader;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Each shard's schema and converter, read when first needed and again when they prove outdated.
 * Reading takes a connection of its own, so the caller must hold no lock on the shard.
 */
final class ShardViews {
  private final Shards shards;
  private final SchemaMapper mapper;
  private final Optional<Transformer> transformer;
  private final Supplier<List<SpannerTable>> spannerTables;
  private final Listener listener;
  private final Map<String, View> views = new ConcurrentHashMap<>();

  private volatile @Nullable Reading latest;

  /** Hears of a schema before anything is written by it. */
  interface Listener {
    void mapped(Epoch epoch, String shard, SchemaMapping mapping);
  }

  private record Reading(long began, long epoch, List<SpannerTable> tables) {}

  record View(Source source, long epoch, ShardSchema schema, ToSource converter) {}

  ShardViews(
      Shards shards,
      SchemaMapper mapper,
      Optional<Transformer> transformer,
      Supplier<List<SpannerTable>> spannerTables,
      Listener listener) {
    this.listener = listener;
    this.shards = shards;
    this.mapper = mapper;
    this.transformer = transformer;
    this.spannerTables = spannerTables;
  }

  ShardViews(Migration migration) {
    this(
        migration.shards(),
        migration.mapper(),
        migration.transformer(),
        () -> SchemaReader.read(migration.spanner()),
        (epoch, shard, mapping) ->
            new TriggerDoubts(migration).note(epoch, Map.of(shard, mapping)));
  }

  /**
   * It may be outdated. A shard that has none starts from Spanner's schema as it was last read for
   * any.
   */
  View get(String shard, Epoch epoch) {
    View view = views.get(shard);
    if (view != null && view.epoch() == epoch.id()) {
      return view;
    }
    Reading reading = latest;
    return reading != null && reading.epoch() == epoch.id()
        ? load(shard, epoch, reading)
        : reload(shard, epoch);
  }

  /** Spares the first shard a reading. */
  void startFrom(Epoch epoch, List<SpannerTable> tables) {
    latest = new Reading(System.nanoTime(), epoch.id(), tables);
  }

  /** From both schemas as they are now. */
  View reload(String shard, Epoch epoch) {
    return load(shard, epoch, readSince(System.nanoTime(), epoch));
  }

  /** Shards that ask together share one reading, as long as it began after they asked. */
  private synchronized Reading readSince(long asked, Epoch epoch) {
    Reading reading = latest;
    if (reading == null || reading.epoch() != epoch.id() || reading.began() - asked < 0) {
      reading = new Reading(System.nanoTime(), epoch.id(), spannerTables.get());
      latest = reading;
    }
    return reading;
  }

  private View load(String shard, Epoch epoch, Reading spanner) {
    Source source = shards.get(shard);
    SchemaMapping mapping = mapper.map(source.config(), source.readSchema(), spanner.tables());
    listener.mapped(epoch, shard, mapping);
    View view =
        new View(
            source,
            epoch.id(),
            new ShardSchema(mapping, source.config(), transformer.isPresent()),
            new ToSource(source, transformer, epoch.leftOutColumns()));
    views.put(shard, view);
    return view;
  }

  void forget(String shard) {
    latest = null;
    views.remove(shard);
  }
}
