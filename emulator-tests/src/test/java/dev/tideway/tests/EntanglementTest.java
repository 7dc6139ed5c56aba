package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Proxy;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Changes that could harm a row other than their own, or that wait for each other. */
class EntanglementTest {
  private static void transformer(Scenario scenario, String body) throws IOException {
    PluginJar.transformer(
        scenario,
        """
        public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) {
          Map<String, Object> row = new HashMap<>(); String event = request.getEventType(); boolean filtered = false;
          String v = (String) request.getRequestRow().get("v"); %s
          return new MigrationTransformationResponse(row, filtered);
        }\
        """
            .formatted(body));
  }

  @Test
  void aKeyFromTheTransformerTakesNoOtherRow() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (v TEXT PRIMARY KEY, id INT, n SMALLINT)")
          .spanner("CREATE TABLE t (id INT64, v STRING(9), n INT64) PRIMARY KEY (id)")
          .cutOver("NEW_ROW_AND_OLD_VALUES");
      transformer(scenario, "row.put(\"v\", \"'\" + v.toLowerCase() + \"'\");");
      scenario.transact("INSERT INTO t (id, v, n) VALUES (1, 'Ab', 99999)");
      scenario.replicate().expect(3);
      Stream.of(
              "DELETE FROM t WHERE id = 1",
              "INSERT INTO t (id, v, n) VALUES (2, 'aB', 1)",
              "INSERT INTO t (id, v, n) VALUES (3, 'AB', 1)")
          .forEach(scenario::transact);
      scenario.replicate().expect(3);
      assertThat(scenario.run("replay").expect(3).number("rejected")).isEqualTo(1);
      assertThat(scenario.shard().query("SELECT v, id FROM t")).containsExactly("ab,2");
    }
  }

  @Test
  void aKeylessRowIsFoundAsItWasWritten() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source("CREATE TABLE t (v TEXT, n INT)")
          .spanner(
              "CREATE TABLE t (synth_id STRING(50), v STRING(9), n INT64) PRIMARY KEY (synth_id)")
          .cutOver("NEW_ROW_AND_OLD_VALUES");
      transformer(
          scenario,
          "if (!event.equals(\"DELETE\")) row.put(\"v\", \"'\" + v.toUpperCase() + \"'\");");
      scenario.transact("INSERT INTO t (synth_id, v, n) VALUES ('1', 'ann', 1), ('2', 'bob', 1)");
      scenario.replicate().expect(0);
      scenario.transact("UPDATE t SET n = 2 WHERE v = 'ann'; DELETE FROM t WHERE v = 'bob'");
      scenario.replicate().expect(0);
      assertThat(scenario.shard().query("SELECT * FROM t")).containsExactly("ANN,2");
    }
  }

  @Test
  void whatATransformerDoesForAnInsertSurvivesFoldingAndReplay() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, v VARCHAR(1), origin INT)")
          .spanner("CREATE TABLE t (id INT64, v STRING(9)) PRIMARY KEY (id)")
          .cutOver();
      transformer(
          scenario,
          "if (event.equals(\"INSERT\")) row.put(\"origin\", 7); else filtered = v.equals(\"long\");");
      Stream.of(
              "INSERT INTO t (id, v) VALUES (1, 'a')",
              "UPDATE t SET v = 'b' WHERE id = 1",
              "INSERT INTO t (id, v) VALUES (2, 'long')")
          .forEach(scenario::transact);
      scenario.replicate().expect(3);
      scenario.source("ALTER TABLE t ALTER v TYPE TEXT").run("replay").expect(0);
      assertThat(scenario.shard().query("SELECT * FROM t ORDER BY id"))
          .containsExactly("1,b,7", "2,long,7");
    }
  }

  private static Scenario copied(Database database, String source, String spanner) {
    Scenario scenario = new Scenario(database);
    scenario.source(source).spanner(spanner).run("copy").expect(0);
    return scenario.cutOver("NEW_ROW_AND_OLD_VALUES");
  }

  @Test
  void aDeferrableUniqueIndexIsNeverBypassed() {
    try (Scenario scenario =
        copied(
            Database.POSTGRESQL,
            "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE DEFERRABLE); INSERT INTO t VALUES (1, 1), (2, 2)",
            "CREATE TABLE t (id INT64, v INT64) PRIMARY KEY (id)")) {
      scenario.transact("INSERT INTO t (id, v) VALUES (3, 1), (4, 2)");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);
    }
  }

  @ParameterizedTest
  @EnumSource
  void noCascadeReachesARowThatSpannerKeeps(Database database) {
    try (Scenario scenario =
        copied(
            database,
            """
            CREATE TABLE loose (code INT UNIQUE); CREATE TABLE top (id INT PRIMARY KEY);
            CREATE TABLE middle (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES top (id) ON DELETE CASCADE);
            CREATE TABLE leaf (id INT PRIMARY KEY, code INT, middle INT, FOREIGN KEY (code) REFERENCES loose (code) ON DELETE CASCADE, FOREIGN KEY (middle) REFERENCES middle (id) ON DELETE CASCADE);
            INSERT INTO loose VALUES (1), (2); INSERT INTO top VALUES (1), (2); INSERT INTO middle VALUES (1), (2); INSERT INTO leaf VALUES (1, 1, NULL), (2, NULL, 1)\
            """,
            "CREATE TABLE loose (synth_id STRING(50), code INT64) PRIMARY KEY (synth_id); CREATE TABLE top (id INT64) PRIMARY KEY (id); CREATE TABLE leaf (id INT64, code INT64, middle INT64) PRIMARY KEY (id)")) {
      scenario.transact("DELETE FROM loose WHERE true; DELETE FROM top WHERE true");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);
      assertThat(Stream.of("loose", "top", "leaf").map(scenario.shard()::count))
          .containsExactly(1L, 1L, 2L);
    }
  }

  @Test
  void aKeyFromAnotherDatabaseIsNeverBypassed() {
    try (Scenario scenario =
        copied(
            Database.MYSQL,
            "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2)",
            "CREATE TABLE t (id INT64) PRIMARY KEY (id)")) {
      scenario.source(
          "CREATE DATABASE outside; CREATE TABLE outside.c (id INT, FOREIGN KEY (id) REFERENCES %s.t (id)); INSERT INTO outside.c VALUES (1), (2)"
              .formatted(scenario.shard().name()));
      scenario.transact("DELETE FROM t WHERE true");
      Result replicated = scenario.replicate();
      scenario.source("DROP DATABASE outside");
      assertThat(replicated.expect(3).number("rejected")).isEqualTo(2);
    }
  }

  @Test
  void shiftedUniqueValuesTakeStatementsInProportion() throws IOException {
    try (Scenario scenario =
            copied(
                Database.MYSQL,
                "CREATE TABLE t (id INT PRIMARY KEY, pos INT NOT NULL UNIQUE); INSERT INTO t SELECT i, i * 73 % 211 FROM "
                    + Database.MYSQL.numbers(210),
                "CREATE TABLE t (id INT64, pos INT64) PRIMARY KEY (id)");
        Proxy proxy = new Proxy(scenario, scenario.shard())) {
      scenario.transact("UPDATE t SET pos = pos + 1 WHERE true");
      scenario.replicate().expect(0);
      assertThat(proxy.statements()).isLessThan(40 * 210);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anErrorOfTheUsersOwnRejectsOnlyItsRow(Database database) {
    try (Scenario scenario =
        copied(
            database,
            "CREATE TABLE t (id INT PRIMARY KEY, doc TEXT"
                + database.pick(
                    ", price INT AS (doc -> '$.p'))",
                    "); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'no' USING ERRCODE = 'U0001'; END $$; CREATE TRIGGER g BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.id = 1) EXECUTE FUNCTION f()"),
            "CREATE TABLE t (id INT64, doc STRING(99)) PRIMARY KEY (id)")) {
      scenario.transact(
          "INSERT INTO t (id, doc) VALUES (1, '{\"p\": \"n/a\"}'), (2, '{\"p\": 2}')");
      assertThat(scenario.replicate().expect(3).number("applied")).isEqualTo(1);
    }
  }

  @ParameterizedTest
  @EnumSource
  void aKeyChangesUnderChildrenThatReferToAnotherColumn(Database database) {
    try (Scenario scenario =
        copied(
            database,
            "CREATE TABLE u (mail VARCHAR(9) PRIMARY KEY, id INT NOT NULL UNIQUE); CREATE TABLE o (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES u (id)); INSERT INTO u VALUES ('a', 1), ('z', 2); INSERT INTO o VALUES (1), (2)",
            "CREATE TABLE u (id INT64, mail STRING(9)) PRIMARY KEY (id); CREATE TABLE o (id INT64) PRIMARY KEY (id)")) {
      scenario.transact("UPDATE u SET mail = 'b' WHERE id = 1; DELETE FROM u WHERE id = 2");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);
      assertThat(scenario.shard().query("SELECT * FROM u ORDER BY id"))
          .containsExactly("b,1", "z,2");
    }
  }

  @Test
  void lettersInDifferentFilesMendTogether() {
    try (Scenario scenario =
        copied(
            Database.MYSQL,
            "CREATE TABLE t (id INT PRIMARY KEY, v INT UNIQUE, n TINYINT); INSERT INTO t VALUES (1, 1, 0), (2, 2, 0)",
            "CREATE TABLE t (id INT64, v INT64, n INT64) PRIMARY KEY (id)")) {
      for (int id = 1; id <= 2; id++) {
        scenario.transact("UPDATE t SET v = 3 - id, n = 999 WHERE id = " + id);
        scenario.replicate().expect(3);
      }
      scenario.source("ALTER TABLE t MODIFY n INT").run("replay").expect(0);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @Test
  void anOrphanDoesNotTakeACycleWithIt() {
    try (Scenario scenario =
        copied(
            Database.MYSQL,
            "CREATE TABLE t (id INT PRIMARY KEY, mate INT NOT NULL, FOREIGN KEY (mate) REFERENCES t (id))",
            "CREATE TABLE t (id INT64, mate INT64) PRIMARY KEY (id)")) {
      scenario.transact("INSERT INTO t (id, mate) VALUES (1, 2), (2, 1), (3, 9), (4, 3)");
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(2);
      assertThat(scenario.shard().query("SELECT id FROM t ORDER BY id")).containsExactly("1", "2");
    }
  }
}
