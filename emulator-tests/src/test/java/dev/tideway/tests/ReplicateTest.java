package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Mutation;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Proxy;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

@Order(5)
class ReplicateTest {
  private static final String PLAIN_SOURCE = "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(20))";
  private static final String PLAIN_SPANNER =
      "CREATE TABLE t (id INT64, v STRING(20)) PRIMARY KEY (id)";

  @ParameterizedTest
  @EnumSource(Database.class)
  void aBacklogOfTenThousandChangesCostsUnderFiveHundredStatements(Database database)
      throws IOException {
    try (Scenario scenario = new Scenario(database);
        Proxy proxy = new Proxy(scenario, scenario.shard())) {
      scenario
          .source(
              "CREATE TABLE t (id BIGINT PRIMARY KEY, code VARCHAR(20) UNIQUE, total DECIMAL(12,2), note TEXT)")
          .spanner(
              "CREATE TABLE t (id INT64, code STRING(20), total NUMERIC, note STRING(MAX)) PRIMARY KEY (id)")
          .cutOver();
      Random random = new Random(1);
      List<Integer> live = new ArrayList<>();
      for (int change = 0; change < 10_000; ) {
        Map<Integer, Mutation> transaction = new LinkedHashMap<>();
        for (int rows = Math.min(1 + random.nextInt(10), 10_000 - change);
            transaction.size() < rows; ) {
          int dice = live.size() < 20 ? 0 : random.nextInt(100);
          int id = dice < 70 ? change + transaction.size() : live.get(random.nextInt(live.size()));
          if (!transaction.containsKey(id)) {
            transaction.put(
                id,
                dice >= 95
                    ? Mutation.delete("t", Key.of(id))
                    : Mutation.newInsertOrUpdateBuilder("t")
                        .set("id")
                        .to(id)
                        .set("code")
                        .to("c" + id)
                        .set("total")
                        .to(BigDecimal.valueOf(change, 2))
                        .set("note")
                        .to("n".repeat(100))
                        .build());
            var _ = dice < 70 ? live.add(id) : dice >= 95 && live.remove(Integer.valueOf(id));
          }
        }
        scenario.commit(List.copyOf(transaction.values()));
        change += transaction.size();
      }

      assertThat(scenario.replicate().expect(0).number("applied")).isEqualTo(10_000);

      System.out.println(database + ": " + proxy.statements() + " statements for 10,000 changes");
      assertThat(proxy.statements()).isBetween(10L, 499L);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void constraintsAndCascadesAreRespected(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              """
              CREATE TABLE orders (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE, local_note VARCHAR(9) DEFAULT 'default');
              CREATE TABLE line (id INT PRIMARY KEY, order_id INT, FOREIGN KEY (order_id) REFERENCES orders (id) ON DELETE CASCADE);
              INSERT INTO orders VALUES (1, 'a', 'mine'), (2, 'b', 'mine'), (3, 'c', 'mine'); INSERT INTO line VALUES (1, 1), (3, 3)
              """)
          .spanner(
              "CREATE TABLE orders (id INT64, code STRING(9)) PRIMARY KEY (id); CREATE TABLE line (id INT64, order_id INT64) PRIMARY KEY (id)");
      scenario.run("copy").expect(0);
      scenario.cutOver();
      scenario.transact(
          "INSERT INTO line (id, order_id) VALUES (7, 7); INSERT INTO orders (id, code) VALUES (7, 'x')");
      scenario.transact("DELETE FROM orders WHERE id = 7; DELETE FROM line WHERE id = 7");
      // A swap over three transactions, a unique value that moves to a new row, and one that
      // clashes.
      Stream.of("'tmp' WHERE id = 1", "'a' WHERE id = 2", "'b' WHERE id = 1")
          .forEach(step -> scenario.transact("UPDATE orders SET code = " + step));
      scenario.transact(
          "DELETE FROM orders WHERE id = 2; INSERT INTO orders (id, code) VALUES (4, 'a')");
      scenario.transact("INSERT INTO orders (id, code) VALUES (5, 'b')");
      // The line's move is rejected, so its old order must not take it along.
      scenario.transact("UPDATE line SET order_id = 99 WHERE id = 3");
      scenario.transact("DELETE FROM orders WHERE id = 3");

      Result result = scenario.replicate().expect(3);

      assertThat(scenario.shard().query("SELECT * FROM orders ORDER BY id"))
          .containsExactly("1,b,mine", "3,c,mine", "4,a,default");
      assertThat(scenario.shard().query("SELECT * FROM line ORDER BY id"))
          .containsExactly("1,1", "3,3");
      assertThat(List.of(result.number("applied"), result.number("rejected")))
          .containsExactly(9L, 3L);
      assertThat(scenario.letters("retry"))
          .extracting(letter ->
              letter.at("/message/modType").asString()
                  + letter.at("/message/mod/keysJson").asString())
          .containsExactlyInAnyOrder(
              "INSERT{\"id\":\"5\"}", "UPDATE{\"id\":\"3\"}", "DELETE{\"id\":\"3\"}");
    }
  }

