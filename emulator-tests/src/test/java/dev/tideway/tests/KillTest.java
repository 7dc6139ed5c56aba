package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.cloud.spanner.Mutation;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** SIGKILL in the middle of each job, then the same command again. */
class KillTest {
  private static final Duration RESUME_WITHIN = Duration.ofSeconds(30);

  private static void kill(Launched running) {
    List<ProcessHandle> children = running.kill();
    await("what it started to end")
        .atMost(Duration.ofSeconds(15))
        .until(() -> children.stream().noneMatch(ProcessHandle::isAlive));
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, process", "POSTGRESQL, emulators"})
  void aCopyResumes(Database database, String runner) {
    int rows = 100_000;
    try (Scenario scenario = new Scenario(database)) {
      scenario.settings.putAll(
          Map.of("runner", runner, "maxConnections", "2", "batchSizeForSpannerMutations", "2000"));
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t SELECT i, CASE WHEN i % 10000 = 0 THEN 'far too long' ELSE CONCAT('v', i) END FROM "
                  + database.numbers(rows))
          .spanner("CREATE TABLE t (id INT64, v STRING(9)) PRIMARY KEY (id)");
      Supplier<Long> copied =
          () -> Long.valueOf(scenario.inSpanner("SELECT COUNT(*) FROM t").get(0));
      try (Launched first = scenario.launch("copy")) {
        await().atMost(Duration.ofMinutes(1)).until(() -> !scenario.letters("severe").isEmpty());
        kill(first);
      }
      long before = copied.get();
      assertThat(before).isBetween(1L, rows - 1000L);

      try (Launched second = scenario.launch("copy")) {
        await()
            .atMost(RESUME_WITHIN)
            .pollInterval(Duration.ofSeconds(1))
            .until(() -> copied.get() > before);
        Result result = second.await().expect(3);
        assertThat(result.err()).contains("Resuming");
        assertThat(List.of(result.number("read"), result.number("rejected")))
            .containsExactly((long) rows, 10L);
      }
      assertThat(scenario.letters("severe")).hasSize(10);
      scenario.source("DELETE FROM t WHERE id % 10000 = 0");
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @ParameterizedTest
  @CsvSource({"POSTGRESQL, process", "MYSQL, emulators"})
  void replicationResumesThoughBatchesDiedWithIt(Database database, String runner)
      throws SQLException {
    try (Scenario scenario = new Scenario(database, "eu", "us")) {
      scenario.settings.put("runner", runner);
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, v INT)")
          .spanner(
              "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v INT64) PRIMARY KEY (migration_shard_id, id)")
          .cutOver();
      Consumer<Integer> write =
          step ->
              scenario.commit(
                  Stream.of("eu", "us")
                      .map(
                          shard ->
                              Mutation.newInsertOrUpdateBuilder("t")
                                  .set("migration_shard_id")
                                  .to(shard)
                                  .set("id")
                                  .to(step % 70)
                                  .set("v")
                                  .to(step)
                                  .build())
                      .toList());
      try (Launched first = scenario.launch("replicate");
          Connection blocker = scenario.shard().connect();
          Statement lock = blocker.createStatement()) {
        IntStream.range(0, 50).forEach(write::accept);
        await()
            .atMost(Duration.ofMinutes(1))
            .untilAsserted(() -> Comparisons.assertEqual(scenario, "t"));
        // Shard eu takes nothing more, so its batches are on their way when the kill comes.
        blocker.setAutoCommit(false);
        lock.execute("SELECT * FROM rev_shadow_checkpoint FOR UPDATE");
        IntStream.range(50, 100).forEach(write::accept);
        await()
            .atMost(Duration.ofMinutes(1))
            .until(() -> scenario.shards.get(1).query("SELECT MAX(v) FROM t").contains("99"));
        await().pollDelay(Duration.ofSeconds(1)).until(() -> scenario.shard().count("t") == 50);
        kill(first);
      }
      IntStream.range(100, 150).forEach(write::accept);

      try (Launched second = scenario.launch("replicate")) {
        await().atMost(RESUME_WITHIN).untilAsserted(() -> Comparisons.assertEqual(scenario, "t"));
        assertThat(second.stop().expect(0).json().findValues("applied"))
            .as("in all, then on each shard")
            .extracting(JsonNode::asInt)
            .containsExactly(150, 150, 150);
      }
    }
  }
}
