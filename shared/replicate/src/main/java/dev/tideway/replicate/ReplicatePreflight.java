package dev.tideway.replicate;

import com.google.common.collect.Sets;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.ReplicateSettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.SpannerMetadata;
import dev.tideway.spanner.stream.SpannerChangeStream;
import dev.tideway.spanner.stream.StreamDefinition;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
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
  private final Findings findings = new Findings();
  private final Set<String> leftOutTables = new TreeSet<>();
  private final Map<String, Set<String>> leftOutColumns = new TreeMap<>();
  private final Set<String> lackingCheckpointTable = ConcurrentHashMap.newKeySet();
  private final Optional<Epoch> stored;
  private final Epoch epoch;

  /** Throws {@link PreflightException} with every problem that it finds. */
  public ReplicatePreflight(Migration migration) {
    this.migration = migration;
    this.settings = migration.settings();
    settings.require(ReplicateSettings.CHANGE_STREAM);
    if (migration.transformer().isPresent()) {
      throw new PreflightException(
          "This version of Tideway does not run a transformer in replication.");
    }
    this.state = new StreamState(migration.metadata(), settings);
    Map<String, SchemaMapping> mappings = migration.mapEveryShard();
    StreamDefinition stream =
        StreamChecks.require(migration.spanner(), settings.get(ReplicateSettings.CHANGE_STREAM));
    StreamChecks.check(stream, migration.spanner().dialect(), findings);
    checkTables(mappings, stream);
    Map<String, Optional<Checkpoint>> checkpoints =
        migration.shards().check(findings, this::checkShard);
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
              if (lackingCheckpointTable.contains(source.config().id())) {
                source.createCheckpointTable(
                    StreamState.checkpointId(settings, source.config().id()));
              }
              return source;
            });
    findings.refuseIfAnyProblem();
    return resumes() ? epoch : state.begin(stored, epoch);
  }

  /**
   * The epoch that a poller can carry on with, found without asking any shard: one that is down
   * must not stop the rest.
   */
  public static Optional<Epoch> standingEpoch(Migration migration) {
    Settings settings = migration.settings();
    return new StreamState(migration.metadata(), settings)
        .epoch()
        .filter(
            epoch ->
                epoch.routing().equals(Router.fingerprint(settings, migration.shards().ids())));
  }

  private void checkTables(Map<String, SchemaMapping> mappings, StreamDefinition stream) {
    Set<String> paired = new TreeSet<>();
    Map<String, Set<String>> pairedColumns = new HashMap<>();
    for (SchemaMapping mapping : mappings.values()) {
      mapping.problems().forEach(findings::problem);
      leftOutTables.addAll(mapping.spannerOnlyTables());
      for (TableMapping table : mapping.tables()) {
        String name = table.spanner().name();
        paired.add(name);
        checkTable(table, stream);
        table
            .columns()
            .forEach(
                column ->
                    pairedColumns
                        .computeIfAbsent(name, unused -> new HashSet<>())
                        .add(column.spanner().name()));
        table
            .spannerOnlyColumns()
            .forEach(
                column ->
                    leftOutColumns
                        .computeIfAbsent(name, unused -> new TreeSet<>())
                        .add(column.name()));
      }
    }
    Sets.intersection(paired, leftOutTables).stream()
        .filter(stream::watches)
        .forEach(
            table ->
                findings.problem(
                    "Table %s is missing from some shards. Create it on all of them."
                        .formatted(table)));
    leftOutColumns.forEach(
        (table, columns) -> {
          for (String column : columns) {
            if (pairedColumns.getOrDefault(table, Set.of()).contains(column)) {
              findings.problem(
                  "Column %s.%s is missing from some shards. Add it to all of them."
                      .formatted(table, column));
            } else if (!column.equalsIgnoreCase(SchemaMapper.SHARD_COLUMN)) {
              findings.warn(
                  "Column %s.%s is missing from the source, and so not replicated."
                      .formatted(table, column));
            }
          }
        });
    List<String> missing =
        leftOutTables.stream()
            .filter(table -> stream.watches(table) && !table.equals(SpannerMetadata.TABLE))
            .toList();
    String message =
        "Missing from the source, and so not replicated: " + String.join(", ", missing) + ".";
    if (paired.stream().noneMatch(stream::watches)) {
      findings.problem(
          (missing.isEmpty() ? "The change stream watches no table that the source has." : message)
              + " Check dbName and namespace in the connection file.");
    } else if (!missing.isEmpty()) {
      findings.warn(message);
    }
  }

  private void checkTable(TableMapping table, StreamDefinition stream) {
    String name = table.spanner().name();
    if (!stream.watches(name)) {
      findings.warn(
          "Table %s is not watched by %s, and so not replicated.".formatted(name, stream.name()));
      return;
    }
    TableChecks.problems(table).forEach(findings::problem);
    if (!stream.watchesAllColumnsOf(name)) {
      findings.problem(
          "Change stream %s watches only some columns of %s. Run: ALTER CHANGE STREAM %s SET FOR ALL"
              .formatted(stream.name(), name, stream.name()));
    }
    if (Router.isSharded(settings, migration.shards().ids()) && table.shardColumn().isEmpty()) {
      findings.warn(
          "Table %s has no column %s, so its changes have no shard and will be rejected."
              .formatted(name, SchemaMapper.SHARD_COLUMN));
    }
  }

  private Optional<Checkpoint> checkShard(Source source) {
    if (source.isReadOnly()) {
      findings.problem(
          "The server of "
              + source.config()
              + " is read-only. Point the connection file at the primary.");
    }
    CheckpointId id = StreamState.checkpointId(settings, source.config().id());
    if (source.hasCheckpointTable(id)) {
      return source.readCheckpoint(id);
    }
    lackingCheckpointTable.add(source.config().id());
    return Optional.empty();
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
        settings.find(ReplicateSettings.START).orElse(now),
        Router.fingerprint(settings, migration.shards().ids()),
        leftOutTables,
        leftOutColumns);
  }

  private void checkContinuity(Map<String, Optional<Checkpoint>> checkpoints, Instant now) {
    if (!epoch.routing().equals(Router.fingerprint(settings, migration.shards().ids()))) {
      findings.problem(
          "The shards or their routing have changed since replication began. Undo that. "
              + RESTART);
      return;
    }
    long newestKnown = stored.map(Epoch::id).orElse(0L);
    checkpoints.forEach(
        (shard, checkpoint) -> {
          if (!settings.get(Catalog.RESTART)
              && checkpoint.filter(found -> found.epoch() > newestKnown).isPresent()) {
            findings.problem(
                "The checkpoint of %s, at %s, belongs to a replication that the metadata database does not know. Check metadataInstance and metadataDatabase. %s"
                    .formatted(
                        migration.shards().get(shard).config(),
                        checkpoint.get().through(),
                        RESTART));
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
      findings.attempt(
          () -> {
            StreamChecks.requireHistory(
                new SpannerChangeStream(migration.spanner(), epoch.stream()),
                epoch.stream(),
                needed);
            return needed;
          });
    }
  }
}
