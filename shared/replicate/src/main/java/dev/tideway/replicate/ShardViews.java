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

/** Each shard's schema and converter, read when first needed and again when they prove outdated. */
final class ShardViews {
  private final Shards shards;
  private final SchemaMapper mapper;
  private final Optional<Transformer> transformer;
  private final Supplier<List<SpannerTable>> spannerTables;
  private final Map<String, View> views = new ConcurrentHashMap<>();

  record View(Source source, long epoch, ShardSchema schema, ToSource converter) {}

  ShardViews(
      Shards shards,
      SchemaMapper mapper,
      Optional<Transformer> transformer,
      Supplier<List<SpannerTable>> spannerTables) {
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
        () -> SchemaReader.read(migration.spanner()));
  }

  Optional<View> cached(String shard, Epoch epoch) {
    return Optional.ofNullable(views.get(shard)).filter(view -> view.epoch() == epoch.id());
  }

  /** It needs a connection of its own, so no lock may be held. */
  View load(String shard, Epoch epoch) {
    Source source = shards.get(shard);
    SchemaMapping mapping = mapper.map(source.config(), source.readSchema(), spannerTables.get());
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
    views.remove(shard);
  }
}
