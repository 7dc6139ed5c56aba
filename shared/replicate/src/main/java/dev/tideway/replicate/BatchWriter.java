package dev.tideway.replicate;

import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.TooMuchException;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerVersions;
import dev.tideway.spanner.Versions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Applies batches to their shards. It is safe with any batch at any time, from any number of
 * processes.
 */
public final class BatchWriter {
  private static final Logger LOG = LoggerFactory.getLogger(BatchWriter.class);

  private final Settings settings;
  private final ShardViews views;
  private final Versions versions;
  private final StreamState state;
  private final FileStore files;
  private volatile @Nullable Epoch epoch;

  /** The shard's schema is not as it was read. Nothing was committed. */
  private static final class Outdated extends OutageException {
    private static final long serialVersionUID = 1;

    Outdated(ShardConfig shard) {
      super("The schema of " + shard + " is changing.", null);
    }
  }

  public BatchWriter(Migration migration) {
    this(
        migration.settings(),
        new ShardViews(migration),
        new SpannerVersions(migration.spanner()),
        migration.metadata(),
        migration.files());
  }

  BatchWriter(
      Settings settings,
      ShardViews views,
      Versions versions,
      MetadataStore metadata,
      FileStore files) {
    this.settings = settings;
    this.views = views;
    this.versions = versions;
    this.state = new StreamState(metadata, settings);
    this.files = files;
  }

  /** For a process whose preflight has just read Spanner's schema. */
  public static BatchWriter afterPreflight(Migration migration, Epoch epoch) {
    BatchWriter writer = new BatchWriter(migration);
    writer.views.startFrom(epoch, migration.spannerTables());
    return writer;
  }

  /** Returns when the batch may be acknowledged. Throws only when the shard cannot take it now. */
  public void write(Batch batch) {
    try {
      epochOf(batch).flatMap(own -> write(own, batch)).ifPresent(to -> requestRewind(batch, to));
    } catch (RuntimeException e) {
      // A schema may have changed.
      views.forget(batch.shard());
      report(batch, e);
      throw e;
    }
  }

  private void requestRewind(Batch batch, Instant to) {
    state.requestRewind(batch.shard(), new StreamState.Rewind(batch.epoch(), to, batch.cutAt()));
  }

  /** Empty for a batch of a superseded epoch. */
  private Optional<Epoch> epochOf(Batch batch) {
    Epoch known = epoch;
    if (known == null || known.id() < batch.epoch()) {
      known =
          state
              .epoch()
              .filter(current -> current.id() >= batch.epoch())
              .orElseThrow(() ->
                  new TidewayException(
                      "A batch names an epoch that this writer's metadata database lacks. Give the poller and the writers the same settings."));
      epoch = known;
    }
    return known.id() == batch.epoch() ? Optional.of(known) : Optional.empty();
  }

  /** Returns the time to rewind to, if the batch follows a gap. */
  private Optional<Instant> write(Epoch own, Batch batch) {
    ShardViews.View view = views.get(batch.shard(), own);
    if (knowsAll(view.schema(), batch.changes())) {
      try {
        return lockAndApply(view, own, batch);
      } catch (Outdated | ShardSchema.MismatchException e) {
        LOG.debug("Reading the schema of shard {} again", batch.shard(), e);
      }
    }
    return lockAndApply(views.reload(batch.shard(), own), own, batch);
  }

  private static boolean knowsAll(ShardSchema schema, List<Change> changes) {
    Set<List<?>> shapes = new HashSet<>();
    return changes.stream()
        .filter(change ->
            change.fate() == Change.Fate.APPLY
                && shapes.add(
                    List.of(change.table(), change.values().columns(), change.bytesColumns())))
        .allMatch(schema::knows);
  }

  private Optional<Instant> lockAndApply(ShardViews.View view, Epoch own, Batch batch) {
    BatchLetters letters =
        new BatchLetters(settings, files, own, batch, view.source().judgesAtCommit());
    try {
      return view.source()
          .transact(
              StreamState.checkpointId(settings, batch.shard()),
              batch.isDivisible(),
              transaction -> judge(transaction, view, own, batch, letters));
    } catch (TooMuchException e) {
      // The halves, or the next delivery, store these letters again.
      letters.revoke();
      if (!batch.isDivisible()) {
        throw e;
      }
      List<Batch> halves = batch.halves();
      return lockAndApply(view, own, halves.getFirst())
          .or(() -> lockAndApply(view, own, halves.get(1)));
    }
  }

  private Optional<Instant> judge(
      ShardLock transaction, ShardViews.View view, Epoch own, Batch batch, BatchLetters letters) {
    Checkpoint checkpoint = own.standing(transaction.checkpoint());
    return switch (WriterRule.judge(checkpoint, batch)) {
      case DUPLICATE -> Optional.empty();
      case GAP -> Optional.of(checkpoint.through());
      case APPLY -> {
        apply(transaction, view, checkpoint, batch, letters);
        yield Optional.empty();
      }
    };
  }

  private void apply(
      ShardLock transaction,
      ShardViews.View view,
      Checkpoint from,
      Batch batch,
      BatchLetters letters) {
    List<Change> changes =
        batch.changes().stream()
            .filter(change -> change.origin().commitTime().isAfter(from.through()))
            .toList();
    Translation translated = new Translation(view.schema(), view.converter(), versions, changes);
    List<Rejection> refused = new ArrayList<>(translated.rejections);
    Departures departures = new Departures(transaction, translated.writes);
    refused.addAll(departures.rejections);
    // Before the writes: without transactions, a delete takes effect at once.
    letters.storeMoved(from.through(), departures.moved);
    refused.addAll(Applier.apply(transaction, view.schema().sourceTables(), departures.writes));
    // A changed key makes two writes, and both may be refused.
    Map<Change, Rejection> rejections = new LinkedHashMap<>();
    refused.forEach(rejection -> rejections.putIfAbsent(rejection.change(), rejection));
    if (!transaction.isCurrent(translated.targets.stream().map(target -> target.table).toList())) {
      throw new Outdated(view.source().config());
    }
    letters.store(from.through(), rejections.values(), translated.skipped, translated.filtered);
    long strays =
        changes.stream()
            .filter(change -> change.fate() == Change.Fate.STRAY && !rejections.containsKey(change))
            .count();
    // Every shard gets a stray, so none counts it, unless the count is to show that triggers may
    // have run.
    long uncounted =
        (strays > 0 && view.schema().reachesOpaqueTriggers() ? 0 : strays)
            + translated.skipped.size()
            + translated.filtered.stream()
                .filter(change -> change.fate() != Change.Fate.STRAY)
                .count();
    transaction.commit(
        Optional.of(
            from.advancedTo(
                batch.through(),
                changes.size() - rejections.size() - uncounted,
                rejections.size())));
  }

  /** Shows in the shard's status why it has not taken a batch. */
  public void report(Batch batch, RuntimeException failure) {
    LOG.debug("Shard {} cannot take a batch", batch.shard(), failure);
    try {
      state.reportTrouble(
          batch.shard(),
          new StreamState.Trouble(
              batch.epoch(), batch.through(), TidewayException.describe(failure)));
    } catch (TidewayException e) {
      failure.addSuppressed(e);
    }
  }
}
