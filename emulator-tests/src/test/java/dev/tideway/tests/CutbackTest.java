package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Order(2)
class CutbackTest {
  private static Scenario replicating(Database database) {
    Scenario scenario = new Scenario(database, "a", "b");
    scenario
        .source(
            "CREATE TABLE t (id SERIAL PRIMARY KEY, v SMALLINT)"
                .replace("SERIAL", database.pick("INT AUTO_INCREMENT", "SERIAL")))
        .designSchema();
    scenario.settings.put("quietSeconds", "0");
    insert(scenario.startNow(), "a", 1, 1);
    scenario.replicate().expect(0);
    return scenario;
  }

  private static void insert(Scenario scenario, String shard, int id, int value) {
    scenario.transact(
        "INSERT INTO t (migration_shard_id, id, v) VALUES ('%s', %d, %d)"
            .formatted(shard, id, value));
  }

  @ParameterizedTest
  @EnumSource
  void bringsEveryShardUpAndSealsIt(Database database) {
    try (Scenario scenario = replicating(database)) {
      insert(scenario, "b", 700, 2);
      scenario.settings.remove("changeStreamName");
      Result answer = scenario.run("cutback", "--seal").expect(0);
      assertThat(answer.json().path("sealed").asBoolean()).isTrue();
      scenario.shards.get(1).execute("INSERT INTO t (v) VALUES (3)");
      assertThat(scenario.shards.get(1).query("SELECT id, v FROM t ORDER BY id"))
          .containsExactly("700,2", "701,3");
      scenario.run("cutback", "--seal").expect(0);

      insert(scenario, "a", 2, 2);
      assertThat(
              scenario
                  .run("replicate", scenario.untilNow(), "--changeStreamName=changes")
                  .expect(2)
                  .err())
          .contains("sealed");
      assertThat(scenario.run("cutback").expect(3).err()).contains("still taking writes");
      assertThat(scenario.run("verify", "--repair=source").expect(2).err()).contains("sealed");
      assertThat(scenario.shard().count("t")).isEqualTo(1);
    }
  }

  @Test
  void aSealFencesAReplicationThatStillRuns() {
    try (Scenario scenario = replicating(Database.POSTGRESQL);
        Launched replication = scenario.launch("replicate")) {
      insert(scenario, "a", 2, 2);
      await().until(() -> scenario.shard().count("t") == 2);
      scenario.settings.remove("changeStreamName");
      assertThat(scenario.run("copy").expect(2).err()).contains("would overwrite newer rows");
      scenario.run("cutback", "--seal").expect(0);
      insert(scenario, "a", 3, 3);
      assertThat(replication.await().expect(1).err()).contains("sealed");
      assertThat(scenario.shard().count("t")).isEqualTo(2);
    }
  }

  @Test
  void saysNoWhileAChangeIsADeadLetter() {
    try (Scenario scenario = replicating(Database.MYSQL)) {
      insert(scenario, "b", 2, 100_000);
      Result answer = scenario.run("cutback", "--seal").expect(3);
      assertThat(answer.err()).contains("No: ", "Rejected changes lie in");
      assertThat(answer.json().path("sealed").asBoolean()).isFalse();
      assertThat(scenario.run("verify", "--repair=spanner").expect(2).err())
          .contains("Spanner is the truth");
      scenario.source("ALTER TABLE t MODIFY v INT").run("replay").expect(0);
      scenario.run("cutback").expect(0);
      assertThat(scenario.shards.get(1).count("t")).isEqualTo(1);
    }
  }

  @Test
  void saysNoWhileAShardIsBehind() throws SQLException {
    try (Scenario scenario = replicating(Database.POSTGRESQL);
        Connection blocker = scenario.shards.get(1).connect();
        var lock = blocker.createStatement()) {
      blocker.setAutoCommit(false);
      lock.execute("LOCK TABLE t IN SHARE MODE");
      insert(scenario, "b", 2, 2);
      Result answer = scenario.run("cutback", "--patienceSeconds=4").expect(3);
      assertThat(answer.json().path("reasons"))
          .singleElement()
          .asString()
          .contains("shard b", "only through");
    }
  }

  @Test
  void saysNoWhileSpannerTakesWrites() {
    try (Scenario scenario = replicating(Database.POSTGRESQL);
        Launched cutback = scenario.launch("cutback", "--quietSeconds=4")) {
      await().until(() -> cutback.err().contains("Waiting"));
      insert(scenario, "a", 2, 2);
      assertThat(cutback.await().expect(3).err())
          .contains("Spanner is still taking writes: t was changed");
    }
  }

  @Test
  void refusesBeforeAnyReplication() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario.source("CREATE TABLE t (id INT PRIMARY KEY)").designSchema();
      assertThat(scenario.run("cutback").expect(2).err()).contains("Run tideway replicate first");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void bringsBackWhatWasWrittenBeforeReplicationBegan(boolean streamCameFirst) {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
          .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)");
      List<Runnable> steps = List.of(scenario::cutOver, () -> scenario.run("copy").expect(0));
      (streamCameFirst ? steps : steps.reversed()).forEach(Runnable::run);
      scenario.settings.remove("startTimestamp");
      scenario.transact("INSERT INTO t (id) VALUES (2)");
      assertThat(scenario.replicate().expect(0).number("applied")).isEqualTo(1);
    }
  }

  @Test
  void saysNoOnceARestoredBackupHasUndoneAReplay() {
    try (Scenario scenario = replicating(Database.POSTGRESQL)) {
      insert(scenario, "a", 2, 100_000);
      scenario.replicate().expect(3);
      scenario.source(
          "ALTER TABLE t ALTER v TYPE INT; CREATE TABLE backup AS TABLE rev_shadow_checkpoint");
      scenario.run("replay").expect(0);
      scenario.source(
          "DELETE FROM t WHERE id = 2; TRUNCATE rev_shadow_checkpoint; INSERT INTO rev_shadow_checkpoint TABLE backup; DROP TABLE backup");

      assertThat(scenario.run("cutback").expect(3).json().path("reasons"))
          .singleElement()
          .asString()
          .contains("shard a", "restored from a backup");
      assertThat(scenario.run("verify", "--repair=source").expect(0).number("repaired"))
          .isEqualTo(1);
      scenario.run("cutback").expect(0);
    }
  }
}
