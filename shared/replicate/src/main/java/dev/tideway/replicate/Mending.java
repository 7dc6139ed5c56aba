package dev.tideway.replicate;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Works out the writes that make some rows of a shard equal to Spanner at one time. A change only
 * says which rows: the one with its Spanner key, and those under the source keys that it had.
 */
final class Mending {
  final List<Write> writes = new ArrayList<>();
  final List<Rejection> rejections = new ArrayList<>();
  final List<Change> filtered = new ArrayList<>();

  /** Of rows that stay in this shard until their letters hold these. */
  final List<MovedValues> departing = new ArrayList<>();

  private final ShardLock shard;
  private final ShardViews.View view;
  private final ShardChooser chooser;
  private final Versions versions;
  private final Instant time;
  private final Predicate<Change> mayCarry;
  private final Map<List<Object>, Change> planned = new HashMap<>();

  /** For each change whose row this shard has, the row as Spanner gives it. */
  private final Map<Change, Write> livingRows = new HashMap<>();

  /** Changes whose rows another change's writes mend, and whose outcome is that one's. */
  final ListMultimap<Change, Change> followers = ArrayListMultimap.create();

  /** {@code mayCarry} tells the changes whose letters can take a moved row's values along. */
  Mending(
      ShardLock shard,
      ShardViews.View view,
      ShardChooser chooser,
      Versions versions,
      Instant time,
      Predicate<Change> mayCarry) {
    this.mayCarry = mayCarry;
    this.shard = shard;
    this.view = view;
    this.chooser = chooser;
    this.versions = versions;
    this.time = time;
  }

  void add(Target target, List<Change> changes) {
    SpannerTable table = target.mapping.spanner();
    List<Row> keys = Lists.transform(changes, Change::keys);
    if (target.isKeyless() && versions.byKey(time, table, keys.subList(0, 1)).isEmpty()) {
      // A later row, written now, would be written again by the stream.
      changes.forEach(change ->
          rejections.add(
              new Rejection(
                  change,
                  "Spanner no longer keeps the version at the shard's checkpoint. Let replication catch up first",
                  true)));
      return;
    }
    List<Row> rows = read(at -> versions.byKey(at, table, keys));
    for (int i = 0; i < changes.size(); i++) {
      try {
        add(target, changes.get(i), rows.get(i));
      } catch (ValueException | ToSource.UnfitException e) {
        rejections.add(new Rejection(changes.get(i), String.valueOf(e.getMessage()), false));
      } catch (RowException e) {
        rejections.add(
            new Rejection(changes.get(i), String.valueOf(e.getMessage()), e.isCurable()));
      }
    }
  }

  /** Once Spanner no longer keeps the version, the present is the nearest. */
  private List<Row> read(Function<Instant, Optional<List<Row>>> lookUp) {
    return lookUp.apply(time).or(() -> lookUp.apply(versions.now())).orElseThrow();
  }

