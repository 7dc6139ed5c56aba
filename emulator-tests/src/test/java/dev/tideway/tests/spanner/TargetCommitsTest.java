package dev.tideway.tests.spanner;

import static dev.tideway.tests.kit.Waits.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.spanner.Mutation;
import com.google.spanner.v1.CommitRequest;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.Source;
import dev.tideway.replicate.Batch;
import dev.tideway.replicate.BatchWriter;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.Poller;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** What a commit to a Spanner target holds, and who may make it. */
class TargetCommitsTest {
  private static final String TABLE = "CREATE TABLE t (id INT64, v INT64) PRIMARY KEY (id)";
  private static final CheckpointId MARKS = new CheckpointId("marks", "origin", "changes", "");
  private static final int ADDED_COLUMNS = 400;
  private static final String WIDE_TABLE =
      TABLE.replace(
          "v INT64",
          "v INT64"
              + IntStream.range(0, ADDED_COLUMNS)
                  .mapToObj(", c%d BOOL"::formatted)
                  .collect(joining()));

  private static boolean hasRows(CommitRequest commit) {
    return SpannerProxy.writes(commit).stream().anyMatch(write -> write.getTable().equals("t"));
  }

  /**
   * The emulator's change streams are slow, so a transformer makes few changes into many mutations.
   */
  private static Twins widened() throws IOException {
    Twins twins = new Twins(TABLE, WIDE_TABLE);
    PluginJar.transformer(
        twins.origin,
        """
        public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) {
          Map<String, Object> row = new HashMap<>();
          for (int c = 0; c < %d; c++) row.put("c" + c, true);
          return new MigrationTransformationResponse(row, false);
        }\
        """
            .formatted(ADDED_COLUMNS));
    return twins;
  }

  private static void insert(Twins twins, int first, int rows) {
    twins.origin.commit(
        IntStream.range(first, first + rows)
            .mapToObj(id -> Mutation.newInsertBuilder("t").set("id").to(id).build())
            .toList());
  }

  @Test
  void aBacklogIsCutBetweenTransactionsAndOneThatIsTooLargeStopsLoudly() throws IOException {
    List<CommitRequest> commits = new CopyOnWriteArrayList<>();
    try (Twins twins = widened();
        var _ = twins.watch(commit -> !commits.add(commit))) {
      IntStream.range(0, 3).forEach(n -> insert(twins, n * 70, 70));
      twins.origin.replicate().expect(0);

      assertThat(commits)
          .filteredOn(TargetCommitsTest::hasRows)
          .hasSizeGreaterThan(1)
          .allSatisfy(commit -> {
            var writes = SpannerProxy.writes(commit);
            assertThat(
                    writes.stream()
                        .mapToInt(write -> write.getColumnsCount() * write.getValuesCount())
                        .sum())
                .isLessThanOrEqualTo(80_000);
            assertThat(
                    writes.stream()
                            .mapToInt(
                                write -> write.getTable().equals("t") ? write.getValuesCount() : 0)
                            .sum()
                        % 70)
                .isZero();
            assertThat(writes)
                .anyMatch(write ->
                    write.getTable().equals("rev_shadow_checkpoint")
                        && write.getColumnsList().contains("through"));
          });
      assertThat(commits)
          .allMatch(commit -> commit.getRequestOptions().getTransactionTag().startsWith("txBy="));

      insert(twins, 1000, 200);
      try (Launched running = twins.origin.launch("replicate", twins.origin.untilNow())) {
        await().until(() -> running.err().contains("One transaction is too large"));
      }
      assertThat(twins.target.inSpanner("SELECT COUNT(*) FROM t")).containsExactly("210");
    }
  }

  @Test
  void aBatchThatComesTwiceAndAtOnceIsAppliedOnce() {
    try (Twins twins = new Twins(TABLE);
        Migration migration = twins.origin.open()) {
      Epoch epoch = new ReplicatePreflight(migration).begin();
      insert(twins, 0, 3);
      CompletableFuture<Batch> cut = new CompletableFuture<>();
      try (var _ =
          Poller.start(
              migration,
              epoch,
              batch -> {
                if (!batch.changes().isEmpty()) {
                  cut.complete(batch);
                }
                return CompletableFuture.completedFuture(null);
              })) {
        cut.orTimeout(30, TimeUnit.SECONDS).join();
      }
      Batch batch = cut.join();
      Batch whole =
          new Batch(
              batch.epoch(),
              batch.shard(),
              epoch.start().minusNanos(1),
              batch.through(),
              batch.cutAt(),
              batch.changes());
      Function<Integer, Integer> write =
          n -> {
            new BatchWriter(migration).write(whole);
            return n;
          };
      var _ = Threads.mapInParallel(List.of(1, 2, 3, 4), write);
      twins.target.transact("DELETE FROM t WHERE id = 0");
      new BatchWriter(migration).write(whole);

      assertThat(twins.target.inSpanner("SELECT id FROM t")).containsExactlyInAnyOrder("1", "2");
      assertThat(twins.target.inSpanner("SELECT applied, holder FROM rev_shadow_checkpoint"))
          .containsExactly("3,");
    }
  }

  @Test
  void aLockWhoseHolderFellSilentPassesOnAndItsCommitFails() {
    try (Twins twins = new Twins(TABLE);
        Migration migration = twins.origin.open()) {
      Source target = migration.shards().get("");

      target.ensureCheckpointTable(MARKS);
      Checkpoint stale = new Checkpoint(1, Instant.EPOCH, 1, 0);
      Checkpoint fresh = new Checkpoint(1, Instant.EPOCH, 2, 0);
      try (var first = (ShardTransaction) target.lockCheckpoint(MARKS)) {
        twins.target.transact("UPDATE marks SET holder = 'killed' WHERE true");
        assertThatThrownBy(() -> first.commit(Optional.of(stale)))
            .isInstanceOf(OutageException.class);
      }
      assertThat(target.readCheckpoint(MARKS)).isEmpty();
      try (var second = (ShardTransaction) target.lockCheckpoint(MARKS)) {
        second.commit(Optional.of(fresh));
      }
      assertThat(target.readCheckpoint(MARKS)).contains(fresh);
    }
  }

  @Test
  void aProcessThatIsStoppedLeavesTheLockFree() {
    try (Twins twins = new Twins(TABLE)) {
      try (Migration migration = twins.origin.open()) {
        Source target = migration.shards().get("");
        target.ensureCheckpointTable(MARKS);
        try (var _ = target.lockCheckpoint(MARKS)) {
          Thread.currentThread().interrupt();
        }
        assertThat(Thread.interrupted()).isTrue();
      }
      assertThat(twins.target.inSpanner("SELECT holder FROM marks")).containsExactly("");
    }
  }

  @Test
  void aRepairAboveTheLimitTakesSeveralCommits() {
    try (Twins twins = new Twins(WIDE_TABLE)) {
      twins.origin.alterSpanner("DROP CHANGE STREAM " + Scenario.STREAM);
      insert(twins, 0, 200);
      twins.origin.run("verify", "--repair=source").expect(0);
      assertThat(twins.target.inSpanner("SELECT COUNT(*) FROM t")).containsExactly("200");
    }
  }
}