  @Test
  void aWriteTouchesOnlyTheRowWithExactlyItsKey() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source("CREATE TABLE t (k VARCHAR(9), b BINARY(4), v TEXT, PRIMARY KEY (k, b))")
          .spanner("CREATE TABLE t (k STRING(9), b BYTES(4), v STRING(MAX)) PRIMARY KEY (k, b)")
          .cutOver();
      String bytes = "b'\\xab\\x00\\x00\\x00'";
      scenario.transact(
          "INSERT INTO t (k, b, v) VALUES ('k', %s, 'old'), ('gone', %s, '')"
              .formatted(bytes, bytes));
      scenario.replicate().expect(0);
      scenario.transact("INSERT INTO t (k, b, v) VALUES ('K', %s, 'intruder')".formatted(bytes));
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);
      scenario.transact(
          "DELETE FROM t WHERE k IN ('K', 'gone'); UPDATE t SET v = 'it\\'s\\\\\\x00' WHERE k = 'k'");

      assertThat(scenario.replicate().expect(0).number("applied")).isEqualTo(3);
      assertThat(scenario.shard().query("SELECT k, v FROM t")).containsExactly("k,it's\\\0");
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"NEW_ROW", "NEW_ROW_AND_OLD_VALUES"})
  void rowsFollowTheirShardColumn(String captureType) {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "us/../é")) {
      scenario
          .source(PLAIN_SOURCE)
          .spanner(
              "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v STRING(20)) PRIMARY KEY (id)")
          .cutOver(captureType);
      scenario.transact(
          "INSERT INTO t (migration_shard_id, id) VALUES ('eu', 1), ('eu', 2), ('us/../é', 3), ('us/../é', 4), ('mars', 5), (NULL, 6)");
      scenario.transact(
          "UPDATE t SET migration_shard_id = 'us/../é' WHERE id = 1; UPDATE t SET v = 'stays' WHERE id = 2; DELETE FROM t WHERE id = 3");

      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);

      assertThat(scenario.shards.getFirst().query("SELECT * FROM t")).containsExactly("2,stays");
      assertThat(scenario.shards.get(1).query("SELECT id FROM t ORDER BY id"))
          .containsExactly("1", "4");
      assertThat(scenario.causes("severe"))
          .containsExactlyInAnyOrder(
              "The row has no shard: its migration_shard_id is 'mars', which the connection file does not list",
              "The row has no shard: its migration_shard_id is NULL");
    }
  }

  @Test
  void aShardThatIsDownHoldsNoOtherBackAndCatchesUp() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "eu", "us");
        Proxy proxy = new Proxy(scenario, scenario.shards.getFirst())) {
      scenario
          .source(PLAIN_SOURCE)
          .spanner(
              "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v STRING(20)) PRIMARY KEY (migration_shard_id, id)")
          .cutOver();
      try (Launched replication = scenario.launch("replicate")) {
        await().until(() -> replication.err().contains("lag eu"));
        proxy.setDown(true);
        for (int id = 1; id <= 3; id++) {
          scenario.transact(
              "INSERT INTO t (migration_shard_id, id) VALUES ('eu', %d), ('us', %d)"
                  .formatted(id, id));
          await().until(() -> scenario.shards.get(1).count("t"), Long.valueOf(id)::equals);
        }
        await().until(() -> replication.err().contains("Shard eu waits: Cannot"));
        proxy.setDown(false);
        await().untilAsserted(() -> Comparisons.assertEqual(scenario, "t"));

        assertThat(replication.stop().expect(0).number("applied")).isEqualTo(6);
      }
    }
  }

  @Test
  void aShardRestoredFromABackupIsRewound() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(PLAIN_SOURCE)
          .spanner(PLAIN_SPANNER)
          .cutOver()
          .transact("INSERT INTO t (id) VALUES (1)");
      scenario.replicate().expect(0);
      scenario
          .source("CREATE TABLE backup AS TABLE rev_shadow_checkpoint")
          .transact("INSERT INTO t (id) VALUES (2)");
      scenario.replicate().expect(0);
      scenario
          .source(
              "DELETE FROM t WHERE id = 2; TRUNCATE rev_shadow_checkpoint; INSERT INTO rev_shadow_checkpoint TABLE backup")
          .transact("INSERT INTO t (id) VALUES (3)");

      assertThat(scenario.replicate().expect(0).number("applied")).isEqualTo(2);
      assertThat(scenario.replicate().expect(0).number("applied")).isZero();
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @Test
  void aNewColumnMakesTheShardWaitUntilItHasItToo() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(PLAIN_SOURCE)
          .spanner(PLAIN_SPANNER + "; CREATE TABLE only_here (id INT64) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO only_here (id) VALUES (1)");
      assertThat(scenario.replicate().expect(0).err()).contains("not replicated: only_here");
      scenario.source("CREATE TABLE only_here (id INT PRIMARY KEY)");
      assertThat(scenario.replicate().expect(2).err())
          .contains("now has only_here, which this replication has left out");
      scenario.source("DROP TABLE only_here");
      scenario.alterSpanner("ALTER TABLE t ADD COLUMN extra INT64");
      scenario.transact("INSERT INTO t (id, extra) VALUES (1, 42)");

      try (Launched replication = scenario.launch("replicate", scenario.untilNow())) {
        await().until(() -> replication.err().contains("waits: Spanner has a new column t.extra"));
        assertThat(scenario.shard().count("t")).isZero();
        scenario.source("ALTER TABLE t ADD COLUMN extra INT");
        replication.await().expect(0);
      }
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @Test
  void whatWouldBreakTheHistoryIsRefusedUntilARestart() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(PLAIN_SOURCE)
          .spanner(PLAIN_SPANNER)
          .cutOver()
          .transact("INSERT INTO t (id) VALUES (1)");
      scenario.replicate().expect(0);
      scenario.transact("INSERT INTO t (id) VALUES (2)");
      scenario.transact("INSERT INTO t (id) VALUES (3)");
      String later = scenario.untilNow().replace("end", "start");

      assertThat(scenario.run("replicate", later, scenario.untilNow()).expect(2).err())
          .contains("would skip the changes since");
      assertThat(
              scenario
                  .run("replicate", "--isShardedMigration", scenario.untilNow())
                  .expect(2)
                  .err())
          .contains("routing have changed");
      Servers.spanner().dropDatabase(Servers.PROJECT, Servers.INSTANCE, scenario.name + "-meta");
      assertThat(scenario.replicate().expect(2).err())
          .contains("the metadata database does not know");
      assertThat(
              scenario
                  .run("replicate", "--restart", "--startTimestamp=2020-01-01T00:00:00Z")
                  .expect(2)
                  .err())
          .contains("does not reach back to 2020");

      scenario.run("replicate", "--restart", later, scenario.untilNow()).expect(0);
      assertThat(scenario.shard().query("SELECT id FROM t ORDER BY id")).containsExactly("1", "3");
    }
  }
}
