package dev.tideway.core.schema;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** Pairs one shard's tables with Spanner's, by name. */
public final class SchemaMapping {
  private final Map<String, TableMapping> bySpannerName = new TreeMap<>();
  private final List<String> spannerOnly = new ArrayList<>();
  private final List<String> ambiguous = new ArrayList<>();
  private final List<SourceTable> sourceTables;

  public SchemaMapping(List<SourceTable> sourceTables, List<SpannerTable> spannerTables) {
    this.sourceTables = sourceTables;
    var sources = new NameMatcher<>(sourceTables, SourceTable::name);
    for (SpannerTable table : spannerTables) {
      sources
          .find(table.name())
          .ifPresentOrElse(
              source -> bySpannerName.put(table.name(), TableMapping.of(source, table)),
              () -> spannerOnly.add(table.name()));
      if (sources.isAmbiguous(table.name())) {
        ambiguous.add(
            "Several source tables differ from Spanner's %s only in letter case. Spell it as the one you mean."
                .formatted(table.name()));
      }
    }
  }

  public Collection<TableMapping> tables() {
    return bySpannerName.values();
  }

  public Optional<TableMapping> bySpannerName(String name) {
    return Optional.ofNullable(bySpannerName.get(name));
  }

  public List<SourceTable> sourceTables() {
    return sourceTables;
  }

  public List<String> spannerOnlyTables() {
    return spannerOnly;
  }

  /** Names that could mean several tables. */
  public List<String> problems() {
    return ambiguous;
  }
}
