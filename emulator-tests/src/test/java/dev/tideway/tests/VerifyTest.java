package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.Threads;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Order(2)
class VerifyTest {
  private static List<Long> differences(Result result) {
    return Stream.of("missing", "extra", "different").map(result::number).toList();
  }

  private static Scenario copied(Scenario scenario) {
    scenario.designSchema();
    scenario.run("copy").expect(0);
    return scenario;
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, spanner, false",
    "MYSQL, source, true",
    "POSTGRESQL, spanner, true",
    "POSTGRESQL, source, false"
  })
  void findsExactlyWhatWasPlantedAndMendsEitherSide(
      Database database, String side, boolean postgresDialect) {
    try (Scenario scenario = new Scenario(database, "a", "b")) {
      scenario.source(
          "CREATE TABLE t (name VARCHAR(20) PRIMARY KEY, note VARCHAR(20), seen "
              + database.pick("DATETIME(6)", "TIMESTAMP(6)")
              + ");"
              + "INSERT INTO t SELECT CONCAT(CASE WHEN i % 2 = 0 THEN 'K' ELSE 'k' END, i), '', '2024-03-10 02:30:00.000001' FROM "
              + database.numbers(300));
      scenario.shard().execute("INSERT INTO t VALUES ('wanderer', 'x', NULL)");
      copied(postgresDialect ? scenario.postgresDialect() : scenario);
      assertThat(scenario.run("verify").expect(0).number("equal")).isEqualTo(601);

      scenario
          .shard()
          .execute(
              "UPDATE t SET seen = '2024-03-10 02:30:00.000002' WHERE name = 'k1'; UPDATE t SET note = ' ' WHERE name = 'K2'; UPDATE t SET note = NULL WHERE name = 'k3';"
                  + "DELETE FROM t WHERE name = 'wanderer'");
      scenario.shards.get(1).execute("INSERT INTO t VALUES ('wanderer', 'x', NULL)");
      Result found = scenario.run("verify").expect(3);
      assertThat(differences(found)).containsExactly(1L, 1L, 3L);
      assertThat(found.number("equal")).isEqualTo(597);
      assertThat(found.err())
          .contains(
              "00.000002Z\" in the source",
              "note is \" \" in the source and \"\" in Spanner",
              "note is NULL in the source and \"\" in Spanner",
              "name = \"wanderer\") of shard b is missing from Spanner",
              "name = \"wanderer\") of shard a is only in Spanner");
      assertThat(scenario.lines("output/differences")).hasSize(5);

      assertThat(scenario.run("verify", "--repair=" + side).expect(0).number("repaired"))
          .isEqualTo(5);
      assertThat(scenario.shard().query("SELECT note FROM t WHERE name = 'K2'"))
          .containsExactly(side.equals("source") ? "" : " ");
      assertThat(scenario.inSpanner("SELECT migration_shard_id FROM t WHERE name = 'wanderer'"))
          .containsExactly(side.equals("source") ? "a" : "b");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"source", "spanner"})
  void tellsKeysApartThatTheCollationMerges(String side) {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      copied(
          scenario.source(
              "CREATE TABLE t (name VARCHAR(20) PRIMARY KEY); INSERT INTO t VALUES ('é'), ('b')"));
      scenario.source("UPDATE t SET name = 'E' WHERE name = 'é'");
      assertThat(differences(scenario.run("verify").expect(3))).containsExactly(1L, 1L, 0L);
      scenario.run("verify", "--repair=" + side).expect(0);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, source", "POSTGRESQL, spanner"})
  void countsTheEqualRowsOfATableWithoutAKey(Database database, String side) {
    try (Scenario scenario = new Scenario(database)) {
      copied(scenario.source("CREATE TABLE t (v INT); INSERT INTO t VALUES (1), (1), (2), (NULL)"));
      assertThat(scenario.run("verify").expect(0).number("equal")).isEqualTo(4);
      scenario.source("INSERT INTO t VALUES (1); DELETE FROM t WHERE v = 2");
      assertThat(differences(scenario.run("verify").expect(3))).containsExactly(1L, 1L, 0L);
      scenario.run("verify", "--repair=" + side).expect(0);
      assertThat(scenario.shard().count("t WHERE v = 1")).isEqualTo(side.equals("source") ? 2 : 3);
    }
  }

  @Test
  void comparesThroughTheMappingAndTheTransformer() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'a'), (2, 'b'), (3, 'skip')")
          .spanner("CREATE TABLE u (id INT64, v STRING(MAX)) PRIMARY KEY (id)");
      scenario.settings.put("tableOverrides", "[{t, u}]");
      PluginJar.transformer(
          scenario,
          """
          public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request) {
            String v = (String) request.getRequestRow().get("v");
            return new MigrationTransformationResponse(Map.of("v", v + "!"), v.equals("skip"));
          }\
          """);
      assertThat(
              scenario
                  .run("copy", "--verify=after")
                  .expect(0)
                  .json()
                  .at("/verification/equal")
                  .asLong())
          .isEqualTo(2);
      scenario.transact("UPDATE u SET v = 'b' WHERE id = 2");
      assertThat(scenario.run("verify").expect(3).err())
          .contains("u (id = 2) differs: v is \"b!\" in the source and \"b\" in Spanner");
    }
  }

  @ParameterizedTest
  @EnumSource
  void findsNothingWhileAWriteLoadIsReplicated(Database database) throws Exception {
    try (Scenario scenario = new Scenario(database)) {
      copied(
              scenario.source(
                  "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TABLE log (v INT); INSERT INTO t SELECT i, 0 FROM "
                      + database.numbers(1000)))
          .startNow();
      AtomicBoolean trading = new AtomicBoolean(true);
      try (Launched replication = scenario.launch("replicate")) {
        var load =
            Threads.start(
                "load",
                () -> {
                  int round = 0;
                  for (; trading.get(); round++) {
                    scenario.transact(
                        "UPDATE t SET v = v + 1 WHERE id <= 20; INSERT INTO t (id, v) VALUES (%d, 0); DELETE FROM t WHERE id = %d; INSERT INTO log (synth_id, v) VALUES ('%<d', 1)"
                            .formatted(5000 + round, 100 + round));
                    Threads.sleep(Duration.ofMillis(100));
                  }
                  return round;
                });
        await().until(() -> scenario.shard().count("log") > 0);
        scenario.settings.remove("changeStreamName");
        long before = scenario.shard().count("log");
        scenario.run("verify").expect(0);
        scenario.source("UPDATE t SET v = 7 WHERE id = 50");
        assertThat(differences(scenario.run("verify").expect(3))).containsExactly(0L, 0L, 1L);
        scenario.run("verify", "--repair=source").expect(0);
        assertThat(scenario.shard().count("log")).isGreaterThan(before);
        trading.set(false);
        Threads.join(load);
        replication.stop().expect(0);
      } finally {
        trading.set(false);
      }
    }
  }

  @Test
  void aRepairOfTheSourceSparesRowsThatTheCopyRejected() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)")
          .spanner("CREATE TABLE t (id INT64, CHECK (id < 2)) PRIMARY KEY (id)")
          .run("copy")
          .expect(3);
      assertThat(scenario.run("verify", "--repair=source").expect(3).err())
          .contains("the copy may have rejected them");
      assertThat(scenario.shard().count("t")).isEqualTo(2);
    }
  }

  @Test
  void aRepairOfSpannerMovesAChildBeforeItDeletesTheParent() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      copied(
          scenario.source(
              "CREATE TABLE a (id INT PRIMARY KEY); CREATE TABLE b (id INT PRIMARY KEY, a INT, FOREIGN KEY (a) REFERENCES a (id) ON DELETE CASCADE); INSERT INTO a VALUES (1); INSERT INTO b VALUES (1, 1)"));
      scenario
          .source("INSERT INTO a VALUES (2); UPDATE b SET a = 2; DELETE FROM a WHERE id = 1")
          .run("verify", "--repair=spanner")
          .expect(0);
    }
  }

  @Test
  void aKeyThatReplicationRespellsIsNoDifference() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE c (k CHAR(5) PRIMARY KEY); CREATE TABLE d (k DECIMAL(9, 2) PRIMARY KEY)")
          .spanner(
              "CREATE TABLE c (k STRING(5)) PRIMARY KEY (k); CREATE TABLE d (k STRING(20)) PRIMARY KEY (k)")
          .cutOver();
      scenario.transact("INSERT INTO c (k) VALUES ('ab'); INSERT INTO d (k) VALUES ('1.5')");
      scenario.replicate().expect(0);
      assertThat(scenario.run("verify").expect(0).number("equal")).isEqualTo(2);
    }
  }

  @Test
  void manyTasksThatEachLookAgainStayWithinMaxConnections() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      copied(
          scenario.source(
              "CREATE TABLE t (id INT PRIMARY KEY, v INT); INSERT INTO t SELECT generate_series(1, 120), 0; ANALYZE t"));
      // One to spare, as a server takes a moment to notice that a connection has closed.
      scenario.source(
          "UPDATE t SET v = 1; CREATE USER frugal PASSWORD 'x' CONNECTION LIMIT 7; GRANT SELECT ON t TO frugal");
      scenario.connect(scenario.shard(), Map.of("user", "frugal", "password", "x"));

      Result found = scenario.run("verify", "--maxConnections=6", "--numPartitions=24").expect(3);

      assertThat(differences(found)).containsExactly(0L, 0L, 120L);
      assertThat(found.err()).doesNotContain("try again");
    }
  }
}
