package dev.tideway.replicate;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.SpannerMetadata;
import dev.tideway.spanner.SpannerVersions;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Row;
import dev.tideway.spanner.stream.StreamRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Turns a record into its shards' changes. A row that changes shard is a delete there and an insert
 * here.
 */
final class Router {
  static final String ROWS_WITH_OLD_VALUES = "NEW_ROW_AND_OLD_VALUES";
  static final ImmutableSet<String> WHOLE_ROW_CAPTURE =
      ImmutableSet.of("NEW_ROW", ROWS_WITH_OLD_VALUES);

  private static final Duration RELOAD_INTERVAL = Duration.ofSeconds(1);

  private final Epoch epoch;
  private final ShardChooser chooser;
  private final Versions versions;
  private final boolean dropsForwardWrites;
  private final Map<String, Layout> layouts = new HashMap<>();
  private Instant loadedAt = Instant.MIN;

  /** Takes the changes. */
  interface Sink {
    void send(String shard, Change change);

    /** A change that has no shard. {@code unsteady} when another reading might find it one. */
    void store(Change change, boolean unsteady);
  }

  private record Layout(SpannerTable table, Set<String> columns) {}

  Router(Migration migration, Epoch epoch) {
    this(
        migration.settings(),
        epoch,
        new ShardChooser(migration),
        new SpannerVersions(migration.spanner()));
    migration.mappedTables().ifPresent(this::learn);
  }

  Router(Settings settings, Epoch epoch, ShardChooser chooser, Versions versions) {
    this.epoch = epoch;
    this.chooser = chooser;
    this.versions = versions;
    this.dropsForwardWrites = !settings.get(ReplicateSettings.FILTRATION).equals("none");
  }

  String firstShard() {
    return chooser.firstShard();
  }

  /** Whether a record is replicated at all. */
  boolean carries(StreamRecord.Data record) {
    return !record.mods().isEmpty()
        && !epoch.leftOutTables().contains(record.table())
        && !record.table().equals(SpannerMetadata.TABLE)
        && !(dropsForwardWrites
            && record.origin().tag().startsWith(SpannerDatabase.FORWARD_TAG_PREFIX));
  }

  void route(StreamRecord.Data record, Sink sink) {
    if (!carries(record)) {
      return;
    }
    Optional<SpannerTable> table = tableOf(record);
    boolean hasOld =
        record.operation() != Operation.INSERT && record.captureType().contains("OLD_");
    List<Change> undecided = new ArrayList<>();
    for (StreamRecord.Mod mod : record.mods()) {
      Change change =
          new Change(
              record.origin(),
              record.table(),
              record.operation(),
              mod.keys(),
              record.operation() == Operation.DELETE ? Row.EMPTY : mod.newValues(),
              hasOld ? mod.oldValues() : null,
              record.bytesColumns(),
              Change.Fate.APPLY,
              "");
      if (table.isEmpty()) {
        sink.store(
            change.fated(
                Change.Fate.REJECT,
                "Table " + record.table() + " has since been dropped from Spanner"),
            true);
      } else if (record.operation() == Operation.UPDATE
          && !WHOLE_ROW_CAPTURE.contains(record.captureType())) {
        sink.store(
            change.fated(
                Change.Fate.RETRY,
                "The record has only part of the row, as the stream's capture type was "
                    + record.captureType()),
            false);
      } else if (!route(table.get(), change, sink)) {
        undecided.add(change);
      }
    }
    if (!undecided.isEmpty()) {
      routeByEarlierVersions(table.orElseThrow(), undecided, sink);
    }
  }

  /** False when it takes the row's earlier version, which the change lacks. */
  private boolean route(SpannerTable table, Change change, Sink sink) {
    boolean deletes = change.operation() == Operation.DELETE;
    ShardChooser.Choice choice =
        chooser.choose(
            table, change.keys(), deletes ? change.oldValues().orElse(Row.EMPTY) : change.values());
    if (!choice.byKey() && change.operation() != Operation.INSERT && change.old() == null) {
      return false;
    }
    if (choice.byKey() || change.operation() != Operation.UPDATE) {
      deliver(choice, change, sink);
      return true;
    }
    ShardChooser.Choice before =
        chooser.choose(table, change.keys(), change.oldValues().orElseThrow());
    boolean stays = before.isShard() && choice.isShard() && before.shard().equals(choice.shard());
    if (!stays && (before.isShard() || before.fate() == Change.Fate.RETRY)) {
      deliver(before, change.asDelete(), sink);
    }
    deliver(choice, stays || !choice.isShard() ? change : change.asInsert(), sink);
    return true;
  }

  private void routeByEarlierVersions(SpannerTable table, List<Change> changes, Sink sink) {
    Optional<List<Row>> earlier =
        versions.byKey(
            changes.getFirst().justBefore(), table, Lists.transform(changes, Change::keys));
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      if (earlier.isEmpty()) {
        routeWithoutEarlierVersion(table, change, sink);
      } else if (!earlier.get().get(i).columns().isEmpty()) {
        checkState(route(table, change.knowing(earlier.get().get(i)), sink));
      } else if (change.operation() == Operation.UPDATE) {
        checkState(route(table, change.asInsert(), sink));
      }
    }
  }

  /** Whatever shard had the row must hear of it, however late it is read, so all of them do. */
  private void routeWithoutEarlierVersion(SpannerTable table, Change change, Sink sink) {
    Optional<ShardChooser.Choice> choice =
        change.operation() == Operation.DELETE
            ? Optional.empty()
            : Optional.of(chooser.choose(table, change.keys(), change.values()));
    choice.ifPresent(own -> deliver(own, change, sink));
    Change stray = change.asDelete().fated(Change.Fate.STRAY, "");
    chooser.shards().stream()
        .filter(shard -> choice.filter(own -> own.isShard() && own.shard().equals(shard)).isEmpty())
        .forEach(shard -> sink.send(shard, stray));
  }

  private static void deliver(ShardChooser.Choice choice, Change change, Sink sink) {
    if (choice.isShard()) {
      sink.send(choice.shard(), change);
    } else {
      sink.store(change.fated(choice.fate(), choice.why()), choice.fate() == Change.Fate.RETRY);
    }
  }

  /** Reads the schema again when a record that is later than the last reading does not fit it. */
  private Optional<SpannerTable> tableOf(StreamRecord.Data record) {
    Layout known = layouts.get(record.table());
    boolean unknown =
        known == null
            || !known.columns().containsAll(record.mods().getFirst().newValues().columns());
    if (unknown
        ? record.at().isAfter(loadedAt)
        : chooser.lacksShardColumn(requireNonNull(known).table())
            && record.at().isAfter(loadedAt.plus(RELOAD_INTERVAL))) {
      Instant now = versions.now();
      learn(versions.tables());
      loadedAt = now;
    }
    return Optional.ofNullable(layouts.get(record.table())).map(Layout::table);
  }

  private void learn(List<SpannerTable> tables) {
    for (SpannerTable table : tables) {
      layouts.put(
          table.name(),
          new Layout(table, table.columns().stream().map(SpannerColumn::name).collect(toSet())));
    }
  }
}
