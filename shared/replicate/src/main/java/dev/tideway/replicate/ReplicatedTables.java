package dev.tideway.replicate;

import com.google.common.base.Ascii;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Sets;
import dev.tideway.core.Findings;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerMetadata;
import dev.tideway.spanner.stream.StreamDefinition;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Checks the tables that a stream watches against every shard, and finds what only Spanner has. */
final class ReplicatedTables {
  final Set<String> leftOutTables = new TreeSet<>();
  final Set<String> unwatched = new TreeSet<>();
  final Map<String, Set<String>> leftOutColumns = new TreeMap<>();

  private final Migration migration;
  private final StreamDefinition stream;
  private final Findings findings;
  private final ShardChooser chooser;
  private final Set<String> paired = new TreeSet<>();
  private final SetMultimap<String, String> pairedColumns = HashMultimap.create();
  private final Set<String> unremarkable = new HashSet<>();
  private final Set<String> readFromSpanner = new TreeSet<>();
  private final Set<String> narrower = new TreeSet<>();

  ReplicatedTables(
      Migration migration,
      Map<String, SchemaMapping> mappings,
      StreamDefinition stream,
      Findings findings) {
    this.migration = migration;
    this.stream = stream;
    this.findings = findings;
    this.chooser = new ShardChooser(migration);
    mappings.forEach((shard, mapping) -> {
      mapping.problems().forEach(findings::problem);
      leftOutTables.addAll(mapping.spannerOnlyTables());
      ShardSchema schema =
          new ShardSchema(
              mapping, migration.shards().get(shard).config(), migration.transformer().isPresent());
      mapping.tables().forEach(table -> check(schema.targetOf(table)));
    });
    checkLeftOutTables();
    checkLeftOutColumns();
    if (!readFromSpanner.isEmpty() && !stream.captureType().equals(Router.ROWS_WITH_OLD_VALUES)) {
      findings.warn(
          "Updates and deletes of %s need the row's earlier values. Each is a read from Spanner, which keeps them for an hour by default. To avoid that: %s"
              .formatted(
                  some(readFromSpanner),
                  StreamChecks.alter(
                      stream, migration.spanner().dialect(), StreamChecks.CAPTURE_OLD_VALUES)));
    }
    if (!narrower.isEmpty() && migration.mapper().values().rounds()) {
      findings.warn(
          "Values will be rounded where they have more digits than these keep: "
              + some(narrower)
              + ".");
    }
  }

  private static String some(Collection<String> names) {
    return Ascii.truncate(String.join(", ", names), 1000, "...");
  }

  private void check(Target target) {
    TableMapping table = target.mapping;
    String name = table.spanner().name();
    paired.add(name);
    table.columns().forEach(column -> pairedColumns.put(name, column.spanner().name()));
    table
        .spannerOnlyColumns()
        .forEach(column ->
            leftOutColumns.computeIfAbsent(name, _ -> new TreeSet<>()).add(column.name()));
    Stream.concat(table.shardColumn().stream(), table.syntheticKey().stream())
        .forEach(column -> unremarkable.add(name + "." + column.name()));
    if (!stream.watches(name)) {
      unwatched.add(name);
      findings.warn(
          "Table %s is not watched by %s, and so not replicated.".formatted(name, stream.name()));
      return;
    }
    boolean transformed = migration.transformer().isPresent();
    TableChecks.problems(table, transformed).forEach(findings::problem);
    TriggerEffects.problems(target).forEach(findings::problem);
    TableChecks.warnings(target, transformed).forEach(findings::warn);
    if (!stream.watchesAllColumnsOf(name)) {
      findings.problem(
          "Change stream %s watches only some columns of %s. Run: ALTER CHANGE STREAM %s SET FOR ALL"
              .formatted(stream.name(), name, stream.name()));
    }
    if (chooser.lacksShardColumn(table.spanner())) {
      findings.warn(
          "Table %s has no column %s, so its changes have no shard and will be rejected."
              .formatted(name, SchemaMapper.SHARD_COLUMN));
    }
    boolean mayMove =
        ShardChooser.isSharded(migration.settings(), migration.shards().ids())
            && table
                .shardColumn()
                .filter(column -> !table.spanner().key().contains(column.name()))
                .isPresent();
    if (target.needsOldRows || mayMove) {
      readFromSpanner.add(name);
    }
    table.columns().stream()
        .filter(TableChecks::keepsFewerPlaces)
        .forEach(column -> narrower.add(table.source().name() + "." + column.source().name()));
  }

  private void checkLeftOutTables() {
    Sets.intersection(paired, leftOutTables).stream()
        .filter(stream::watches)
        .forEach(table ->
            findings.problem(
                "Table %s is missing from some shards. Create it on all of them."
                    .formatted(table)));
    List<String> missing =
        leftOutTables.stream()
            .filter(table -> stream.watches(table) && !table.equals(SpannerMetadata.TABLE))
            .toList();
    String message =
        "Missing from the source, and so not replicated: " + String.join(", ", missing) + ".";
    if (paired.stream().noneMatch(stream::watches)) {
      findings.problem(
          (missing.isEmpty() ? "The change stream watches no table that the source has." : message)
              + " Check dbName and namespace in the connection file.");
    } else if (!missing.isEmpty()) {
      findings.warn(message);
    }
  }

  private void checkLeftOutColumns() {
    leftOutColumns.forEach((table, columns) -> {
      for (String column : columns) {
        if (pairedColumns.containsEntry(table, column)) {
          findings.problem(
              "Column %s.%s is missing from some shards. Add it to all of them."
                  .formatted(table, column));
        } else if (!unremarkable.contains(table + "." + column)
            && migration.transformer().isEmpty()) {
          findings.warn(
              "Column %s.%s is missing from the source, and so not replicated."
                  .formatted(table, column));
        }
      }
    });
  }

  /** What an epoch left out has missed its changes since, so it cannot simply join in. */
  List<String> gainedSince(Epoch epoch) {
    Stream<String> columns =
        epoch.leftOutColumns().entrySet().stream()
            .flatMap(table ->
                table.getValue().stream()
                    .filter(column -> pairedColumns.containsEntry(table.getKey(), column))
                    .map(column -> table.getKey() + "." + column));
    return Stream.concat(
            epoch.leftOutTables().stream().filter(paired::contains).filter(stream::watches),
            columns)
        .sorted()
        .toList();
  }
}
