package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import dev.tideway.core.Halving;
import dev.tideway.core.OutageException;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.TooMuchException;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Versions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Makes some rows of each shard equal to Spanner as of the shard's checkpoint, under the
 * checkpoint's lock.
 */
final class ShardReplay {
  private final Settings settings;
  private final ShardViews views;
  private final ShardChooser chooser;
  private final Versions versions;
  private final Epoch epoch;
  private final RestoreDoubts doubts;
  private final Arrivals arrivals;
  private final Map<String, String> unreachable = new ConcurrentHashMap<>();

  /** What came of one shard's changes. Those that it does not name were applied. */
  record Outcomes(List<Rejection> rejections, List<Change> filtered, List<MovedValues> departing) {}

  /**
   * What the changes' letters have to do with rows that change shard.
   *
   * @param arriving for those whose rows have moved to this shard
   * @param mayCarry those whose letters can take along the values of a row that has left it
   */
  record Moves(Map<Change, MovedValues> arriving, Predicate<Change> mayCarry) {}

  ShardReplay(Migration migration, ShardChooser chooser, Versions versions, Epoch epoch) {
    this.settings = migration.settings();
    this.views = new ShardViews(migration);
    this.chooser = chooser;
    this.versions = versions;
    this.epoch = epoch;
    this.doubts = new RestoreDoubts(migration.metadata(), settings);
    this.arrivals = new Arrivals(migration.metadata(), settings);
  }

  /** A shard that is down must not keep the others' letters waiting, so it is tried only once. */
  Outcomes mend(String shard, List<Change> changes, Moves moves) {
    String trouble = unreachable.get(shard);
    if (trouble == null) {
      try {
        return lockAndMend(views.get(shard, epoch), changes, moves);
      } catch (OutageException | ShardSchema.MismatchException e) {
        views.forget(shard);
        trouble = TidewayException.describe(e);
        if (e instanceof OutageException) {
          unreachable.put(shard, trouble);
        }
      }
    }
    return new Outcomes(waiting(changes, trouble), List.of(), List.of());
  }

  private static List<Rejection> waiting(Collection<Change> changes, String cause) {
    return changes.stream().map(change -> new Rejection(change, cause, true)).toList();
  }

  private Outcomes lockAndMend(ShardViews.View view, List<Change> changes, Moves moves) {
    try {
      return view.source()
          .transact(
              StreamState.checkpointId(settings, view.source().config().id()),
              false,
              lock -> mendLocked(lock, view, changes, moves));
    } catch (TooMuchException e) {
      if (changes.size() == 1) {
        throw e;
      }
      Outcomes both = new Outcomes(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
      for (List<Change> half : Halving.halves(changes)) {
        Outcomes own = lockAndMend(view, half, moves);
        both.rejections().addAll(own.rejections());
        both.filtered().addAll(own.filtered());
        both.departing().addAll(own.departing());
      }
      return both;
    }
  }

  private Outcomes mendLocked(
      ShardLock lock, ShardViews.View view, List<Change> changes, Moves moves) {
    ShardConfig shard = view.source().config();
    Checkpoint checkpoint = epoch.standing(lock.checkpoint());
    if (checkpoint.sealed()) {
      throw new PreflightException(
          "Cutback has sealed " + shard + ", so Tideway writes nothing more to it.");
    }
    // Until the shard has passed a change, the stream may yet reject it again.
    ListMultimap<Boolean, Change> ahead =
        Multimaps.index(
            changes, change -> change.origin().commitTime().isAfter(checkpoint.through()));
    List<Rejection> rejections =
        new ArrayList<>(
            waiting(
                ahead.get(true), "Replication to " + shard + " has not reached this change yet"));

    // Where the latest write stands, only the present outdoes whatever spoilt the row.
    Instant asOf = view.source().hasTransactions() ? checkpoint.through() : versions.now();
    Mending mending = new Mending(lock, view, chooser, versions, asOf, moves.mayCarry);
    List<SourceTable> touched = new ArrayList<>();
    Multimaps.index(ahead.get(false), Change::table)
        .asMap()
        .forEach((table, own) -> {
          try {
            Target target = view.schema().target(table);
            touched.add(target.table);
            mending.add(target, List.copyOf(own));
          } catch (ValueException | ShardSchema.MismatchException e) {
            rejections.addAll(waiting(own, String.valueOf(e.getMessage())));
          }
        });
    List<MovedValues> due =
        arrivals.due(
            ahead.get(false).stream()
                .filter(moves.arriving::containsKey)
                .map(moves.arriving::get)
                .toList());
    due.forEach(mending::place);
    for (Rejection rejection :
        Iterables.concat(
            mending.rejections,
            Applier.applyAsOne(lock, view.schema().sourceTables(), mending.writes, asOf))) {
      rejections.add(rejection);
      for (Change follower : mending.followers.get(rejection.change())) {
        rejections.add(new Rejection(follower, rejection.cause(), rejection.curable()));
      }
    }
    if (!lock.isCurrent(touched)) {
      throw new ShardSchema.MismatchException("The schema of " + shard + " is changing.");
    }
    Set<Change> rejected = rejections.stream().map(Rejection::change).collect(toSet());
    arrivals.note(due.stream().filter(moved -> !rejected.contains(moved.change())).toList(), asOf);
    if (epoch.hasStream() && rejected.size() < changes.size()) {
      doubts.commitMend(shard.id(), lock, checkpoint);
    } else {
      lock.commit(Optional.empty());
    }
    return new Outcomes(rejections, mending.filtered, mending.departing);
  }
}
