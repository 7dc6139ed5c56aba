package dev.tideway.core.schema;

import static java.util.stream.Collectors.joining;

import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.SpannerType;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A source table, its Spanner table, and their paired columns.
 *
 * @param shardColumn the Spanner column that says which shard a row belongs to
 * @param problems why the pair cannot be used in either direction; empty when it can
 */
public record TableMapping(
    SourceTable source,
    SpannerTable spanner,
    List<ColumnMapping> columns,
    Optional<SpannerColumn> shardColumn,
    List<String> problems) {
  public static final String SHARD_COLUMN = "migration_shard_id";

  static TableMapping of(SourceTable source, SpannerTable spanner) {
    List<String> problems = new ArrayList<>();
    List<ColumnMapping> columns = new ArrayList<>();
    var sourceColumns = new NameMatcher<>(source.columns(), SourceColumn::name);
    for (SpannerColumn target : spanner.columns()) {
      if (sourceColumns.isAmbiguous(target.name())) {
        problems.add(
            "Several columns of %s differ from Spanner's %s only in letter case. Spell it as the one you mean."
                .formatted(source.name(), target.name()));
      }
      sourceColumns
          .find(target.name())
          .flatMap(column -> pair(source, column, target, problems))
          .ifPresent(columns::add);
    }
    if (source.key().isEmpty()) {
      problems.add(
          "Source table %s has no primary key and no unique index of NOT NULL columns. Add one, or leave the table out."
              .formatted(source.name()));
    }
    Optional<SpannerColumn> shardColumn = shardColumnOf(spanner);
    shardColumn
        .filter(column -> column.type() != SpannerType.STRING)
        .ifPresent(
            column ->
                problems.add(
                    "%s.%s is %s, but holds shard ids. Make it a STRING."
                        .formatted(spanner.name(), column.name(), column.typeName())));
    return new TableMapping(
        source, spanner, List.copyOf(columns), shardColumn, List.copyOf(problems));
  }

  private static Optional<ColumnMapping> pair(
      SourceTable table, SourceColumn column, SpannerColumn target, List<String> problems) {
    String subject = table.name() + "." + column.name() + " is " + column.typeName();
    if (column.type().isEmpty()) {
      problems.add(
          subject
              + ", which this version of Tideway cannot carry. Leave the column out of Spanner to go on without it.");
      return Optional.empty();
    }
    SourceType type = column.type().get();
    Optional<Codec> codec = Codecs.between(type.kind(), target.type());
    if (codec.isEmpty()) {
      String choices =
          Codecs.targets(type.kind()).stream()
              .map(SpannerType::name)
              .filter(name -> !name.startsWith("PG_"))
              .sorted()
              .collect(joining(", "));
      problems.add(
          subject
              + ", which does not go into Spanner's "
              + target.typeName()
              + ". Use one of: "
              + choices
              + ".");
    }
    return codec.map(found -> new ColumnMapping(column, type, target, found));
  }

  public Optional<ColumnMapping> bySourceName(String name) {
    return columns.stream().filter(column -> column.source().name().equals(name)).findFirst();
  }

  public Optional<ColumnMapping> bySpannerName(String name) {
    return columns.stream().filter(column -> column.spanner().name().equals(name)).findFirst();
  }

  public List<SourceColumn> sourceOnlyColumns() {
    return source.columns().stream()
        .filter(column -> bySourceName(column.name()).isEmpty())
        .toList();
  }

  /** The Spanner columns that no source column maps to, the shard column among them. */
  public List<SpannerColumn> spannerOnlyColumns() {
    return spanner.columns().stream()
        .filter(column -> bySpannerName(column.name()).isEmpty())
        .toList();
  }

  public boolean isShardColumn(SpannerColumn column) {
    return shardColumn.equals(Optional.of(column));
  }

  public static Optional<SpannerColumn> shardColumnOf(SpannerTable table) {
    return new NameMatcher<>(table.columns(), SpannerColumn::name).find(SHARD_COLUMN);
  }
}