  private void add(Target target, Change change, Row current)
      throws ValueException, ToSource.UnfitException, RowException {
    boolean here = isHere(target, current);
    Operation event = change.operation() == Operation.INSERT ? Operation.INSERT : Operation.UPDATE;
    Optional<ToSource.Converted> living = here ? convert(target, current, event) : Optional.empty();
    if (here && living.isEmpty()) {
      filtered.add(change);
      return;
    }
    boolean byKeyAlone = target.match == Target.Match.KEY && !view.converter().isTransformed();
    List<Row> images = new ArrayList<>(here ? List.of(current) : List.of());
    if (!(here && byKeyAlone)) {
      change.oldValues().map(change.keys()::overlaidWith).ifPresent(images::add);
      if (change.operation() != Operation.DELETE
          || (change.old() == null && !target.needsOldRows)) {
        images.add(change.keys().overlaidWith(change.values()));
      }
    }
    int first = writes.size();
    for (Row image : images) {
      Optional<ToSource.Converted> identity =
          image.equals(current) && here
              ? living.map(row -> new ToSource.Converted(target.identity(row.row()), row.rekeyed()))
              : earlier(target, image, living.isPresent());
      if (identity.isPresent()) {
        boolean rekeyed = identity.get().rekeyed();
        List<SourceRow> inSpanner =
            target.match == Target.Match.KEY || rekeyed
                ? living.stream().map(ToSource.Converted::row).toList()
                : candidates(target, image);
        List<String> key = target.mapping.spanner().key();
        for (SourceRow form :
            view.converter()
                .storedForms(target, image.only(key), image.without(key), identity.get().row())) {
          mend(
              target, change, form, inSpanner, rekeyed && target.match == Target.Match.SPANNER_KEY);
        }
      }
    }
    if (!here && !current.columns().isEmpty() && mayCarry.test(change)) {
      holdBackDeparture(change, writes.subList(first, writes.size()));
    }
    if (living.isPresent() && !target.isKeyless()) {
      keepSourceOnlyValues(writes.subList(first, writes.size()), living.get().row());
      livingRows.put(change, new Write(change, target, false, living.get().row(), null));
    }
    if (change.operation() != Operation.INSERT && change.old() == null && target.needsOldRows) {
      rejections.add(
          new Rejection(
              change,
              "The row's earlier values are unknown, so the source may still have them. Check with tideway verify, then delete this letter",
              false));
    }
  }

  /** Adds moved values to the write of their row, once their change was added. */
  void place(MovedValues moved) {
    Change change = moved.change();
    Write living = livingRows.get(change);
    if (living == null) {
      if (!filtered.contains(change)
          && rejections.stream().noneMatch(other -> other.change().equals(change))) {
        rejections.add(
            new Rejection(change, "The row has yet to reach " + view.source().config(), true));
      }
      return;
    }
    try {
      Map<SourceColumn, @Nullable Object> values = moved.valuesFor(living.target(), living.row());
      RowKey key = living.key();
      writes.replaceAll(write ->
          write.target().equals(living.target()) && !write.isDelete() && write.key().equals(key)
              ? write.carrying(values)
              : write);
    } catch (ValueException e) {
      rejections.add(new Rejection(change, String.valueOf(e.getMessage()), false));
    }
  }

  /** A row that lives on in another shard is not deleted with values that only it has. */
  private void holdBackDeparture(Change change, List<Write> own) {
    Change leaving = change.asDelete();
    Departures departures =
        new Departures(
            shard,
            own.stream()
                .map(write ->
                    new Write(
                        leaving, write.target(), write.isDelete(), write.row(), write.owners()))
                .toList());
    for (Rejection refused : departures.rejections) {
      rejections.add(new Rejection(change, refused.cause(), refused.curable()));
      own.clear();
    }
    for (MovedValues moved : departures.moved) {
      departing.add(new MovedValues(change, moved.texts()));
      rejections.add(new Rejection(change, ChangeLetters.MOVED, true));
      own.clear();
    }
  }

  /** Of one change's writes: the living row takes them from a key that it has left. */
  private void keepSourceOnlyValues(List<Write> own, SourceRow living) throws RowException {
    for (Write departure : own.stream().filter(Rekeying::leavesValues).toList()) {
      if (own.getFirst()
          .row()
          .key(departure.target().table)
          .equals(living.key(departure.target().table))) {
        try {
          own.set(0, Rekeying.carry(shard, departure, own.getFirst()));
        } catch (RowException e) {
          own.clear();
          throw e;
        }
      }
    }
  }

  private boolean isHere(Target target, Row row) throws RowException {
    if (row.columns().isEmpty()) {
      return false;
    }
    ShardChooser.Choice choice = chooser.choose(target.mapping.spanner(), row);
    if (choice.fate() == Change.Fate.RETRY) {
      throw new RowException(choice.why(), true);
    }
    return choice.isShard() && choice.shard().equals(view.source().config().id());
  }

  private Optional<ToSource.Converted> convert(Target target, Row row, Operation event)
      throws ValueException, ToSource.UnfitException {
    List<String> key = target.mapping.spanner().key();
    return view.converter().convert(target, row.only(key), row.without(key), event);
  }

