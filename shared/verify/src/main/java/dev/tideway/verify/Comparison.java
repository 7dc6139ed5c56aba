package dev.tideway.verify;

import com.google.common.base.Suppliers;
import dev.tideway.copy.Assignment;
import dev.tideway.copy.RangeJob;
import dev.tideway.replicate.ShardChooser;
import dev.tideway.replicate.ShardClock;
import dev.tideway.spanner.Migration;
import java.util.function.Function;
import java.util.function.Supplier;

/** Compares the ranges that a {@link VerifyPlan} has laid out. */
public final class Comparison implements RangeJob {
  private final Migration migration;
  private final Supplier<ShardChooser> chooser;

  public Comparison(Migration migration) {
    this.migration = migration;
    this.chooser = Suppliers.memoize(() -> new ShardChooser(migration));
  }

  @Override
  public void work(Assignment assignment) {
    ShardClock clock = new ShardClock(migration);
    Function<String, TableSides> sides =
        shard -> new TableSides(migration, chooser.get(), assignment.tableOn(shard), shard);
    switch (assignment.pass()) {
      case SOURCE_ROWS ->
          new SourceRows(migration, sides.apply(assignment.shard()), clock).compare(assignment);
      case SPANNER_ROWS -> new SpannerRows(migration, chooser.get(), clock, assignment).compare();
      case WHOLE_TABLE ->
          new WholeTable(
                  migration,
                  chooser.get(),
                  clock,
                  migration.shards().ids().stream().map(sides).toList())
              .compare(assignment);
      case ROWS, SCAFFOLD, TOGETHER ->
          throw new IllegalArgumentException("A comparison writes nothing");
    }
  }
}
