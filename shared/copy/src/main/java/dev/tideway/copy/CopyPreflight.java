package dev.tideway.copy;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Suppliers;
import com.google.common.collect.Lists;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.plugin.Transformer;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.MappingSettings;
import dev.tideway.core.source.Shards;
import dev.tideway.core.store.LastCopy;
import dev.tideway.core.value.Rounding;
import dev.tideway.core.value.ValueKind;
import dev.tideway.spanner.Migration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Checks that a copy can work, and works out its steps. It writes nothing. */
public final class CopyPreflight implements Plan {
  private final Migration migration;
  private final Findings findings;
  private final Map<String, SchemaMapping> mappings;
  private final TableSelection selection;
  private final Set<String> mayNeedRounding = new TreeSet<>();
  private final List<Step> steps;
  private final Supplier<Optional<Ledger.Start>> resumedRunsStart =
      Suppliers.memoize(this::readResumedRunsStart);
  private @Nullable Set<String> filled;

  /** Throws {@link PreflightException} with every problem that it finds. */
  public CopyPreflight(Migration migration) {
    this(migration, migration.mapEveryShard(), new Findings());
  }

  /**
   * For the shards that are mapped. What it finds stays in {@code findings}, also when it throws.
   */
  public CopyPreflight(
      Migration migration, Map<String, SchemaMapping> mappings, Findings findings) {
    this.migration = migration;
    this.mappings = mappings;
    this.findings = findings;
    this.selection = new TableSelection(migration.settings(), mappings.values(), findings);
    Map<String, Long> estimates = new HashMap<>();
    mappings.forEach((shard, mapping) -> {
      mapping.problems().forEach(findings::problem);
      warnOfUnknown(mapping.unknownNames());
      selection.selected.forEach((name, table) ->
          mapping
              .bySpannerName(name)
              .ifPresentOrElse(
                  own -> {
                    check(own, shard);
                    estimates.merge(name, own.source().estimatedRows(), Long::sum);
                  },
                  () ->
                      findings.problem(
                          "Table %s is missing from %s, or hidden from its user. Create it there, or leave it out with --tables."
                              .formatted(
                                  table.source().name(), migration.shards().get(shard).config()))));
    });
    LeftOut.summarise(selection.surprises()).forEach(findings::warn);
    warnOfRounding();
    findings.refuseIfAnyProblem();
    estimates.replaceAll((table, rows) -> rows / mappings.size());
    steps = StepPlanner.plan(selection.selected, estimates, whatShapesRows());
    steps.stream()
        .filter(step -> step.pass() == Step.Pass.TOGETHER)
        .forEach(this::checkFitsOneCommit);
    findings.refuseIfAnyProblem();
    warnOfEarlierCopy();
  }

  @Override
  public List<String> warnings() {
    return findings.warnings();
  }

  @Override
  public Migration migration() {
    return migration;
  }

  @Override
  public List<Step> steps() {
    return steps;
  }

  @Override
  public List<LeftOut> leftOut() {
    return List.copyOf(selection.leftOut);
  }

  /**
   * Whether it may overwrite rows that Spanner had at some time: the tables of a run that began
   * later and is resumed count as they were then.
   */
  public boolean mayOverwrite(Instant time) {
    return resumedRunsStart
        .get()
        .filter(start -> start.at().isAfter(time))
        .map(start -> !start.filled().isEmpty())
        .orElseGet(this::findsRows);
  }

  private boolean findsRows() {
    if (filled == null) {
      filled = migration.spanner().withRows(selection.selected.keySet());
    }
    return !filled.isEmpty();
  }

  @Override
  public Set<String> tablesFoundFilled() {
    return Objects.requireNonNullElse(filled, Set.of());
  }

  /** Of the unfinished run that this copy would resume. */
  private Optional<Ledger.Start> readResumedRunsStart() {
    return migration.settings().get(Catalog.RESTART)
        ? Optional.empty()
        : migration
            .metadata()
            .read(view ->
                Planning.unfinishedRun(view, Planning.jobOf(migration))
                    .map(run -> new Ledger(run).load(view).start()));
  }

