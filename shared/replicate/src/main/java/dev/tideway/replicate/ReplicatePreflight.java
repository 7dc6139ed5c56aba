package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Shards;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.LastCopy;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.stream.SpannerChangeStream;
import dev.tideway.spanner.stream.StreamDefinition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/**
 * Checks that replication can work, and that it would carry on from where the shards stand. Only
 * {@link #begin} writes.
 */
public final class ReplicatePreflight {
  private static final String RESTART =
      "If the shards equal Spanner at some time, say so with --restart --startTimestamp=TIME.";

  private final Migration migration;
  private final Settings settings;
  private final StreamState state;
  private final Findings findings;
  private final Map<String, SchemaMapping> mappings;
  private final ReplicatedTables tables;
  private final Optional<Epoch> stored;
  private final Epoch epoch;

  /** Throws {@link PreflightException} with every problem that it finds. */
  public ReplicatePreflight(Migration migration) {
    this(migration, migration.mapEveryShard(), new Findings());
  }

  /**
   * For the shards that are mapped. What it finds stays in {@code findings}, also when it throws.
   */
  public ReplicatePreflight(
      Migration migration, Map<String, SchemaMapping> mappings, Findings findings) {
    this.migration = migration;
    this.settings = migration.settings();
    this.findings = findings;
    this.mappings = mappings;
    settings.require(ReplicateSettings.CHANGE_STREAM);

    this.state = new StreamState(migration.metadata(), settings);
    Optional<StreamDefinition> found =
        findings.attempt(() ->
            StreamChecks.require(
                migration.spanner(), settings.get(ReplicateSettings.CHANGE_STREAM)));
    found.ifPresent(
        declared -> StreamChecks.check(declared, migration.spanner().dialect(), findings));
    // The tables of a stream that is missing are checked as for the one that is advised.
    StreamDefinition stream =
        found.orElseGet(() ->
            new StreamDefinition(
                "", true, Map.of(), Map.of("value_capture_type", Router.ROWS_WITH_OLD_VALUES)));
    Map<String, Optional<Checkpoint>> checkpoints =
        new Shards(mappings.keySet().stream().map(migration.shards()::get).toList())
            .check(findings, this::checkShard);
    tables = new ReplicatedTables(migration, mappings, stream, findings);
    findings.refuseIfAnyProblem();

    stored = state.epoch();
    Instant now = migration.spanner().now();
    epoch =
        stored.isPresent() && !settings.get(Catalog.RESTART)
            ? stored.get()
            : newEpoch(stream, checkpoints.values(), now);
    checkContinuity(checkpoints, now);
    findings.refuseIfAnyProblem();
  }

  public List<String> warnings() {
    return findings.warnings();
  }

  /** The tables that both sides have, and whose changes the stream does not carry. */
  Set<String> unwatchedTables() {
    return tables.unwatched;
  }

  /** The tables of a shard that Spanner has too. */
  List<SourceTable> pairedTables(Source shard) {
    return requireNonNull(mappings.get(shard.config().id())).tables().stream()
        .map(TableMapping::source)
        .toList();
  }

  public boolean resumes() {
    return stored.equals(Optional.of(epoch));
  }

  /** Creates the checkpoint tables and stores the epoch, where they are new. */
  public Epoch begin() {
    migration
        .shards()
        .check(
            findings,
            source -> {
              source.ensureCheckpointTable(
                  StreamState.checkpointId(settings, source.config().id()));
              return source;
            });
    findings.refuseIfAnyProblem();
    Epoch begun = resumes() ? epoch : state.begin(stored, epoch);
    new TriggerDoubts(migration).note(begun, mappings);
    return begun;
  }

  /**
   * The epoch that a poller can carry on with, found without asking any shard: one that is down
   * must not stop the rest.
   */
  public static Optional<Epoch> standingEpoch(Migration migration) {
    Settings settings = migration.settings();
    return new StreamState(migration.metadata(), settings)
        .epoch()
        .filter(epoch -> epoch.routesAs(migration));
  }

  private Optional<Checkpoint> checkShard(Source source) {
    if (source.isReadOnly()) {
      findings.problem(
          "The server of "
              + source.config()
              + " is read-only. Point the connection file at the primary.");
    }
    CheckpointId id = StreamState.checkpointId(settings, source.config().id());
    return source.hasCheckpointTable(id) ? source.readCheckpoint(id) : Optional.empty();
  }

