package dev.tideway.replicate;

import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.Threads;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.PartitionMerge;
import dev.tideway.spanner.stream.SpannerChangeStream;
import dev.tideway.spanner.stream.StreamRecord;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The gate before the application goes back to the source: whether the shards have all that Spanner
 * has.
 */
public final class Cutback {
  private final Migration migration;
  private final ReplicatePreflight checked;
  private final Epoch epoch;
  private final Instant time;

  /** Every shard is to have what was committed before now. */
  public Cutback(Migration migration, ReplicatePreflight checked) {
    if (!checked.resumes()) {
      throw new PreflightException(
          "Nothing has been replicated from this change stream, so the shards lack Spanner's changes. Run tideway replicate first.");
    }
    this.migration = migration;
    this.checked = checked;
    this.epoch = checked.begin();
    this.time = migration.spanner().now();
    new StreamState(migration.metadata(), migration.settings()).hurry(time);
  }

  public Epoch epoch() {
    return epoch;
  }

  public Instant time() {
    return time;
  }

  /** Why going back is not safe; empty when it is. */
  public List<String> objections(List<ShardStatus> shards) {
    List<String> reasons = new ArrayList<>();
    shards.stream()
        .filter(shard -> shard.checkpoint().isBefore(time) && !shard.sealed())
        .forEach(
            shard ->
                reasons.add(
                    "%s has Spanner's changes only through %s. %s"
                        .formatted(
                            migration.shards().get(shard.shard()).config(),
                            shard.checkpoint(),
                            shard.trouble())
                        .strip()));
    DeadLetters letters = new DeadLetters(migration.files(), epoch.letters());
    // A row that the copy rejected is still in the source, and an earlier epoch's were settled by
    // the restart.
    long files =
        letters.list("").stream()
            .map(FileStore::nameOf)
            .filter(
                name ->
                    name.startsWith(epoch.letterPrefix())
                        || !name.matches("(copy-\\p{XDigit}{16}|replicate-\\d+)-.*"))
            .count();
    if (files > 0) {
      reasons.add(
          "Rejected changes lie in %s. See them with tideway status, fix their causes, and run tideway replay."
              .formatted(epoch.letters()));
    } else if (shards.stream().anyMatch(shard -> shard.rejected() > 0)
        && !FileStore.isBucketPath(epoch.letters())
        && !Files.isDirectory(Path.of(epoch.letters()))) {
      reasons.add(
          "Changes were rejected, and their letters' directory %s is not on this machine. Run cutback where replication ran."
              .formatted(epoch.letters()));
    }
    for (String shard :
        new RestoreDoubts(migration.metadata(), migration.settings()).shardsInDoubt(epoch)) {
      reasons.add(
          "%s may have been restored from a backup that lacks what a replay or a repair wrote. Run tideway verify --repair=source."
              .formatted(migration.shards().get(shard).config()));
    }
    if (!checked.unwatchedTables().isEmpty()) {
      reasons.add(
          "The change stream does not watch %s, so the shards lack any changes there."
              .formatted(String.join(", ", checked.unwatchedTables())));
    }
    laterWrite(
            Collections.min(
                shards.stream().map(shard -> shard.sealed() ? shard.checkpoint() : time).toList()))
        .ifPresent(reasons::add);
    return reasons;
  }

  private Optional<String> laterWrite(Instant after) {
    ChangeStream stream = new SpannerChangeStream(migration.spanner(), epoch.stream());
    Router router = new Router(migration, epoch);
    AtomicReference<StreamRecord.@Nullable Data> latest = new AtomicReference<>();
    Instant now = stream.now();
    if (now.isAfter(after)) {
      new PartitionMerge(stream)
          .read(
              after,
              now,
              (watermark, records) ->
                  records.stream().filter(router::carries).forEach(latest::set));
    }
    return Optional.ofNullable(latest.get())
        .map(
            record ->
                "Spanner is still taking writes: %s was changed at %s. Stop the application first."
                    .formatted(record.table(), record.at()));
  }

  /**
   * Fences every shard against this epoch, then advances its sequences. Returns a line for each
   * that moved.
   */
  public List<String> seal() {

    Findings findings = new Findings();
    migration
        .shards()
        .check(
            findings,
            shard -> {
              shard
                  .missingPrivileges(checked.pairedTables(shard), true)
                  .forEach(
                      grant ->
                          findings.problem(
                              "To seal " + shard.config() + ", its user needs: " + grant));
              return shard;
            });
    findings.refuseIfAnyProblem();
    return Threads.mapInParallel(
            migration.shards().all(),
            shard -> {
              try (ShardLock transaction =
                  shard.lockCheckpoint(
                      StreamState.checkpointId(migration.settings(), shard.config().id()))) {
                transaction.commit(
                    Optional.of(epoch.standing(transaction.checkpoint()).asSealed()));
              }
              return shard.advanceSequences(checked.pairedTables(shard)).stream()
                  .map(moved -> "Advanced " + moved + " on " + shard.config() + ".")
                  .toList();
            })
        .stream()
        .flatMap(List::stream)
        .toList();
  }
}
