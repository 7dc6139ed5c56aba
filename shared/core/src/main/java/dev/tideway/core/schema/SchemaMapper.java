package dev.tideway.core.schema;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.mapping.NameRules;
import dev.tideway.core.mapping.Renames;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.value.SpannerType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Pairs schemas by the user's rules for names and values. */
public final class SchemaMapper {
  public static final String SHARD_COLUMN = "migration_shard_id";

  /** The Spanner Migration Tool's name for one. It adds digits where the name is taken. */
  private static final Pattern SYNTHETIC_NAME = Pattern.compile("(?i)synth_id\\d*");

  private static final Pattern UUID_DEFAULT =
      Pattern.compile("(?i)\\b(generate_uuid|new_uuid|gen_random_uuid)\\b");

  private final NameRules names;
  private final ValueRules values;
  private final NameMatcher<Map.Entry<String, Renames>> columnRules;
  private final NameMatcher<Map.Entry<String, String>> shardColumns;
  private final NameMatcher<Map.Entry<String, String>> syntheticKeys;

  public SchemaMapper(NameRules names, ValueRules values) {
    this.names = names;
    this.values = values;
    this.columnRules = new NameMatcher<>(names.columns().entrySet(), Map.Entry::getKey);
    this.shardColumns = new NameMatcher<>(names.shardColumns().entrySet(), Map.Entry::getKey);
    this.syntheticKeys = new NameMatcher<>(names.syntheticKeys().entrySet(), Map.Entry::getKey);
  }

  public NameRules names() {
    return names;
  }

  public ValueRules values() {
    return values;
  }

  public SchemaMapping map(
      ShardConfig shard, List<SourceTable> sourceTables, List<SpannerTable> spannerTables) {
    // The source's own schema is no part of its tables' names, but may be a named schema in
    // Spanner.
    String home = (shard.namespace().isEmpty() ? shard.database() : shard.namespace()) + ".";
    UnaryOperator<String> atHome =
        name ->
            name.regionMatches(true, 0, home, 0, home.length())
                ? name.substring(home.length())
                : name;
    Map<String, SourceTable> sources = Maps.uniqueIndex(sourceTables, SourceTable::name);
    Pairing pairing =
        new Pairing(
            Maps.transformValues(sources, SpannerNames::legal),
            Lists.transform(spannerTables, SpannerTable::name),
            names.tables(),
            atHome);
    Map<String, TableMapping> tables = new TreeMap<>();
    List<String> spannerOnly = new ArrayList<>();
    for (SpannerTable table : spannerTables) {
      SourceTable source = sources.get(pairing.sourceOf.get(table.name()));
      if (source == null) {
        spannerOnly.add(table.name());
      } else {
        tables.put(
            table.name(),
            map(
                source,
                table,
                columnRules
                    .find(source.name())
                    .or(() -> columnRules.find(home + source.name()))
                    .map(Map.Entry::getValue)));
      }
    }
    var known = new NameMatcher<>(sourceTables, SourceTable::name);
    List<String> unknown =
        Stream.concat(
                pairing.unknown.stream(),
                names.columns().keySet().stream()
                    .filter(name ->
                        known.find(name).or(() -> known.find(atHome.apply(name))).isEmpty()))
            .distinct()
            .sorted()
            .toList();
    return new SchemaMapping(
        tables,
        sourceTables,
        pairing.leftOut,
        spannerOnly,
        unknown,
        pairing.conflicts.stream().distinct().toList());
  }

  private TableMapping map(SourceTable source, SpannerTable spanner, Optional<Renames> renames) {
    Pairing pairing =
        new Pairing(
            Maps.toMap(Lists.transform(source.columns(), SourceColumn::name), SpannerNames::legal),
            Lists.transform(spanner.columns(), SpannerColumn::name),
            renames.orElse(Renames.NONE),
            name -> name);
    List<String> problems =
        new ArrayList<>(
            pairing.conflicts.stream()
                .distinct()
                .map(conflict -> "In " + source.name() + ": " + conflict)
                .toList());
    if (!source.concealment().isEmpty()) {
      problems.add("Source table " + source.name() + " " + source.concealment() + ".");
    }
    pairing.dangling.forEach((from, to) ->
        problems.add(
            "%s.%s is mapped to %s, which Spanner's %s lacks. Add the column, or correct the mapping."
                .formatted(source.name(), from, to, spanner.name())));
    List<ColumnMapping> columns =
        spanner.columns().stream()
            .filter(column -> pairing.sourceOf.containsKey(column.name()))
            .map(column ->
                values.pair(
                    source.column(requireNonNull(pairing.sourceOf.get(column.name()))), column))
            .toList();
    Optional<SpannerColumn> shardColumn = shardColumnOf(spanner);
    shardColumn
        .filter(column -> column.type() != SpannerType.STRING)
        .ifPresent(column ->
            problems.add(
                "%s.%s is %s, but holds shard ids. Make it a STRING."
                    .formatted(spanner.name(), column.name(), column.typeName())));
    Optional<SpannerColumn> synthetic =
        spanner.columns().stream()
            .filter(column ->
                !pairing.sourceOf.containsKey(column.name()) && isSynthetic(spanner, column))
            .findFirst();
    return new TableMapping(
        source,
        spanner,
        columns,
        shardColumn,
        synthetic,
        pairing.leftOut,
        pairing.unknown,
        renames.isPresent() || !names.listsEveryTable(),
        List.copyOf(problems));
  }

  public Optional<SpannerColumn> shardColumnOf(SpannerTable table) {
    return new NameMatcher<>(table.columns(), SpannerColumn::name)
        .find(shardColumns.find(table.name()).map(Map.Entry::getValue).orElse(SHARD_COLUMN));
  }

  private boolean isSynthetic(SpannerTable table, SpannerColumn column) {
    boolean named =
        syntheticKeys
            .find(table.name())
            .filter(entry -> entry.getValue().equalsIgnoreCase(column.name()))
            .isPresent();
    boolean evident =
        table.key().contains(column.name())
            && (SYNTHETIC_NAME.matcher(column.name()).matches()
                || UUID_DEFAULT.matcher(column.defaultValue()).find());
    return (named || evident)
        && !column.generated()
        && (column.type() == SpannerType.STRING || column.type() == SpannerType.UUID);
  }
}
