package dev.tideway.spanner.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Threads;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.Index;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerNames;
import dev.tideway.core.schema.TableOrder;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ToolSettings;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Mutations;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Designs a Spanner schema that holds a source's data without loss. It follows the first shard's
 * tables, and every shard's values.
 */
public final class SchemaDesign {
  private final Dialect dialect;
  private final Map<String, TableDesign> tables = new TreeMap<>();
  private final Set<String> takenNames = new HashSet<>();
  private final List<Ddl.Statement> statements = new ArrayList<>();

  private SchemaDesign(Dialect dialect) {
    this.dialect = dialect;
  }

  public static Ddl of(Settings settings, Shards shards) {
    Findings findings = new Findings();
    Map<String, List<SourceTable>> schemas = shards.check(findings, Source::readSchema);
    findings.refuseIfAnyProblem();
    SchemaDesign design =
        new SchemaDesign(
            settings.get(ToolSettings.SPANNER_DIALECT).equals("postgresql")
                ? Dialect.POSTGRESQL
                : Dialect.GOOGLE_SQL);
    design.chooseTables(
        settings,
        schemas.values().iterator().next(),
        shards.ids().size() > 1 || settings.get(ReplicateSettings.SHARDED));
    Threads.mapInParallel(
        shards.all(),
        shard -> {
          for (SourceTable own : requireNonNull(schemas.get(shard.config().id()))) {
            Optional.ofNullable(design.tables.get(own.name()))
                .ifPresent(
                    table -> table.sample(shard, own, settings.get(ToolSettings.SAMPLE_ROWS)));
          }
          return shard;
        });
    return design.write(settings.find(ReplicateSettings.CHANGE_STREAM).orElse("everything"));
  }

  private void chooseTables(Settings settings, List<SourceTable> all, boolean sharded) {
    Map<String, SourceTable> byName = Maps.uniqueIndex(all, SourceTable::name);
    Map<String, String> names =
        SpannerNames.assign(Maps.transformValues(byName, SpannerNames::legal));
    var matcher = new NameMatcher<>(all, SourceTable::name);
    List<SourceTable> wanted =
        settings
            .find(CopySettings.TABLES)
            .map(list ->
                list.stream()
                    .map(name ->
                        matcher
                            .find(name)
                            .orElseThrow(() ->
                                new PreflightException(
                                    "Table "
                                        + name
                                        + " is missing from the source. Check its spelling in --tables.")))
                    .toList())
            .orElseGet(() ->
                all.stream()
                    .filter(table ->
                        table.partitionOf().isEmpty()
                            && !table.columns().isEmpty()
                            && !table.name().equals(settings.checkpointTable()))
                    .toList());
    if (wanted.isEmpty()) {
      throw new PreflightException(
          "The source has no tables that this user can see. Check dbName and namespace in the connection file.");
    }
    wanted.forEach(table ->
        tables.put(
            table.name(),
            new TableDesign(table, requireNonNull(names.get(table.name())), dialect, sharded)));
    tables.values().forEach(table -> takenNames.add(Ascii.toLowerCase(table.name)));
  }

  private Ddl write(String stream) {
    statements.add(
        Ddl.Statement.note(
            "Defaults, sequences and CHECK constraints are not carried over. Keys that count up make hot spots in Spanner, so consider UUIDs or bit-reversed sequences for new rows."));
    tables.values().stream()
        .filter(table -> table.name.contains("."))
        .map(table -> table.name.substring(0, table.name.indexOf('.')))
        .distinct()
        .forEach(schema -> add("CREATE SCHEMA " + dialect.quote(schema)));
    tables.values().forEach(table -> statements.add(table.create()));
    statements.add(
        Ddl.Statement.note("A large copy is faster when all that follows is run after it."));
    tables
        .values()
        .forEach(table -> table.source.indexes().forEach(index -> addIndex(table, index)));
    Set<ForeignKey> knotted = largeCycles();
    tables
        .values()
        .forEach(table ->
            table
                .source
                .foreignKeys()
                .forEach(key -> addForeignKey(table, key, knotted.contains(key))));
    statements.add(
        new Ddl.Statement(
            List.of(
                "For replication back to the source. If it exists during the copy, add allow_txn_exclusion = true, so that it need not store the copied rows."),
            "CREATE CHANGE STREAM %s FOR ALL %s (value_capture_type = 'NEW_ROW_AND_OLD_VALUES', retention_period = '7d')"
                .formatted(
                    dialect.quote(stream), dialect == Dialect.POSTGRESQL ? "WITH" : "OPTIONS")));
    return new Ddl(statements);
  }

  private void add(String sql) {
    statements.add(new Ddl.Statement(List.of(), sql));
  }