  private Epoch newEpoch(
      StreamDefinition stream, Collection<Optional<Checkpoint>> checkpoints, Instant now) {
    if (settings.get(Catalog.RESTART) && settings.find(ReplicateSettings.START).isEmpty()) {
      throw new PreflightException(
          "--restart needs --startTimestamp: the time at which the shards equal Spanner.");
    }
    // Never below an epoch that is already out there, whatever the clock says.
    long latest =
        Stream.concat(
                checkpoints.stream().flatMap(Optional::stream).map(Checkpoint::epoch),
                stored.map(Epoch::id).stream())
            .reduce(0L, Math::max);
    long id = Math.max(ChronoUnit.MICROS.between(Instant.EPOCH, now), latest + 1);
    return new Epoch(
        id,
        stream.name(),
        settings.find(ReplicateSettings.START).orElseGet(() -> usualStart(stream.name(), now)),
        ShardChooser.fingerprint(migration),
        settings.replicateDeadLetterDirectory(),
        tables.leftOutTables,
        tables.leftOutColumns);
  }

  private void checkContinuity(Map<String, Optional<Checkpoint>> checkpoints, Instant now) {
    if (!epoch.routesAs(migration)) {
      findings.problem(
          "The shards or their routing have changed since replication began. Undo that. "
              + RESTART);
      return;
    }
    if (!epoch.letters().equals(settings.replicateDeadLetterDirectory())) {
      findings.problem(
          "This replication keeps its dead letters in %s. Give that as deadLetterQueueDirectory, so that none is overlooked."
              .formatted(epoch.letters()));
    }

    List<String> gained = tables.gainedSince(epoch);
    if (!gained.isEmpty()) {
      findings.problem(
          "The source now has %s, which this replication has left out since it began. Fill that in first. %s"
              .formatted(String.join(", ", gained), RESTART));
    }
    long newestKnown = stored.map(Epoch::id).orElse(0L);
    checkpoints.forEach((shard, checkpoint) -> {
      if (!settings.get(Catalog.RESTART)
          && checkpoint.filter(found -> found.epoch() > newestKnown).isPresent()) {
        findings.problem(
            "The checkpoint of %s, at %s, belongs to a replication that the metadata database does not know. Check metadataInstance and metadataDatabase. %s"
                .formatted(
                    migration.shards().get(shard).config(), checkpoint.get().through(), RESTART));
      }
    });
    Instant needed =
        Collections.min(
                checkpoints.values().stream()
                    .map(checkpoint -> epoch.standing(checkpoint).through())
                    .toList())
            .plusNanos(1);
    Optional<Instant> start = settings.find(ReplicateSettings.START);
    if (start.filter(needed::isBefore).isPresent()) {
      findings.problem(
          "A start at %s would skip the changes since %s. Leave out --startTimestamp to resume. %s"
              .formatted(start.get(), needed, RESTART));
    }
    if (start.filter(epoch.start()::isAfter).isPresent()) {
      findings.warn(
          "This replication began at %s, and resumes; the earlier startTimestamp has no effect."
              .formatted(epoch.start()));
    }
    if (settings.find(ReplicateSettings.END).filter(epoch.start()::isAfter).isPresent()) {
      findings.problem(
          "endTimestamp lies before the start of replication, %s. Give a later one, or an earlier --startTimestamp."
              .formatted(epoch.start()));
    }
    if (epoch.start().isAfter(now)) {
      findings.problem(
          "startTimestamp lies in the future: Spanner's clock says %s.".formatted(now));
    } else if (!needed.isAfter(now)) {
      findings.attempt(() -> {
        StreamChecks.requireHistory(
            new SpannerChangeStream(migration.spanner(), epoch.stream()), epoch.stream(), needed);
        return needed;
      });
    }
  }

  /**
   * The application may have written since the copy, so that is the start, or else the stream's
   * own.
   */
  private Instant usualStart(String name, Instant now) {
    Instant early = LastCopy.end(migration.metadata(), settings).filter(now::isAfter).orElse(now);
    return StreamChecks.earliestKept(
        new SpannerChangeStream(migration.spanner(), name), early, now);
  }
}
