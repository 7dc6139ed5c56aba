package dev.tideway.copy;

import com.google.common.base.Suppliers;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Scheduler;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Does the tasks of one plan of one run. What comes of each range goes into the ledger, not to the
 * caller.
 */
public final class CopyWorker {
  /** Well below the function's timeout and the task's dispatch deadline. */
  public static final Duration DEFAULT_BUDGET = Duration.ofMinutes(4);

  /** A row of 10 MB, in each of the forms that it takes on its way. */
  public static final long BYTES_PER_TASK = 96 << 20;

  private final Migration migration;
  private final TaskRunner tasks;
  private final CopyFiles files;
  private final RangeJob comparison;
  private final Supplier<List<SpannerTable>> spannerTables;
  private final Map<String, Supplier<SchemaMapping>> mappings = new ConcurrentHashMap<>();

  public CopyWorker(Migration migration, Duration budget, RangeJob comparison) {
    this.comparison = comparison;
    this.migration = migration;
    this.tasks = new TaskRunner(migration.metadata(), Scheduler.system(), budget, this::work);
    this.files = new CopyFiles(migration.settings(), migration.files());
    this.spannerTables = Suppliers.memoize(migration::spannerTables);
  }

  /** How many tasks this process has the memory for, whatever their rows. */
  public static int tasksThatFit() {
    return (int) Math.max(1, Runtime.getRuntime().maxMemory() / BYTES_PER_TASK);
  }

  /** Makes running tasks hand their ranges back after their current commits. */
  public void stop() {
    tasks.stop();
  }

  public void run(CopyTask task) {
    tasks.run(task);
  }

  private void work(Lease lease, BooleanSupplier timeIsUp) {
    if (!lease.step().writes()) {
      compare(lease, timeIsUp);
    } else if (lease.step().pass() == Step.Pass.TOGETHER) {
      copyKnot(lease);
    } else {
      copyRange(lease, timeIsUp);
    }
  }

  private void compare(Lease lease, BooleanSupplier timeIsUp) {
    comparison.work(
        new Assignment(
            lease,
            new RangeProgress(lease, files, List.of()),
            timeIsUp,
            shard -> mapping(migration.shards().get(shard), lease.range().table())));
  }

  private void copyKnot(Lease lease) {
    Source source = migration.shards().get(lease.range().shard());
    List<TableCopy> tables =
        lease.step().tables().keySet().stream()
            .map(table -> compile(source, lease.step(), table))
            .toList();
    RangeProgress progress = new RangeProgress(lease, files, tables);
    Knot knot = Knot.read(source, tables, migration.spanner().dialect());
    knot.write(new RowWriter(migration, false, lease::timeLeft));
    tables.forEach(table ->
        progress.count(
            table, knot.rows().stream().filter(row -> row.copy().equals(table)).toList()));
    progress.complete();
  }

  private void copyRange(Lease lease, BooleanSupplier timeIsUp) {
    Source source = migration.shards().get(lease.range().shard());
    Step step = lease.step();
    boolean scaffold = step.pass() == Step.Pass.SCAFFOLD;
    TableCopy table = compile(source, step, lease.range().table());
    RangeProgress progress = new RangeProgress(lease, files, List.of(table));
    RangeCutter.cut(lease, (keys, rows) -> source.keyAfter(table.table().source(), keys, rows));
    Consumer<List<CopyRow>> write = new RowWriter(migration, scaffold, lease::timeLeft)::write;
    if (!scaffold && !step.deferred().isEmpty()) {
      write = write.andThen(withdrawingScaffolds(lease, source));
    }
    new RangeCopier(migration.settings(), lease.scheduler(), table, scaffold, progress, write)
        .copy(source, lease.range(), timeIsUp);
  }

  /** Takes back what the first pass wrote of rows that the second has rejected. */
  private Consumer<List<CopyRow>> withdrawingScaffolds(Lease lease, Source source) {
    Scaffolds scaffolds =
        new Scaffolds(
            migration.spanner(),
            lease.runStart(),
            lease.step().tables().keySet().stream()
                .map(table -> mapping(source, table).spanner())
                .toList());
    return rows ->
        rows.stream()
            .filter(CopyRow::isRejected)
            .forEach(row -> scaffolds.withdraw(row, lease::askForAnotherRound, lease::timeLeft));
  }

  private TableCopy compile(Source source, Step step, String table) {
    return new TableCopy(
        migration,
        mapping(source, table),
        source.config().id(),
        step.deferred().getOrDefault(table, List.of()));
  }

  private TableMapping mapping(Source source, String table) {
    TableMapping mapping =
        mappings
            .computeIfAbsent(
                source.config().id(),
                shard ->
                    Suppliers.memoize(() ->
                        migration
                            .mapper()
                            .map(source.config(), source.readSchema(), spannerTables.get())))
            .get()
            .bySpannerName(table)
            .orElseThrow(() ->
                new TidewayException(
                    "Table " + table + " has gone from Spanner or from " + source.config() + "."));
    if (!mapping.problems().isEmpty()) {
      throw new PreflightException(mapping.problems());
    }
    return mapping;
  }
}
