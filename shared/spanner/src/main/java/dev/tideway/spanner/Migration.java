package dev.tideway.spanner;

import com.google.common.base.Suppliers;
import dev.tideway.core.Findings;
import dev.tideway.core.Surroundings;
import dev.tideway.core.Threads;
import dev.tideway.core.mapping.NameRules;
import dev.tideway.core.plugin.ShardFetcher;
import dev.tideway.core.plugin.Transformer;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.ValueRules;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceAccess;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.store.StagedFiles;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What every job works on: the settings, the Spanner database, the shards, the mapping and
 * Tideway's own stores.
 */
public final class Migration implements AutoCloseable {
  private final Settings settings;
  private final FileStore files;
  private final StagedFiles staged;
  private final SchemaMapper mapper;
  private final Shards shards;
  private final Supplier<Optional<Transformer>> transformer;
  private final Supplier<Optional<ShardFetcher>> fetcher;
  private final SpannerEndpoint endpoint;
  private final SpannerDatabase spanner;
  private final MetadataStore metadata;
  private volatile @Nullable List<SpannerTable> lastMapped;

  /** Reads the user's files. Nothing connects before it is used, and then within the limits. */
  public Migration(Settings settings, Surroundings surroundings, ConnectionLimits limits) {
    requireItsSettings(settings);
    this.settings = settings;
    this.files = surroundings.files();
    SourceAccess access = SourceAccess.of(settings, surroundings, limits);
    this.staged = access.staged();
    Findings findings = new Findings();
    var names = findings.attempt(() -> NameRules.read(settings, files));
    var opened = findings.attempt(() -> Shards.open(access));
    if (names.isEmpty() || opened.isEmpty()) {
      opened.ifPresent(Shards::close);
      staged.close();
    }
    findings.refuseIfAnyProblem();
    this.mapper = new SchemaMapper(names.orElseThrow(), ValueRules.of(settings));
    this.shards = opened.orElseThrow();
    this.transformer = Suppliers.memoize(() -> Transformer.load(settings, staged));
    this.fetcher = Suppliers.memoize(() -> ShardFetcher.load(settings, staged));
    this.endpoint = new SpannerEndpoint(settings, surroundings.environment());
    this.spanner = endpoint.database(settings.databasePath());
    this.metadata = endpoint.metadata(settings);
  }

  public static void requireItsSettings(Settings settings) {
    settings.require(
        Catalog.PROJECT, Catalog.INSTANCE, Catalog.DATABASE, SourceSettings.SOURCE_CONFIG);
  }

  public Settings settings() {
    return settings;
  }

  public FileStore files() {
    return files;
  }

  public Shards shards() {
    return shards;
  }

  public SchemaMapper mapper() {
    return mapper;
  }

  /** Loads it on the first call. */
  public Optional<Transformer> transformer() {
    return transformer.get();
  }

  /** Loads it on the first call. */
  public Optional<ShardFetcher> fetcher() {
    return fetcher.get();
  }

  public SpannerDatabase spanner() {
    return spanner;
  }

  public MetadataStore metadata() {
    return metadata;
  }

  /**
   * Reads both sides at once, and pairs them for each shard.
   *
   * @throws PreflightException naming every side that cannot be read
   */
  public Map<String, SchemaMapping> mapEveryShard() {
    Findings findings = new Findings();
    Map<String, SchemaMapping> mappings = mapShards(findings);
    findings.refuseIfAnyProblem();
    return mappings;
  }

  /** Those that can be read. What cannot is a finding. */
  public Map<String, SchemaMapping> mapShards(Findings findings) {
    var spannerTables =
        Threads.start("schema", () -> findings.attempt(() -> SchemaReader.read(spanner)));
    Map<String, List<SourceTable>> sourceTables = shards.check(findings, Source::readSchema);
    findings.attempt(this::transformer);
    List<SpannerTable> targets = Threads.join(spannerTables).orElse(null);
    if (targets == null) {
      return Map.of();
    }
    lastMapped = targets;
    Map<String, SchemaMapping> mappings = new TreeMap<>();
    sourceTables.forEach((shard, tables) ->
        mappings.put(shard, mapper.map(shards.get(shard).config(), tables, targets)));
    return Collections.unmodifiableMap(mappings);
  }

  /** As they were last mapped in this process, which may be long ago. */
  public Optional<List<SpannerTable>> mappedTables() {
    return Optional.ofNullable(lastMapped);
  }

  /** As they were last mapped in this process, or else as they are now. */
  public List<SpannerTable> spannerTables() {
    return mappedTables().orElseGet(() -> SchemaReader.read(spanner));
  }

  @Override
  public void close() {
    try (staged;
        endpoint) {
      shards.close();
    }
  }
}
