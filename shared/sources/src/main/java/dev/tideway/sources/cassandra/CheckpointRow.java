package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.DefaultConsistencyLevel;
import com.datastax.oss.driver.api.core.config.DefaultDriverOption;
import com.datastax.oss.driver.api.core.cql.AsyncResultSet;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.cql.SimpleStatement;
import com.google.common.collect.Streams;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.TidewayException;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A shard's checkpoint. It moves by compare-and-set, so it never goes back. Its lease only keeps
 * writers from doing the same work, and comparisons from seeing half a batch.
 */
final class CheckpointRow {
  private static final int LEASE_SECONDS = 10;

  /** The checkpoint's subject is empty. Any other is that of one of the {@link RowNotes}. */
  static final String WHERE =
      " WHERE spanner_database = ? AND stream = ? AND shard = ? AND subject = ?";

  private final Cluster cluster;
  private final CheckpointId id;

  /**
   * What the row holds.
   *
   * @param revision changes with the checkpoint
   */
  record Stored(Optional<Checkpoint> checkpoint, @Nullable UUID revision) {}

  CheckpointRow(Cluster cluster, CheckpointId id) {
    this.cluster = cluster;
    this.id = id;
  }

  boolean hasTable() {
    return cluster.ask("SELECT shard FROM " + cluster.table(id.table()) + " LIMIT 1").isPresent();
  }

  void createTable() {
    String ddl =
        "CREATE TABLE IF NOT EXISTS %s (spanner_database text, stream text, shard text, subject text, epoch bigint, through text, applied bigint, rejected bigint, mends bigint, sealed boolean, revision uuid, holder uuid, noted boolean, PRIMARY KEY ((spanner_database, stream, shard, subject)))"
            .formatted(cluster.table(id.table()));
    try {
      cluster.execute("create the checkpoint table on", SimpleStatement.newInstance(ddl));
    } catch (TidewayException e) {
      throw new TidewayException(
          e.getMessage()
              + " Have an administrator run this, and grant SELECT and MODIFY on it: "
              + ddl,
          e);
    }
  }

  Stored read() {
    String serial = cluster.option(DefaultDriverOption.REQUEST_SERIAL_CONSISTENCY);
    Row row =
        cluster
            .execute(
                "read the checkpoint of",
                cluster
                    .prepare(
                        "SELECT epoch, through, applied, rejected, mends, sealed, revision FROM "
                            + cluster.table(id.table())
                            + WHERE)
                    .bind(id.spannerDatabase(), id.stream(), id.shard(), "")
                    .setConsistencyLevel(DefaultConsistencyLevel.valueOf(serial)))
            .one();
    return row == null
        ? new Stored(Optional.empty(), null)
        : new Stored(
            Optional.ofNullable(row.getString(1))
                .map(through ->
                    new Checkpoint(
                        row.getLong(0),
                        Checkpoint.parseThrough(through),
                        row.getLong(2),
                        row.getLong(3),
                        row.getLong(4),
                        row.getBoolean(5))),
            row.getUuid(6));
  }

  boolean lease(UUID holder) {
    return update(
            "USING TTL " + LEASE_SECONDS + " SET holder = ?", " IF holder = NULL", List.of(holder))
        .wasApplied();
  }

  void release(UUID holder) {
    update("SET holder = NULL", " IF holder = ?", List.of(), holder);
  }

  /** Also ends the lease. False when the checkpoint is no longer the one that was read. */
  boolean move(Stored from, Checkpoint to) {
    return update(
            "SET epoch = ?, through = ?, applied = ?, rejected = ?, mends = ?, sealed = ?, revision = ?, holder = NULL",
            " IF revision = ?",
            Arrays.asList(
                to.epoch(),
                to.through().toString(),
                to.applied(),
                to.rejected(),
                to.mends(),
                to.sealed(),
                UUID.randomUUID()),
            from.revision())
        .wasApplied();
  }

  @CanIgnoreReturnValue
  private AsyncResultSet update(
      String change, String condition, List<?> values, @Nullable Object... expected) {
    Object[] all =
        Streams.<@Nullable Object>concat(
                values.stream(),
                Stream.of(id.spannerDatabase(), id.stream(), id.shard(), ""),
                Arrays.stream(expected))
            .toArray();
    return cluster.execute(
        "write the checkpoint of",
        cluster
            .prepare("UPDATE " + cluster.table(id.table()) + " " + change + WHERE + condition)
            .bind(all)
            .setIdempotent(false));
  }
}