  private void addIndex(TableDesign table, Index index) {
    List<String> key = table.source.key();
    if (index.columns().equals(key.subList(0, Math.min(key.size(), index.columns().size())))
        && !index.columns().isEmpty()
        && (!index.unique() || index.columns().equals(key))) {
      return;
    }
    if (index.partial()
        || !index.columns().stream().allMatch(column -> table.choice(column).canBeIndexed())) {
      statements.add(
          Ddl.Statement.note(
              "Index %s of %s is left out: it is on part of a value, an expression, some of the rows, or a type that Spanner does not index."
                  .formatted(index.name(), table.source.name())));
      return;
    }
    // The source lets any number of rows have NULL under a unique index.
    List<String> nullable =
        index.unique()
            ? index.columns().stream()
                .filter(column -> table.choice(column).source().nullable())
                .toList()
            : List.of();
    boolean postgres = dialect == Dialect.POSTGRESQL;
    String name = freeName(table, index.name());
    add(
        "CREATE %s%sINDEX %s ON %s %s%s"
            .formatted(
                index.unique() ? "UNIQUE " : "",
                nullable.isEmpty() || postgres ? "" : "NULL_FILTERED ",
                dialect.quote(postgres ? name.substring(name.indexOf('.') + 1) : name),
                dialect.quote(table.name),
                table.columnList(index.columns()),
                nullable.isEmpty() || !postgres
                    ? ""
                    : nullable.stream()
                        .map(column -> table.quoted(column) + " IS NOT NULL")
                        .collect(joining(" AND ", " WHERE ", ""))));
  }

  /** In Spanner an index's name is unique in its schema, tables' names included. */
  private String freeName(TableDesign table, String wanted) {
    String schema = table.name.substring(0, table.name.indexOf('.') + 1);
    String prefix = SpannerNames.legal(table.source.nameInSchema());
    String name =
        schema + SpannerNames.legal(wanted.startsWith(prefix) ? wanted : prefix + "_" + wanted);
    return Stream.concat(
            Stream.of(name), IntStream.iterate(2, n -> n + 1).mapToObj(n -> name + "_" + n))
        .filter(free -> takenNames.add(Ascii.toLowerCase(free)))
        .findFirst()
        .orElseThrow();
  }

  private void addForeignKey(TableDesign table, ForeignKey key, boolean inLargeCycle) {
    TableDesign parent = tables.get(key.parent());
    if (parent == null) {
      return;
    }
    String sql =
        "ALTER TABLE %s ADD FOREIGN KEY %s REFERENCES %s %s%s"
            .formatted(
                dialect.quote(table.name),
                table.columnList(key.columns()),
                dialect.quote(parent.name),
                parent.columnList(key.parentColumns()),
                key.onDelete() == ForeignKey.OnDelete.DELETE ? " ON DELETE CASCADE" : "");
    List<ColumnChoice> own = Lists.transform(key.columns(), table::choice);
    Set<String> referred = Set.copyOf(key.parentColumns());
    boolean possible =
        own.stream().allMatch(ColumnChoice::canBeIndexed)
            && Lists.transform(own, ColumnChoice::type)
                .equals(
                    Lists.transform(key.parentColumns(), column -> parent.choice(column).type()))
            && Stream.concat(
                    Stream.of(parent.source.key()), parent.source.otherUniqueKeys().stream())
                .anyMatch(unique -> referred.equals(Set.copyOf(unique)));
    if (!possible) {
      statements.add(
          Ddl.Statement.note(
              "Foreign key %s of %s is left out: Spanner needs columns of one indexable type, which are unique in the parent."
                  .formatted(key.name(), table.source.name())));
    } else if (inLargeCycle
        || own.stream().anyMatch(choice -> choice.source().type().mergesText())) {
      statements.add(
          Ddl.Statement.note(
              (inLargeCycle
                      ? "Part of a cycle too large for one commit. After the copy, run: "
                      : "The source ignores letter case in this reference, and Spanner does not. If all are spelled as their parents, run: ")
                  + sql));
    } else {
      statements.add(
          new Ddl.Statement(
              key.onDelete() == ForeignKey.OnDelete.CHANGE
                  ? List.of(
                      "In the source, deleting the parent changes this reference. In Spanner the application must do that.")
                  : List.of(),
              sql));
    }
  }

  /**
   * The NOT NULL references of cycles that a copy could not write in one commit, with room for
   * indexes and a poor estimate.
   */
  private Set<ForeignKey> largeCycles() {
    List<ForeignKey> hard =
        tables.values().stream()
            .flatMap(table ->
                table.source.foreignKeys().stream()
                    .filter(key ->
                        key.columns().stream()
                            .noneMatch(column -> table.choice(column).source().nullable())))
            .toList();
    Set<ForeignKey> knotted = new HashSet<>();
    Map<String, List<ForeignKey>> byTable = hard.stream().collect(groupingBy(ForeignKey::table));
    for (List<String> group : TableOrder.parentsFirst(tables.keySet(), hard)) {
      long cells =
          group.stream()
              .map(name -> requireNonNull(tables.get(name)).source)
              .mapToLong(table -> table.estimatedRows() * table.columns().size())
              .sum();
      if (cells > Mutations.MAX_PER_COMMIT / 8) {
        group.forEach(name ->
            byTable.getOrDefault(name, List.of()).stream()
                .filter(key -> group.contains(key.parent()))
                .forEach(knotted::add));
      }
    }
    return knotted;
  }
}
