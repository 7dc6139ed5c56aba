package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ChangeReplayTest {
  private static Scenario family(Database database) {
    return new Scenario(database)
        .source(
            "CREATE TABLE parent (id INT PRIMARY KEY); CREATE TABLE child (id INT PRIMARY KEY, pid INT, v VARCHAR(3), FOREIGN KEY (pid) REFERENCES parent (id))")
        .spanner(
            "CREATE TABLE parent (id INT64) PRIMARY KEY (id); CREATE TABLE child (id INT64, pid INT64, v STRING(9)) PRIMARY KEY (id)")
        .cutOver();
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void aReplayGivesTheValuesAtTheCheckpointNeverTheLetters(Database database) {
    try (Scenario scenario = family(database)) {
      scenario.transact(
          "INSERT INTO child (id, v) VALUES (1, 'too long'), (2, 'too long'), (3, 'too long'), (4, 'far too l')");
      scenario.transact("UPDATE child SET v = 'ok' WHERE id = 1; DELETE FROM child WHERE id = 2");
      scenario.replicate().expect(3);
      scenario.transact("UPDATE child SET v = 'later' WHERE id IN (1, 3)");
      scenario.source(
          database.pick(
              "ALTER TABLE child MODIFY v VARCHAR(8)",
              "ALTER TABLE child ALTER v TYPE VARCHAR(8)"));
      scenario.write("output/dlq/severe/torn.json", "{\"message\": {\"tableName\": \"chi");
      Result replayed = scenario.run("replicate", "--runMode=retryDLQ").expect(3);
      assertThat(Stream.of("applied", "rejected", "unreadable").map(replayed::number))
          .containsExactly(3L, 1L, 1L);
      assertThat(scenario.shard().query("SELECT id, v FROM child ORDER BY id"))
          .containsExactly("1,ok", "3,too long");
    }
  }

  @Test
  void aChildIsRejectedTwiceAndLandsByTheTimerOnceItsParentExists() {
    try (Scenario scenario = family(Database.MYSQL);
        Launched replication =
            scenario.launch("replicate", "--dlqRetryMinutes=0.01", "--maxShardConnections=1")) {
      scenario.transact("INSERT INTO child (id, pid) VALUES (1, 9)");
      await().until(() -> scenario.letters("retry").size() == 1);
      scenario.transact("UPDATE child SET v = 'new' WHERE id = 1");
      await()
          .until(() ->
              scenario.letters("retry").stream()
                      .filter(letter -> letter.at("/message/_metadata_retry_count").asInt() > 0)
                      .count()
                  == 2);
      scenario.transact("INSERT INTO parent (id) VALUES (9)");
      await().ignoreExceptions().until(() -> scenario.letters("retry").isEmpty());
      assertThat(replication.stop().expect(0).number("rejected")).isEqualTo(2);
      Comparisons.assertEqual(scenario, "child");
    }
  }

  @Test
  void aLetterThatRunsOutOfTriesTurnsSevere() {
    try (Scenario scenario = family(Database.POSTGRESQL)) {
      scenario.settings.put("dlqMaxRetryCount", "2");
      scenario.transact("INSERT INTO child (id, pid) VALUES (1, 9)");
      scenario.replicate().expect(3);
      assertThat(scenario.run("replicate", "--runMode=retryDLQ").expect(0).number("rejected"))
          .isZero();
      assertThat(scenario.run("replicate", "--runMode=retryAllDLQ").expect(3).number("rejected"))
          .isEqualTo(1);
      assertThat(scenario.letters("retry")).isEmpty();
      assertThat(scenario.letters("severe"))
          .singleElement()
          .asString()
          .contains(
              "\"_metadata_retry_count\":0",
              "\"_metadata_historical_retry_count\":2",
              "foreign key");
      scenario.replicate().expect(3);
    }
  }

  @Test
  void takesTheTemplatesOwnFilesBeforeAnyReplication() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "shard1")) {
      scenario
          .source(
              "CREATE TABLE vals (id INT PRIMARY KEY, name TEXT, amount DECIMAL(20,1), ts DATETIME); CREATE TABLE child (id INT PRIMARY KEY, pid INT); CREATE TABLE nopk (a INT, b TEXT)")
          .spanner(
              "CREATE TABLE vals (id INT64, name STRING(MAX), amount NUMERIC, ts TIMESTAMP, what STRING(MAX)) PRIMARY KEY (id); CREATE TABLE child (id INT64, pid INT64) PRIMARY KEY (id); CREATE TABLE nopk (a INT64, b STRING(9)) PRIMARY KEY (a)");
      scenario.transact(
          "INSERT INTO vals (id, name) VALUES (6, 'six'), (4, 'four'), (5, 'no letter'); INSERT INTO child (id, pid) VALUES (1, 99); INSERT INTO nopk (a, b) VALUES (1, 'y')");
      for (String folder : List.of("severe", "retry")) {
        scenario.write(
            "output/dlq/" + folder + "/2027/01/02/03/04/error.json",
            Samples.read("template-files/output/replicate-" + folder + ".json"));
      }
      assertThat(scenario.run("replay").expect(0).number("applied")).isEqualTo(5);
      assertThat(scenario.shard().query("SELECT id, name FROM vals ORDER BY id"))
          .containsExactly("4,four", "6,six");
      Stream.of("child", "nopk")
          .forEach(table -> Comparisons.assertSame(scenario, "SELECT * FROM " + table));
    }
  }
}
