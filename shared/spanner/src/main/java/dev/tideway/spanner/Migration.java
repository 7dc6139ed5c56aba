package dev.tideway.spanner;

import com.google.common.collect.Maps;
import dev.tideway.core.Findings;
import dev.tideway.core.Threads;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * What every job works on: the settings, the Spanner database, the shards and Tideway's own stores.
 */
public final class Migration implements AutoCloseable {
  private final Settings settings;
  private final FileStore files;
  private final Shards shards;
  private final SpannerEndpoint endpoint;
  private final SpannerDatabase spanner;
  private final MetadataStore metadata;

  /** Reads the connection file. Nothing connects before it is used. */
  public Migration(
      Settings settings,
      Map<String, String> environment,
      FileStore files,
      int connectionsPerShard) {
    settings.require(Catalog.PROJECT, Catalog.INSTANCE, Catalog.DATABASE, Catalog.SOURCE_CONFIG);
    this.settings = settings;
    this.files = files;
    this.shards = Shards.open(settings, files, connectionsPerShard);
    this.endpoint = new SpannerEndpoint(settings, environment);
    this.spanner = endpoint.database(settings.databasePath());
    this.metadata = new SpannerMetadata(endpoint.database(settings.metadataPath()));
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
    var spannerTables =
        Threads.start("schema", () -> findings.attempt(() -> SchemaReader.read(spanner)));
    Map<String, List<SourceTable>> sourceTables = shards.check(findings, Source::readSchema);
    List<SpannerTable> targets = Threads.join(spannerTables).orElse(List.of());
    findings.refuseIfAnyProblem();
    return new TreeMap<>(
        Maps.transformValues(sourceTables, tables -> new SchemaMapping(tables, targets)));
  }

  @Override
  public void close() {
    try (endpoint) {
      shards.close();
    }
  }
}
