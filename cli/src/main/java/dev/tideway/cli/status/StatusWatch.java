package dev.tideway.cli.status;

import com.google.common.base.Suppliers;
import com.google.common.collect.EvictingQueue;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.TableProgress;
import dev.tideway.core.replay.LetterGroup;
import dev.tideway.core.store.DeadLetters;
import dev.tideway.core.store.FileStore;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.replicate.ShardStatus;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Looks at a migration again and again, and keeps enough looks for rates and a chart. It writes
 * nothing.
 */
public final class StatusWatch {
  private static final int LOOKS_KEPT = 900;
  private static final int LOOKS_FOR_RATE = 15;
  private static final Duration LETTERS_INTERVAL = Duration.ofSeconds(30);

  private final Migration migration;
  private final Queue<Look> looks = EvictingQueue.create(LOOKS_FOR_RATE);
  private final Queue<LagPoint> lags = EvictingQueue.create(LOOKS_KEPT);
  private final Supplier<List<LetterGroup>> letters;

  private record Look(Instant at, Map<String, Long> read) {}

  /** The lag of the shard that was furthest behind. */
  public record LagPoint(Instant at, double seconds) {}

  public StatusWatch(Migration migration) {
    this.migration = migration;
    this.letters = Suppliers.memoizeWithExpiration(this::readLetters, LETTERS_INTERVAL);
  }

  public Status look() {
    List<TableProgress> tables =
        new CopyControl(migration.metadata(), migration.files()).tables(migration);
    Look now =
        new Look(
            Instant.now(),
            tables.stream()
                .collect(Collectors.toMap(TableProgress::table, TableProgress::read, Long::sum)));
    looks.add(now);
    List<Status.Shard> shards = epoch().map(this::shards).orElse(List.of());
    shards.stream()
        .filter(shard -> !shard.sealed())
        .mapToDouble(Status.Shard::lagSeconds)
        .max()
        .ifPresent(worst -> lags.add(new LagPoint(now.at, worst)));
    return new Status(
        migration.settings().databasePath(),
        now.at,
        tables.stream().map(table -> paced(table, looks.element(), now)).toList(),
        shards,
        letters.get());
  }

  public List<LagPoint> lags() {
    return List.copyOf(lags);
  }

  private Optional<Epoch> epoch() {
    return new StreamState(migration.metadata(), migration.settings()).epoch();
  }

  private static Status.Table paced(TableProgress table, Look earlier, Look now) {
    long gained = table.read() - earlier.read.getOrDefault(table.table(), 0L);
    if (table.done() || gained <= 0) {
      return new Status.Table(table, null, null);
    }
    double rate = gained * 1000.0 / Math.max(1, Duration.between(earlier.at, now.at).toMillis());
    return new Status.Table(
        table, Math.round(rate), Math.round((table.expected() - table.read()) / rate));
  }

  private List<Status.Shard> shards(Epoch epoch) {
    ReplicationWatch watch = new ReplicationWatch(migration, epoch);
    String idle = watch.hasPoller() ? "" : "No poller is running.";
    List<ShardStatus> shards = watch.look();
    Instant now = Instant.now();
    return shards.stream()
        .map(shard ->
            new Status.Shard(
                shard.shard(),
                shard.checkpoint(),
                Math.max(0, Duration.between(shard.currentThrough(), now).toMillis()) / 1000.0,
                shard.applied(),
                shard.rejected(),
                shard.sealed(),
                shard.sealed() ? "" : (idle + " " + shard.trouble()).strip()))
        .toList();
  }

  private List<LetterGroup> readLetters() {
    Stream<String> directories =
        Stream.of(
            migration.settings().copyDeadLetterDirectory(),
            epoch()
                .map(Epoch::letters)
                .orElseGet(migration.settings()::replicateDeadLetterDirectory));
    return LetterGroup.of(
        migration.files(),
        directories
            .map(path ->
                FileStore.isBucketPath(path)
                    ? path
                    : Path.of(path).toAbsolutePath().normalize().toString())
            .distinct()
            .map(path -> new DeadLetters(migration.files(), path))
            .toList());
  }
}
