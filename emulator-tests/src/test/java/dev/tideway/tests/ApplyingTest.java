package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Scenario;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Constraints, triggers and keys of the source that Spanner does not share. */
@Order(2)
class ApplyingTest {
  @ParameterizedTest
  @EnumSource(Database.class)
  void uniqueValuesSwapInOneTransaction(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, code VARCHAR(3) NOT NULL UNIQUE, place SMALLINT NOT NULL UNIQUE, nick VARCHAR(9) UNIQUE, mine INT); INSERT INTO t VALUES (1, 'a', 1, 'x', 10), (2, 'b', 2, 'y', 20), (3, 'c', 3, 'z', 30), (4, 'd', 4, NULL, 40), (5, 'e', 5, NULL, 50)")
          .spanner(
              "CREATE TABLE t (id INT64, code STRING(3), place INT64, nick STRING(9)) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);
      // Two rows swap, three rotate, and one asks for a value that stays taken.
      scenario
          .cutOver()
          .transact(
              "UPDATE t SET code = IF(id = 1, 'b', 'a'), nick = IF(id = 1, 'y', 'x') WHERE id < 3; UPDATE t SET place = MOD(place, 3) + 1 WHERE id < 4; UPDATE t SET code = 'e' WHERE id = 4");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);
      assertThat(scenario.shard().query("SELECT * FROM t ORDER BY id"))
          .containsExactly(
              "1,b,2,y,10", "2,a,3,x,20", "3,c,1,z,30", "4,d,4,null,40", "5,e,5,null,50");
    }
  }

  @Test
  void aValueMovesUnderAnAccentBlindIndex() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(9) UNIQUE); INSERT INTO t VALUES (1, 'Zoe'), (8, 'old')")
          .spanner("CREATE TABLE t (id INT64, v STRING(9)) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);
      scenario.cutOver();
      Stream.of(
              "DELETE FROM t WHERE id = 1; INSERT INTO t (id, v) VALUES (2, 'zoé')",
              "INSERT INTO t (id) VALUES (7)",
              "DELETE FROM t WHERE id = 7",
              "DELETE FROM t WHERE id = 8",
              "INSERT INTO t (id, v) VALUES (8, 'n')",
              "UPDATE t SET v = 'm' WHERE id = 8")
          .forEach(scenario::transact);
      scenario.replicate().expect(0);
      assertThat(scenario.shard().query("SELECT * FROM t ORDER BY id"))
          .containsExactly("2,zoé", "8,m");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, '', ''",
    "MYSQL, NOT NULL, ''",
    "POSTGRESQL, '', ''",
    "POSTGRESQL, NOT NULL, ''",
    "POSTGRESQL, NOT NULL, DEFERRABLE"
  })
  void aCycleOfReferencesComesAndGoesButNoOrphan(
      Database database, String nullness, String deferral) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE dept (id INT PRIMARY KEY, boss INT %1$s); CREATE TABLE emp (id INT PRIMARY KEY, dept INT NOT NULL, FOREIGN KEY (dept) REFERENCES dept (id) %2$s); ALTER TABLE dept ADD FOREIGN KEY (boss) REFERENCES emp (id) %2$s"
                  .formatted(nullness, deferral))
          .spanner(
              "CREATE TABLE dept (id INT64, boss INT64) PRIMARY KEY (id); CREATE TABLE emp (id INT64, dept INT64) PRIMARY KEY (id)")
          .cutOver();
      scenario.transact(
          "INSERT INTO dept (id, boss) VALUES (1, 1), (2, 2); INSERT INTO emp (id, dept) VALUES (1, 1), (2, 2), (3, 2)");
      scenario.replicate().expect(0);
      scenario.transact("DELETE FROM dept WHERE id = 1; DELETE FROM emp WHERE id = 1");
      scenario.replicate().expect(0);
      Comparisons.assertEqual(scenario, "dept", "emp");
      scenario.transact("DELETE FROM dept WHERE id = 2; DELETE FROM emp WHERE id = 2");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);
      assertThat(scenario.shard().query("SELECT * FROM dept")).containsExactly("2,2");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void triggersRunOnceButChangeNoValue(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, stamp INT); CREATE TABLE stubborn (id INT PRIMARY KEY, stamp INT); CREATE TABLE audit (id INT);"
                  + database.pick(
                      """
                      CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW BEGIN SET NEW.stamp = -1; INSERT INTO audit VALUES (NEW.id); END;
                      CREATE TRIGGER b BEFORE UPDATE ON stubborn FOR EACH ROW SET NEW.stamp = -1
                      """,
                      """
                      CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN NEW.stamp = -1; IF TG_TABLE_NAME = ''t'' AND TG_OP = ''INSERT'' THEN INSERT INTO audit VALUES (NEW.id); END IF; RETURN NEW; END';
                      CREATE TRIGGER a BEFORE INSERT OR UPDATE ON t FOR EACH ROW EXECUTE FUNCTION f(); CREATE TRIGGER b BEFORE UPDATE ON stubborn FOR EACH ROW EXECUTE FUNCTION f()
                      """))
          .spanner(
              "CREATE TABLE t (id INT64, stamp INT64) PRIMARY KEY (id); CREATE TABLE stubborn (id INT64, stamp INT64) PRIMARY KEY (id)")
          .cutOver();
      scenario.transact(
          "INSERT INTO t (id, stamp) VALUES (1, 5); INSERT INTO stubborn (id, stamp) VALUES (1, 5)");
      scenario.replicate().expect(0);
      scenario.transact(
          "UPDATE t SET stamp = 6 WHERE true; UPDATE stubborn SET stamp = 6 WHERE true");
      // Only PostgreSQL can write past a trigger.
      scenario.replicate().expect(database.pick(3, 0));
      assertThat(
              scenario
                  .shard()
                  .query(
                      "SELECT t.stamp, s.stamp, (SELECT COUNT(*) FROM audit) FROM t, stubborn s"))
          .containsExactly(database.pick("6,5,1", "6,6,1"));
      assertThat(scenario.causes("severe"))
          .allMatch(cause -> cause.contains("stubborn does not hold the row's values: a trigger"));
    }
  }

  @Test
  void aUserWhoMayNotSeeTriggersOrCreateTheCheckpointTable() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v INT); CREATE TRIGGER a BEFORE INSERT ON t FOR EACH ROW SET NEW.v = -1; CREATE USER humble; GRANT SELECT, INSERT, UPDATE, DELETE ON *.* TO humble")
          .spanner("CREATE TABLE t (id INT64, v INT64) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO t (id, v) VALUES (1, 5)");
      scenario.connect(scenario.shard(), Map.of("user", "humble", "password", ""));
      String refusal = scenario.replicate().expect(2).err();
      scenario.source(refusal.substring(refusal.indexOf("CREATE TABLE")));
      scenario.replicate().expect(0);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void generatedAndIdentityColumns(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (id INT "
                  + database.pick(
                      "AUTO_INCREMENT PRIMARY KEY, ticket INT",
                      "GENERATED ALWAYS AS IDENTITY PRIMARY KEY DEFERRABLE, ticket INT GENERATED ALWAYS AS IDENTITY")
                  + ", v INT, there INT GENERATED ALWAYS AS (v + 1) STORED, here TEXT); CREATE TABLE g (v INT NOT NULL, k INT GENERATED ALWAYS AS (v * 2) STORED PRIMARY KEY, note INT)")
          .spanner(
              "CREATE TABLE t (id INT64, ticket INT64, v INT64, there INT64, here STRING(MAX) AS (REPEAT('x', 40 + v)) STORED) PRIMARY KEY (id); CREATE TABLE g (v INT64, k INT64 AS (v * 2) STORED, note INT64) PRIMARY KEY (k)")
          .cutOver();
      scenario.transact(
          "INSERT INTO t (id, ticket, v, there) VALUES (0, 7, 1, 2), (9, 8, 1, 2); INSERT INTO g (v, note) VALUES (1, 0), (2, 0)");
      scenario.replicate().expect(0);
      scenario.transact(
          "UPDATE t SET v = 2, there = 3 WHERE id = 0; UPDATE g SET note = 1 WHERE k = 2; DELETE FROM g WHERE k = 4");
      scenario.replicate().expect(0);
      Comparisons.assertEqual(scenario, "t", "g");
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, NEW_ROW, ''",
    "MYSQL, NEW_ROW_AND_OLD_VALUES, ', uuid TEXT'",
    "POSTGRESQL, NEW_ROW_AND_OLD_VALUES, ''",
    "POSTGRESQL, NEW_ROW, ', uuid TEXT'"
  })
  void spannersKeyIsAUuidAndTheSourcesAnId(
      Database database, String captureType, String uuidInSource) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, v TEXT" + uuidInSource + ")")
          .spanner("CREATE TABLE t (id INT64, v STRING(9), uuid STRING(36)) PRIMARY KEY (uuid)")
          .cutOver(captureType);
      scenario.transact(
          "INSERT INTO t (uuid, id, v) VALUES ('a', 1, 'a'), ('b', 2, 'b'), ('c', 3, 'c'), ('d', 4, 'd')");
      scenario.replicate().expect(0);
      scenario.transact(
          "UPDATE t SET id = 3 - id WHERE id < 3; DELETE FROM t WHERE uuid = 'c'; INSERT INTO t (uuid, id, v) VALUES ('0', 3, 'new'); UPDATE t SET id = 5 WHERE uuid = 'd'");
      scenario.replicate().expect(0);
      Comparisons.assertSame(scenario, "SELECT id, v FROM t");

      scenario.transact("INSERT INTO t (uuid, id, v) VALUES ('x', 1, 'intruder')");
      scenario.replicate().expect(3);
      scenario.transact("UPDATE t SET v = 'again' WHERE uuid = 'x'");
      scenario.replicate().expect(3);
      assertThat(scenario.shard().query("SELECT v FROM t WHERE id = 1")).containsExactly("b");
      scenario.transact("DELETE FROM t WHERE uuid = 'x'");
      scenario.replicate().expect(0);
      Comparisons.assertSame(scenario, "SELECT id, v FROM t");
    }
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, NEW_ROW_AND_OLD_VALUES", "POSTGRESQL, NEW_ROW"})
  void aTableWithoutAKeyIsMatchedByTheWholeRow(Database database, String captureType) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (v VARCHAR(3), n DECIMAL(4,2), doc JSON, mine INT); INSERT INTO t VALUES ('a', 1.5, '{\"b\": 1,  \"a\": 2}', 1), ('a', 1.5, '{\"b\": 1,  \"a\": 2}', 2), ('A', 1.5, '{\"b\": 1,  \"a\": 2}', 3), ('a', NULL, NULL, 4)")
          .spanner(
              "CREATE TABLE t (v STRING(9), n NUMERIC, doc JSON, synth_id STRING(50)) PRIMARY KEY (synth_id)")
          .run("copy")
          .expect(0);
      scenario
          .cutOver(captureType)
          .transact(
              "DELETE FROM t WHERE synth_id = (SELECT MIN(synth_id) FROM t WHERE v = 'a' AND n IS NOT NULL); UPDATE t SET v = 'B' WHERE v = 'A'; INSERT INTO t (synth_id, v) VALUES ('1', 'a'), ('2', 'a')");
      scenario.transact("UPDATE t SET v = 'C' WHERE v = 'B'");
      scenario.replicate().expect(0);
      Comparisons.assertSame(scenario, "SELECT v, n FROM t");
      assertThat(scenario.shard().query("SELECT mine FROM t WHERE v = 'C'")).containsExactly("3");

      scenario.transact("UPDATE t SET v = 'too long' WHERE synth_id = '1'");
      scenario.transact("UPDATE t SET v = 'ok' WHERE synth_id = '1'");
      scenario.replicate().expect(3);
      scenario.run("replay").expect(0);
      Comparisons.assertSame(scenario, "SELECT v, n FROM t");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void aSourceThatIsAlteredWhileRunningIsNoticedAtOnce(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, n DECIMAL(10,4), v VARCHAR(5))")
          .spanner("CREATE TABLE t (id INT64, n NUMERIC, v STRING(99)) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO t (id, v) VALUES (1, 'a')");
      try (Launched replication = scenario.launch("replicate")) {
        await().until(() -> scenario.shard().count("t") == 1);
        scenario.source(
            database.pick(
                "ALTER TABLE t MODIFY n DECIMAL(10,2), MODIFY v VARCHAR(99), ADD UNIQUE (v)",
                "ALTER TABLE t ALTER n TYPE DECIMAL(10,2), ALTER v TYPE VARCHAR(99), ADD UNIQUE (v)"));
        scenario.transact(
            "INSERT INTO t (id, n, v) VALUES (2, NUMERIC '1.2345', NULL), (3, NULL, 'longer than five'), (4, NULL, 'a')");
        await().until(() -> scenario.shard().count("t") > 1);
        assertThat(replication.stop().expect(3).number("rejected")).isEqualTo(2);
      }
      assertThat(scenario.shard().query("SELECT id, v FROM t ORDER BY id"))
          .containsExactly("1,a", "3,longer than five");
    }
  }

  @Test
  void aColumnThatSpannerTurnsIntoBytesIsNotMisread() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, v TEXT)")
          .spanner("CREATE TABLE t (id INT64, v STRING(9)) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO t (id, v) VALUES (1, 'YWJj')");
      scenario.alterSpanner("ALTER TABLE t ALTER COLUMN v BYTES(36)");
      scenario.transact("INSERT INTO t (id, v) VALUES (2, b'abc')");
      scenario.replicate().expect(3);
      scenario.run("replay").expect(0);
      assertThat(scenario.shard().query("SELECT * FROM t ORDER BY id"))
          .containsExactly("1,YWJj", "2,abc");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void whatOnlyTheSourceHasStaysWithItsRow(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              """
              CREATE TABLE t (k INT PRIMARY KEY, id INT, mine INT UNIQUE, CONSTRAINT small CHECK (k < 99));
              CREATE TABLE notes (k INT, FOREIGN KEY (k) REFERENCES t (k) ON DELETE CASCADE);
              INSERT INTO t VALUES (1, 1, 10), (2, 2, 20), (3, 3, 30), (4, 4, 40), (8, 8, 80), (9, 9, 90), (10, 10, 100);
              INSERT INTO notes VALUES (9)\
              """)
          .spanner("CREATE TABLE t (id INT64, k INT64) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);
      scenario.cutOver("NEW_ROW_AND_OLD_VALUES");
      // Two swap keys, one moves twice, two are made anew, and two cannot move yet.
      Stream.of(
              "UPDATE t SET k = 3 - k WHERE id < 3",
              "UPDATE t SET k = 5 WHERE id = 3",
              "UPDATE t SET k = 6 WHERE id = 3",
              "DELETE FROM t WHERE id = 4",
              "INSERT INTO t (id, k) VALUES (4, 4)",
              "UPDATE t SET k = 7 WHERE id = 4",
              "DELETE FROM t WHERE id = 10",
              "INSERT INTO t (id, k) VALUES (10, 10)",
              "UPDATE t SET k = 100 + k WHERE id = 8",
              "UPDATE t SET k = 19 WHERE id = 9")
          .forEach(scenario::transact);

      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);

      assertThat(scenario.shard().query("SELECT * FROM t ORDER BY id"))
          .containsExactly(
              "2,1,10", "1,2,20", "6,3,30", "7,4,null", "8,8,80", "9,9,90", "10,10,null");
      assertThat(scenario.shard().count("notes")).isEqualTo(1);

      scenario
          .source("ALTER TABLE t DROP CONSTRAINT small; DELETE FROM notes")
          .run("replay")
          .expect(0);

      assertThat(scenario.shard().query("SELECT * FROM t WHERE id IN (8, 9) ORDER BY id"))
          .containsExactly("108,8,80", "19,9,90");
    }
  }
}
