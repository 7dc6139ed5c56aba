package dev.tideway.verify;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.core.Findings;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.replicate.TriggerDoubts;
import dev.tideway.spanner.Migration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Every problem of both directions at once, under the name of its check. It writes nothing. */
public final class Checkup {
  public static final String PLUG_INS = "plug-ins";

  private static final int MAX_NAMED = 10;

  private final Migration migration;
  private final Map<String, Finding> found = new LinkedHashMap<>();

  /** With {@code error}, a job will be refused or will fail; without, it runs. */
  public record Finding(String check, boolean error, String message) {}

  private Checkup(Migration migration) {
    this.migration = migration;
  }

  /** A plug-in that does not load is the only finding, as most other checks would use it. */
  public static List<Finding> of(Migration migration) {
    Checkup checkup = new Checkup(migration);
    checkup.run();
    return List.copyOf(checkup.found.values());
  }

  private void run() {
    check(
        PLUG_INS,
        findings ->
            Stream.<Supplier<?>>of(migration::transformer, migration::fetcher)
                .forEach(findings::attempt));
    if (!found.isEmpty()) {
      return;
    }
    Map<String, SchemaMapping> mappings = new TreeMap<>();
    check("connectivity", findings -> mappings.putAll(migration.mapShards(findings)));
    if (mappings.isEmpty()) {
      return;
    }
    Shards reachable = new Shards(mappings.keySet().stream().map(migration.shards()::get).toList());
    check(
        "privileges",
        findings ->
            reachable.check(
                findings,
                source ->
                    checkPrivileges(
                        source, requireNonNull(mappings.get(source.config().id())), findings)));
    check("shards", findings -> compareShards(mappings, findings));
    check(
        "copy",
        findings -> {
          CopyPreflight copy = new CopyPreflight(migration, mappings, findings);
          // After the cutover this is as it should be, so it is no error.
          new Cutover(migration).objectionTo(copy).ifPresent(findings::warn);
        });
    check(
        "replicate",
        findings -> {
          if (migration.settings().find(ReplicateSettings.CHANGE_STREAM).isPresent()) {
            new ReplicatePreflight(migration, mappings, findings).warnings();
          } else {
            findings.warn("The way back was not checked. Give --changeStreamName.");
          }
        });
    List<TableMapping> tables =
        mappings.values().stream().flatMap(mapping -> mapping.tables().stream()).toList();
    check(
        "types", findings -> tables.forEach(table -> TypeChecks.of(table).forEach(findings::warn)));
    check(
        "keys",
        findings -> tables.forEach(table -> TypeChecks.ofKeys(table).forEach(findings::warn)));
    check("triggers", findings -> checkTriggers(mappings.values(), findings));
    check("retention", findings -> RetentionChecks.run(migration, findings));
    check("connections", findings -> checkBudget(reachable, findings));
  }

  private void check(String name, Consumer<Findings> check) {
    Findings findings = new Findings();
    findings.attempt(() -> {
      check.accept(findings);
      return name;
    });
    findings
        .problems()
        .forEach(message -> found.putIfAbsent(message, new Finding(name, true, message)));
    findings
        .warnings()
        .forEach(message -> found.putIfAbsent(message, new Finding(name, false, message)));
  }

  private Source checkPrivileges(Source source, SchemaMapping mapping, Findings findings) {
    List<SourceTable> tables = mapping.tables().stream().map(TableMapping::source).toList();
    List<String> grants = new ArrayList<>(source.missingPrivileges(tables, false));
    if (migration.settings().find(ReplicateSettings.CHANGE_STREAM).isPresent()) {
      grants.addAll(source.missingPrivileges(tables, true));
    }
    if (!grants.isEmpty()) {
      findings.problem(
          "The user of %s lacks privileges. Give it: %s".formatted(source.config(), some(grants)));
    }
    return source;
  }

  private void compareShards(Map<String, SchemaMapping> mappings, Findings findings) {
    Function<SchemaMapping, Set<String>> facts =
        mapping ->
            mapping.tables().stream()
                .map(TableMapping::source)
                .flatMap(table ->
                    Stream.concat(
                        Stream.of(table.name() + " with key " + table.key()),
                        table.columns().stream()
                            .map(column ->
                                table.name()
                                    + "."
                                    + column.name()
                                    + " "
                                    + column.typeName()
                                    + (column.nullable() ? "" : " NOT NULL"))))
                .collect(Collectors.toCollection(TreeSet::new));
    Map.Entry<String, SchemaMapping> first = mappings.entrySet().iterator().next();
    Set<String> usual = facts.apply(first.getValue());
    mappings.forEach((shard, mapping) -> {
      Set<String> own = facts.apply(mapping);
      if (!own.equals(usual)) {
        findings.warn(
            "Shard %s differs from shard %s. Only it has: %s. It lacks: %s. Alter them to agree."
                .formatted(
                    shard,
                    first.getKey(),
                    some(Sets.difference(own, usual)),
                    some(Sets.difference(usual, own))));
      }
    });
  }

  private static void checkTriggers(Collection<SchemaMapping> mappings, Findings findings) {
    Function<SourceTable.Trait, List<String>> having =
        trait ->
            mappings.stream()
                .flatMap(mapping -> mapping.tables().stream())
                .map(TableMapping::source)
                .filter(table -> table.has(trait))
                .map(SourceTable::name)
                .distinct()
                .toList();
    List<String> triggered = having.apply(SourceTable.Trait.TRIGGERS);
    if (!triggered.isEmpty()) {
      findings.warn(
          "Triggers or rules of %s will run on replicated changes, which makes them slower, and a row that they keep changing is rejected. Drop them at the cutover, unless they are needed."
              .formatted(some(triggered)));
    }
    List<String> opaque =
        mappings.stream()
            .map(TriggerDoubts::opaqueTables)
            .flatMap(List::stream)
            .distinct()
            .toList();
    if (!having.apply(SourceTable.Trait.HIDDEN_TRIGGERS).isEmpty()) {
      findings.warn(
          "The user may not see triggers, so replication reads every write back, and cutback will want a verify first. Grant it TRIGGER on the database.");
    } else if (!opaque.isEmpty()) {
      findings.warn(
          "Tideway cannot read all that triggers of %s do, so cutback will want a verify first. Drop them at the cutover, unless they are needed."
              .formatted(some(opaque)));
    }
  }

  private void checkBudget(Shards reachable, Findings findings) {
    reachable.releaseIdle();
    Multimaps.index(reachable.all(), source -> source.config().server())
        .asMap()
        .forEach((server, shards) -> {
          // The connection that asks is one of those that a job would use.
          long free = shards.iterator().next().freeConnections() + 1;
          int forCopy = ConnectionLimits.forCopy(migration.settings()).perServer();
          long forReplication =
              (long) shards.size()
                  * ConnectionLimits.forReplication(migration.settings(), 1).perShard();
          if (forCopy > free) {
            findings.warn(
                "A copy may open %d connections to %s, which has %d free. Lower maxConnections, or raise the server's limit."
                    .formatted(forCopy, server, free));
          }
          if (forReplication > free) {
            findings.warn(
                "Replication may open %d connections to %s, which has %d free. Lower maxShardConnections, or raise the server's limit."
                    .formatted(forReplication, server, free));
          }
        });
  }

  private static String some(Collection<String> items) {
    return items.isEmpty()
        ? "nothing"
        : String.join(", ", Iterables.limit(items, MAX_NAMED))
            + (items.size() > MAX_NAMED ? " and " + (items.size() - MAX_NAMED) + " more" : "");
  }
}