  /**
   * Empty when the source cannot have had it. The transformer may refuse an image, as it did at the
   * time, if the row has since got past it.
   */
  private Optional<ToSource.Converted> earlier(Target target, Row image, boolean superseded)
      throws ValueException {
    try {
      return convert(target, image, Operation.DELETE);
    } catch (ToSource.UnfitException neverThere) {
      return Optional.empty();
    } catch (ValueException e) {
      if (superseded) {
        return Optional.empty();
      }
      throw e;
    }
  }

  /**
   * The rows of this shard that Spanner has under an image's source key or, without one, with its
   * values.
   */
  private List<SourceRow> candidates(Target target, Row image) throws ValueException, RowException {
    List<String> columns =
        target.mapping.columns().stream()
            .filter(column ->
                target.isKeyless()
                    ? target.identifies(column.source())
                    : target.table.key().contains(column.source().name()))
            .map(column -> column.spanner().name())
            .filter(image::has)
            .toList();
    List<SourceRow> rows = new ArrayList<>();
    for (Row row :
        read(at -> versions.like(at, target.mapping.spanner(), List.of(image.only(columns))))) {
      try {
        if (isHere(target, row)) {
          Optional<ToSource.Converted> updated = convert(target, row, Operation.UPDATE);
          (updated.isPresent() ? updated : convert(target, row, Operation.INSERT))
              .ifPresent(converted -> rows.add(converted.row()));
        }
      } catch (ToSource.UnfitException e) {
        if (!target.isKeyless()) {
          throw new RowException(String.valueOf(e.getMessage()), true);
        }
      }
    }
    return rows;
  }

  /**
   * With {@code rivalsUnknown}, another row of Spanner may have the key, so the source's row must
   * say whose it is.
   */
  private void mend(
      Target target,
      Change change,
      SourceRow identity,
      List<SourceRow> inSpanner,
      boolean rivalsUnknown)
      throws RowException {
    List<Object> name =
        List.of(
            target,
            target.isKeyless() || rivalsUnknown ? identity.asKey() : identity.key(target.table));
    Change earlier = planned.get(name);
    if (earlier != null) {
      followers.put(earlier, change);
      return;
    }
    if (target.isKeyless()) {
      // Only a shard with transactions has tables without a key.
      mendCount((ShardTransaction) shard, target, identity, inSpanner);
    } else {
      List<SourceRow> owners =
          inSpanner.stream()
              .filter(row -> row.key(target.table).equals(identity.key(target.table)))
              .toList();
      if (owners.size() > 1) {
        throw new RowException(
            owners.size() + " rows of Spanner have the same key in the source", true);
      }
      writes.add(
          new Write(
              change,
              target,
              owners.isEmpty(),
              owners.isEmpty() ? identity : owners.getFirst(),
              rivalsUnknown ? List.of(identity) : null));
    }
    planned.put(name, change);
  }

  /** Identical rows cannot be told apart, so their number is made right. */
  private static void mendCount(
      ShardTransaction transaction, Target target, SourceRow identity, List<SourceRow> inSpanner)
      throws RowException {
    List<SourceRow> wanted =
        inSpanner.stream()
            .filter(row -> row.columns().containsAll(identity.columns()) && row.includes(identity))
            .toList();
    ShardTransaction.Writes correction =
        () -> {
          long stored = transaction.count(target.table, identity);
          for (long n = stored; n > wanted.size(); n--) {
            transaction.requireUnreferred(target.table, identity, target.cascades);
            transaction.changeOne(target.table, identity, Optional.empty());
          }
          if (stored < wanted.size()) {
            transaction.upsert(target.table, wanted.subList((int) stored, wanted.size()));
          } else if (target.match == Target.Match.SPANNER_KEY && !wanted.isEmpty()) {
            transaction.changeOne(target.table, identity, Optional.of(wanted.getFirst()));
          }
        };
    transaction.attempt(() -> TriggerEffects.undoing(transaction, target, List.of(), correction));
  }
}