  /** Deleting would be wrong: the rows may be another source's, or the application's. */
  private void warnOfEarlierCopy() {
    if (LastCopy.end(migration.metadata(), migration.settings()).isPresent()
        && resumedRunsStart.get().isEmpty()
        && findsRows()) {
      findings.warn(
          "Spanner has rows from an earlier copy, and a copy deletes none. To remove those that the source no longer has, run tideway verify --repair=spanner.");
    }
  }

  /**
   * A run that resumes with any of these changed starts its tables over, so that none is copied in
   * two ways.
   */
  private String whatShapesRows() {
    return Stream.of(
                MappingSettings.TIME_ZONE,
                MappingSettings.ALLOW_ROUNDING,
                MappingSettings.TRANSFORMER_PARAMETERS,
                CopySettings.AVRO_DIRECTORY)
            .map(setting -> migration.settings().find(setting).toString())
            .collect(joining())
        + migration.transformer().map(Transformer::fingerprint).orElse("");
  }

  private void check(TableMapping table, String shard) {
    table.problems().forEach(findings::problem);
    // A transformer may give what the source cannot.
    Consumer<String> unlessTransformed =
        migration.transformer().isPresent()
            ? text ->
                findings.warn(text + " Its rows are rejected unless the transformer fills it.")
            : findings::problem;
    table.typeProblems().forEach(unlessTransformed);
    RowFormat format = new TableCopy(migration, table, shard, List.of()).usualFormat();
    for (SpannerColumn column : table.spanner().columns()) {
      String name = table.spanner().name() + "." + column.name();
      boolean lacksKeyPart = format.missingKeyParts().contains(column.name());
      if (!lacksKeyPart && (column.generated() || format.columns().contains(column))) {
        continue;
      }
      if (table.isShardColumn(column) && (lacksKeyPart || !column.nullable())) {
        unlessTransformed.accept(
            name + " needs a shard id. Add logicalShardId to the connection file.");
      } else if (lacksKeyPart) {
        unlessTransformed.accept(
            name
                + " is part of Spanner's key, but the source gives it no value, so a retry could not find its row. Change the key, or use a column synth_id STRING(50).");
      } else if (!column.nullable() && !column.hasDefault()) {
        unlessTransformed.accept(
            name
                + " is NOT NULL in Spanner, and the source has no such column. Give it a default, or make it nullable.");
      } else if (migration.transformer().isEmpty()) {
        selection.leftOut.add(new LeftOut(name, "only Spanner has it"));
      }
    }
    String source = table.source().name() + ".";
    table
        .leftOut()
        .forEach((column, reason) -> selection.leftOut.add(new LeftOut(source + column, reason)));
    warnOfUnknown(Lists.transform(table.unknownNames(), source::concat));
    for (ColumnMapping column : table.columns()) {
      SourceType type = column.source().type();
      if (column.spanner().generated() && !column.source().generated()) {
        selection.leftOut.add(new LeftOut(source + column.source().name(), "Spanner generates it"));
      } else if (type.kind() == ValueKind.DECIMAL
          && Rounding.mayBeNeeded(type.capacity(), column.spanner().type())) {
        mayNeedRounding.add(source + column.source().name());
      }
    }
  }

  private void warnOfUnknown(List<String> names) {
    if (!names.isEmpty()) {
      findings.warn(
          "The mapping names what the source does not have: " + String.join(", ", names) + ".");
    }
  }

  private void warnOfRounding() {
    if (!mayNeedRounding.isEmpty()) {
      findings.warn(
          "These columns can hold more digits than Spanner's keep: %s. %s"
              .formatted(
                  String.join(", ", mayNeedRounding),
                  migration.mapper().values().rounds()
                      ? "Such values will be rounded."
                      : "Such rows will be rejected; make the columns STRING, or give --allowRounding."));
    }
  }

  private void checkFitsOneCommit(Step step) {
    new Shards(mappings.keySet().stream().map(migration.shards()::get).toList())
        .check(
            findings,
            source -> {
              String shard = source.config().id();
              SchemaMapping mapping = requireNonNull(mappings.get(shard));
              List<TableCopy> tables =
                  step.tables().keySet().stream()
                      .map(table ->
                          new TableCopy(
                              migration,
                              mapping.bySpannerName(table).orElseThrow(),
                              shard,
                              List.of()))
                      .toList();
              return Knot.read(source, tables, migration.spanner().dialect()).rows().size();
            });
  }
}
