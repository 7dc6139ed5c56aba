package dev.tideway.replicate;

import dev.tideway.core.Names;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SchemaReader;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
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
  private final Shards shards;
  private final SchemaMapper mapper;
  private final StreamState state;
  private final DeadLetters deadLetters;
  private final Supplier<List<SpannerTable>> spannerTables;
  private final Map<String, ShardSchema> schemas = new ConcurrentHashMap<>();
  private volatile @Nullable Epoch epoch;

  public BatchWriter(Migration migration) {
    this(
        migration.settings(),
        migration.shards(),
        migration.metadata(),
        migration.files(),
        migration.mapper(),
        () -> SchemaReader.read(migration.spanner()));
  }

  BatchWriter(
      Settings settings,
      Shards shards,
      MetadataStore metadata,
      FileStore files,
      SchemaMapper mapper,
      Supplier<List<SpannerTable>> spannerTables) {
    this.mapper = mapper;
    this.settings = settings;
    this.shards = shards;
    this.state = new StreamState(metadata, settings);
    this.deadLetters = new DeadLetters(files, settings.replicateDeadLetterDirectory());
    this.spannerTables = spannerTables;
  }

  /** Returns when the batch may be acknowledged. Throws only when the shard cannot take it now. */
  public void write(Batch batch) {
    try {
      epochOf(batch)
          .flatMap(own -> lockAndApply(own, batch))
          .ifPresent(
              to ->
                  state.requestRewind(
                      batch.shard(), new StreamState.Rewind(batch.epoch(), to, batch.cutAt())));
    } catch (RuntimeException e) {
      // A schema may have changed.
      schemas.remove(batch.shard());
      report(batch, e);
      throw e;
    }
  }

  /** Empty for a batch of a superseded epoch. */
  private Optional<Epoch> epochOf(Batch batch) {
    Epoch known = epoch;
    if (known == null || known.id() < batch.epoch()) {
      known =
          state
              .epoch()
              .filter(current -> current.id() >= batch.epoch())
              .orElseThrow(
                  () ->
                      new TidewayException(
                          "A batch names an epoch that this writer's metadata database lacks. Give the poller and the writers the same settings."));
      epoch = known;
    }
    return known.id() == batch.epoch() ? Optional.of(known) : Optional.empty();
  }

  /** Returns the time to rewind to, if the batch follows a gap. */
  private Optional<Instant> lockAndApply(Epoch own, Batch batch) {
    Source source = shards.get(batch.shard());
    // Before the lock is taken, as reading a schema needs a connection of its own.
    ShardSchema schema = schemaFor(source, own, batch);
    try (ShardTransaction transaction =
        source.lockCheckpoint(StreamState.checkpointId(settings, batch.shard()))) {
      Checkpoint checkpoint = own.standing(transaction.checkpoint());
      return switch (WriterRule.judge(checkpoint, batch)) {
        case DUPLICATE -> Optional.empty();
        case GAP -> Optional.of(checkpoint.through());
        case APPLY -> {
          transaction.commit(apply(transaction, schema, own, checkpoint, batch));
          yield Optional.empty();
        }
      };
    }
  }

  private Checkpoint apply(
      ShardTransaction transaction, ShardSchema schema, Epoch own, Checkpoint from, Batch batch) {
    List<Change> changes =
        batch.changes().stream()
            .filter(change -> change.origin().commitTime().isAfter(from.through()))
            .toList();
    List<Write> writes = new ArrayList<>(changes.size());
    List<DeadLetter> severe = new ArrayList<>();
    List<DeadLetter> retry = new ArrayList<>();
    for (Change change : changes) {
      try {
        writes.add(schema.toWrite(change));
      } catch (ValueException e) {
        severe.add(change.letter(batch.shard(), String.valueOf(e.getMessage())));
      }
    }
    for (Applier.Rejection rejection : Applier.apply(transaction, writes)) {
      (rejection.cause().isCurable() ? retry : severe)
          .add(
              rejection
                  .write()
                  .change()
                  .letter(batch.shard(), String.valueOf(rejection.cause().getMessage())));
    }
    // Named by the span of time, so that a redelivery replaces its own letters and no others.
    String name =
        own.letterPrefix()
            + Names.slug(batch.shard())
            + "-"
            + Names.fingerprint(List.of(from.through().toString(), batch.through().toString()));
    deadLetters.store(DeadLetters.Folder.SEVERE, name, severe);
    deadLetters.store(DeadLetters.Folder.RETRY, name, retry);
    int rejected = severe.size() + retry.size();
    return new Checkpoint(
        own.id(),
        batch.through(),
        from.applied() + changes.size() - rejected,
        from.rejected() + rejected);
  }

  /** Reads both schemas again when a change names something that they lack. */
  private ShardSchema schemaFor(Source source, Epoch own, Batch batch) {
    ShardSchema cached = schemas.get(batch.shard());
    if (cached != null
        && cached.epoch() == own.id()
        && batch.changes().stream()
            .allMatch(change -> change.fault() != null || cached.knows(change))) {
      return cached;
    }
    ShardSchema fresh =
        new ShardSchema(
            mapper.map(source.config(), source.readSchema(), spannerTables.get()),
            own,
            source.config());
    schemas.put(batch.shard(), fresh);
    return fresh;
  }

  private void report(Batch batch, RuntimeException failure) {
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
