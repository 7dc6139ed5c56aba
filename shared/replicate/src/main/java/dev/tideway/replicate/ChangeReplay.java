package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.Suppliers;
import com.google.common.collect.HashBasedTable;
import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import com.google.common.collect.SetMultimap;
import com.google.common.collect.Table;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Threads;
import dev.tideway.core.replay.Letter;
import dev.tideway.core.replay.Replayer;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerVersions;
import dev.tideway.spanner.Versions;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Tries replication's dead letters again. A letter's values may be stale, so they are never
 * applied: its key is routed again, and made equal to Spanner as of the shard's checkpoint, under
 * the checkpoint's lock.
 */
public final class ChangeReplay implements Replayer {
  /** The lock is held for as long as these take. */
  private static final int MAX_LETTERS_AT_ONCE = 2000;

  private static final Instant REPAIR_TIME = Instant.EPOCH;

  private final Migration migration;
  private final Versions versions;
  private final Supplier<ShardChooser> chooser;
  private final Supplier<ShardReplay> shards;
  private final Supplier<NameMatcher<SpannerTable>> tables;

  public ChangeReplay(Migration migration) {
    this.migration = migration;
    this.versions = new SpannerVersions(migration.spanner());
    this.chooser = Suppliers.memoize(() -> new ShardChooser(migration));
    this.shards =
        Suppliers.memoize(() -> new ShardReplay(migration, chooser.get(), versions, readEpoch()));
    this.tables = Suppliers.memoize(() -> new NameMatcher<>(versions.tables(), SpannerTable::name));
  }

  @Override
  public boolean recognises(JsonNode message) {
    return message.path(ChangeLetters.TABLE).isString() && message.path("mod").isObject();
  }

  @Override
  public String filteredDirectory() {
    return migration.settings().replicateFolder(ReplicateSettings.FILTERED_FOLDER);
  }

  /**
   * Before Tideway has replicated anything, as with the template's letters, the shards stand at the
   * present.
   */
  private Epoch readEpoch() {

    Optional<Epoch> stored = new StreamState(migration.metadata(), migration.settings()).epoch();
    if (stored.isPresent() && !stored.get().routesAs(migration)) {
      throw new PreflightException(
          "The shards or their routing differ from those of the replication. Give replay the same settings.");
    }
    return stored.orElseGet(() -> {
      Map<String, Set<String>> leftOut = new HashMap<>();
      migration
          .mapEveryShard()
          .values()
          .forEach(mapping ->
              mapping
                  .tables()
                  .forEach(table ->
                      leftOut.put(
                          table.spanner().name(),
                          table.spannerOnlyColumns().stream()
                              .map(SpannerColumn::name)
                              .collect(toSet()))));
      migration
          .shards()
          .all()
          .forEach(source ->
              source.ensureCheckpointTable(
                  StreamState.checkpointId(migration.settings(), source.config().id())));
      return Epoch.beforeReplication(versions.now(), leftOut);
    });
  }

  @Override
  public void retry(List<Letter> letters) {
    ShardReplay replay = shards.get();
    for (List<Letter> some : Lists.partition(letters, MAX_LETTERS_AT_ONCE)) {
      Round round = new Round();
      some.forEach(letter -> read(letter, round));
      Multimaps.index(round.subjects.keySet(), Change::table)
          .asMap()
          .forEach((table, changes) ->
              route(tables.get().find(table).orElseThrow(), List.copyOf(changes), round));
      Threads.mapInParallel(
              round.byShard.keySet(),
              shard ->
                  replay.mend(
                      shard,
                      List.copyOf(round.byShard.get(shard)),
                      new ShardReplay.Moves(round.arriving.row(shard), round::mayCarry)))
          .forEach(outcomes -> settle(outcomes, round.subjects));
      round.subjects.values().stream()
          .filter(letter -> letter.outcome() == Letter.Outcome.UNTRIED)
          .forEach(letter -> letter.settle(Letter.Outcome.APPLIED));
    }
  }

  /** Letters that are tried together, and where their changes go. */
  private static final class Round {
    final ListMultimap<Change, Letter> subjects = LinkedListMultimap.create();
    final SetMultimap<String, Change> byShard = LinkedHashMultimap.create();
    final Map<Change, MovedValues> moved = new HashMap<>();
    final Table<String, Change, MovedValues> arriving = HashBasedTable.create();

