package dev.tideway.replicate;

import dev.tideway.core.Threads;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Turns one shard's changes into writes, and sets aside those that give none. What a change lacks
 * is read from Spanner.
 */
final class Translation {
  private static final String VERSION_GONE =
      "The row's earlier values are unknown, as Spanner no longer keeps that version. Use the capture type "
          + Router.ROWS_WITH_OLD_VALUES;

  final List<Write> writes = new ArrayList<>();
  final List<Rejection> rejections = new ArrayList<>();
  final List<Change> filtered = new ArrayList<>();
  final List<Change> skipped = new ArrayList<>();
  final Set<Target> targets = new HashSet<>();

  private final ShardSchema schema;
  private final ToSource converter;
  private final Versions versions;

  /** Changes of one table at one time, by their places in the batch. */
  private record Lookup(Target target, Instant time, boolean earlier) {}

  Translation(ShardSchema schema, ToSource converter, Versions versions, List<Change> changes) {
    this.schema = schema;
    this.converter = converter;
    this.versions = versions;
    for (Change change : completed(changes)) {
      try {
        switch (change.fate()) {
          case APPLY, STRAY -> translate(change, schema.target(change.table()));
          case SKIP -> skipped.add(change);
          case REJECT, RETRY ->
              rejections.add(
                  new Rejection(change, change.why(), change.fate() == Change.Fate.RETRY));
        }
      } catch (ValueException | ToSource.UnfitException e) {
        rejections.add(new Rejection(change, String.valueOf(e.getMessage()), false));
      }
    }
  }

  private List<Change> completed(List<Change> changes) {
    Map<Lookup, List<Integer>> wanted = new HashMap<>();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      try {
        if (change.fate() != Change.Fate.APPLY) {
          continue;
        }
        Target target = schema.target(change.table());
        boolean deletes = change.operation() == Operation.DELETE;
        if (change.operation() != Operation.INSERT
            && (target.needsOldRows || (deletes && converter.isTransformed()))
            && (change.old() == null || target.needsGeneratedValues)) {
          wanted
              .computeIfAbsent(
                  new Lookup(target, change.justBefore(), true), _ -> new ArrayList<>())
              .add(i);
        }
        if (!deletes && target.needsGeneratedValues) {
          wanted
              .computeIfAbsent(
                  new Lookup(target, change.origin().commitTime(), false), _ -> new ArrayList<>())
              .add(i);
        }
      } catch (ValueException e) {
        // It is rejected in its turn.
      }
    }
    Change[] completed = changes.toArray(Change[]::new);
    Threads.mapInParallel(
        wanted.entrySet(),
        entry -> {
          Lookup lookup = entry.getKey();
          var found =
              versions.byKey(
                  lookup.time(),
                  lookup.target().mapping.spanner(),
                  entry.getValue().stream().map(at -> changes.get(at).keys()).toList());
          synchronized (completed) {
            for (int n = 0; n < entry.getValue().size(); n++) {
              int at = entry.getValue().get(n);
              completed[at] =
                  complete(
                      completed[at],
                      lookup.earlier(),
                      found.isPresent() ? Optional.of(found.get().get(n)) : Optional.empty());
            }
          }
          return entry;
        });
    return List.of(completed);
  }

  private static Change complete(Change change, boolean earlier, Optional<Row> version) {
    if (earlier) {
      return version.filter(row -> !row.columns().isEmpty()).map(change::knowing).orElse(change);
    }
    return version
        .map(row ->
            change.withValues(row.without(change.keys().columns()).overlaidWith(change.values())))
        .orElseGet(() ->
            change.fated(
                Change.Fate.RETRY,
                "The row's generated values are unknown, as Spanner no longer keeps that version"));
  }

  private void translate(Change change, Target target)
      throws ValueException, ToSource.UnfitException {
    targets.add(target);
    if (change.operation() == Operation.DELETE) {
      translateDelete(change, target);
      return;
    }
    requireSameTypes(change, target);
    Optional<ToSource.Converted> converted =
        converter.convert(target, change.keys(), change.values(), change.operation());
    if (converted.isEmpty()) {
      filtered.add(change);
      return;
    }
    SourceRow after = converted.get().row();
    boolean rekeyed = converted.get().rekeyed();
    boolean surelyOwn = target.isOwnedByKey(converted.get());
    if (change.operation() == Operation.INSERT || !(target.needsOldRows || rekeyed)) {
      boolean mayBeThere =
          target.match == Target.Match.SPANNER_KEY
              && !(target.isKeyless() && change.operation() == Operation.INSERT);
      writes.add(
          new Write(
              change,
              target,
              false,
              after,
              surelyOwn ? null : mayBeThere ? List.of(target.identity(after)) : List.of()));
      return;
    }
    Change known =
        change.old() != null || target.needsOldRows
            ? change
            : complete(
                change,
                true,
                versions
                    .byKey(change.justBefore(), target.mapping.spanner(), List.of(change.keys()))
                    .map(rows -> rows.getFirst()));
    if (known.old() == null) {
      rejections.add(new Rejection(change, VERSION_GONE, true));
      return;
    }
    Optional<SourceRow> before = earlierRow(known, target).map(ToSource.Converted::row);
    boolean inPlace =
        before.filter(row -> row.key(target.table).equals(after.key(target.table))).isPresent();
    if (before.isPresent() && !inPlace) {
      writes.add(
          new Write(known, target, true, before.get(), surelyOwn ? null : List.of(before.get())));
    }
    writes.add(
        new Write(
            known,
            target,
            false,
            after,
            surelyOwn ? null : inPlace ? forms(known, target, before.orElseThrow()) : List.of()));
  }

  private void translateDelete(Change change, Target target) throws ValueException {
    if (change.old() == null && target.needsOldRows) {
      throw new ValueException(VERSION_GONE);
    }
    Optional<ToSource.Converted> before;
    try {
      before =
          converter.convert(
              target, change.keys(), change.oldValues().orElse(Row.EMPTY), Operation.DELETE);
    } catch (ToSource.UnfitException neverThere) {
      return;
    }
    if (before.isEmpty()) {
      filtered.add(change);
    } else if (before.get().rekeyed()
        && change.old() == null
        && target.mapping.spanner().columns().size() > change.keys().columns().size()) {
      throw new ValueException(VERSION_GONE);
    } else {
      SourceRow row = before.get().row();
      writes.add(
          new Write(
              change,
              target,
              true,
              row,
              target.isOwnedByKey(before.get()) ? null : forms(change, target, row)));
    }
  }

  /** Empty when the source cannot have had it. */
  private Optional<ToSource.Converted> earlierRow(Change change, Target target)
      throws ValueException {
    try {
      return converter.convert(
          target, change.keys(), change.oldValues().orElseThrow(), Operation.DELETE);
    } catch (ToSource.UnfitException neverThere) {
      return Optional.empty();
    }
  }

  /** Spanner can turn a STRING column into BYTES and back, and on the wire both are text. */
  private static void requireSameTypes(Change change, Target target) throws ValueException {
    if (!target.hadBytesIn(change.bytesColumns(), change.values())) {
      throw new ValueException(
          "A column of " + change.table() + " has changed between STRING and BYTES since");
    }
  }

  private List<SourceRow> forms(Change change, Target target, SourceRow asDeleted) {
    return converter.storedForms(
        target, change.keys(), change.oldValues().orElse(Row.EMPTY), asDeleted);
  }
}