    /** Not a repair's, as a row on the wrong shard may be a stale twin; nor a plain delete's. */
    boolean mayCarry(Change change) {
      return !moved.containsKey(change)
          && !change.origin().commitTime().equals(REPAIR_TIME)
          && (change.operation() != Operation.DELETE || change.leavesItsShard());
    }
  }

  private void read(Letter letter, Round round) {
    JsonNode message = letter.message();
    try {
      String name = message.path(ChangeLetters.TABLE).asString("");
      Change change =
          ChangeLetters.read(
              message,
              tables
                  .get()
                  .find(name)
                  .orElseThrow(() -> new ValueException("Spanner has no table " + name)));
      round.subjects.put(change, letter);
      ChangeLetters.readMoved(message, change).ifPresent(values -> round.moved.put(change, values));
      String shard = message.path(ChangeLetters.SHARD).asString("");
      if (migration.shards().ids().contains(shard)) {
        round.byShard.put(shard, change);
      }
    } catch (ValueException e) {
      letter.keep(String.valueOf(e.getMessage()), false);
    }
  }

  /**
   * A letter that makes a replay mend a row that differs. Either image may be empty, but not both.
   */
  public static DeadLetter letterFor(
      SpannerTable table, String shard, Row inSource, Row inSpanner) {
    Operation operation =
        inSpanner.columns().isEmpty()
            ? Operation.DELETE
            : inSource.columns().isEmpty() ? Operation.INSERT : Operation.UPDATE;
    Row keys = (operation == Operation.DELETE ? inSource : inSpanner).only(table.key());
    return ChangeLetters.of(
        Change.of(
            new Origin(REPAIR_TIME, "", "", 0, ""),
            table.name(),
            operation,
            keys,
            inSpanner.without(table.key()),
            operation == Operation.INSERT ? null : inSource.without(table.key())),
        shard,
        "");
  }

  /** Every shard that had the row, by the letter, or has it now. */
  private void route(SpannerTable table, List<Change> changes, Round round) {
    List<Row> present =
        versions.byKey(versions.now(), table, Lists.transform(changes, Change::keys)).orElseThrow();
    for (int i = 0; i < changes.size(); i++) {
      Change change = changes.get(i);
      Function<Row, ShardChooser.Choice> choose =
          values -> chooser.get().choose(table, change.keys(), values);
      ShardChooser.Choice earlier = choose.apply(change.oldValues().orElse(change.values()));
      if (!earlier.byKey() && change.operation() != Operation.INSERT && change.old() == null) {
        migration.shards().ids().forEach(shard -> round.byShard.put(shard, change));
      }
      Optional<ShardChooser.Choice> now =
          Optional.of(present.get(i))
              .filter(row -> !row.columns().isEmpty())
              .map(row -> choose.apply(row.without(table.key())));
      Stream.concat(Stream.of(earlier, choose.apply(change.values())), now.stream())
          .filter(ShardChooser.Choice::isShard)
          .forEach(choice -> round.byShard.put(choice.shard(), change));
      MovedValues moved = round.moved.get(change);
      if (moved != null) {
        now.filter(ShardChooser.Choice::isShard)
            .ifPresent(choice -> round.arriving.put(choice.shard(), change, moved));
      }
      now.filter(choice -> !choice.isShard())
          .or(() -> Optional.of(earlier).filter(choice -> choice.fate() == Change.Fate.RETRY))
          .ifPresent(choice ->
              round
                  .subjects
                  .get(change)
                  .forEach(letter -> {
                    if (choice.fate() == Change.Fate.SKIP) {
                      letter.settle(Letter.Outcome.FILTERED);
                    } else {
                      letter.keep(choice.why(), choice.fate() == Change.Fate.RETRY);
                    }
                  }));
    }
  }

  private static void settle(ShardReplay.Outcomes outcomes, ListMultimap<Change, Letter> subjects) {
    for (Change change : outcomes.filtered()) {
      subjects.get(change).forEach(letter -> letter.settle(Letter.Outcome.FILTERED));
    }
    for (MovedValues moved : outcomes.departing()) {
      subjects.get(moved.change()).forEach(letter -> ChangeLetters.carry(letter, moved));
    }
    for (Rejection rejection : outcomes.rejections()) {
      subjects
          .get(rejection.change())
          .forEach(letter -> letter.keep(rejection.cause(), rejection.curable()));
    }
  }
}
