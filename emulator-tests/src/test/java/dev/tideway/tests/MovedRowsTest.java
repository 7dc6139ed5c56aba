package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Shard;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What only the source has of a row follows it to another shard. */
class MovedRowsTest {
  private static final String TABLE =
      "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v INT64) PRIMARY KEY (id)";

  private static Scenario copied(Database database, String columns, String rows) {
    Scenario scenario = new Scenario(database, "a", "b", "c");
    scenario
        .source("CREATE TABLE t (id INT PRIMARY KEY, v SMALLINT, " + columns + ")")
        .shard()
        .execute("INSERT INTO t VALUES " + rows);
    scenario.spanner(TABLE).run("copy").expect(0);
    return scenario.cutOver("NEW_ROW_AND_OLD_VALUES");
  }

  private static void move(Scenario scenario, int id, String shard) {
    scenario.transact("UPDATE t SET migration_shard_id = '%s' WHERE id = %d".formatted(shard, id));
  }

  private static List<List<String>> rows(Scenario scenario) {
    return scenario.shards.stream()
        .map(shard -> shard.query("SELECT * FROM t ORDER BY id"))
        .toList();
  }

  @ParameterizedTest
  @EnumSource
  void valuesOfEveryKindArrive(Database database) {
    try (Scenario scenario =
        copied(
            database,
            "note VARCHAR(9) DEFAULT 'new', n DECIMAL(40,12), f DOUBLE PRECISION, day DATE, yes BOOLEAN, doc JSON, "
                + database.pick(
                    "at DATETIME(6), b BLOB, more SET('x', 'y')",
                    "at TIMESTAMPTZ, b BYTEA, more INT[]"),
            "(1, 1, 'it''s é', 1234567890123456789012345.000000000001, 0.1, '2024-02-29', true, '{\"b\": 1, \"a\": [2]}', '2024-02-29 23:59:59.123456', 'ab', %s), (2, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL)"
                .formatted(database.pick("'x,y'", "'{1,NULL}'")))) {
      String query =
          "SELECT id, note, n, f, day, yes, doc, at, %s, more FROM t ORDER BY id"
              .formatted(database.pick("HEX(b)", "b"));
      List<String> before = scenario.shard().query(query);
      move(scenario, 1, "b");
      move(scenario, 2, "b");

      assertThat(scenario.replicate().expect(0).number("rejected")).isZero();

      assertThat(scenario.shards.get(1).query(query)).isEqualTo(before);
      assertThat(scenario.shard().count("t")).isZero();
      assertThat(scenario.letters("retry")).isEmpty();
    }
  }

  @Test
  void aRowThatMovesOnOrBackKeepsItsValues() {
    try (Scenario scenario =
        copied(
            Database.POSTGRESQL,
            "mine INT DEFAULT 0",
            "(1, 1, 10), (2, 2, 20), (3, 3, 30), (4, 4, 40)")) {
      IntStream.rangeClosed(1, 4).forEach(id -> move(scenario, id, "b"));
      move(scenario, 1, "c");
      move(scenario, 2, "a");
      scenario.transact("DELETE FROM t WHERE id = 3");
      scenario.replicate().expect(0);
      assertThat(rows(scenario))
          .containsExactly(List.of("2,2,20"), List.of("4,4,40"), List.of("1,1,10"));

      scenario.shards.get(1).execute("UPDATE t SET mine = 41");
      move(scenario, 4, "c");
      scenario.replicate().expect(0);

      assertThat(scenario.shards.get(2).query("SELECT * FROM t ORDER BY id"))
          .containsExactly("1,1,10", "4,4,41");
    }
  }

  @Test
  void valuesWaitInTheirLetterWhileTheNewShardRefusesThem() {
    try (Scenario scenario = copied(Database.POSTGRESQL, "mine INT DEFAULT 0", "(1, 1, 10)")) {
      Shard second = scenario.shards.get(1);
      second.execute("ALTER TABLE t ADD CONSTRAINT small CHECK (mine < 9)");
      move(scenario, 1, "b");

      scenario.replicate().expect(3);
      scenario.run("cutback", "--quietSeconds=0").expect(3);

      // The row moves on with a default, which must not replace what the letter holds.
      move(scenario, 1, "c");
      scenario.replicate();
      scenario.run("replay").expect(0);
      assertThat(rows(scenario)).containsExactly(List.of(), List.of(), List.of("1,1,10"));
    }
  }

  @Test
  void aTriggerThatInsistsOnOneValueHoldsBackNoOther() {
    try (Scenario scenario =
        copied(Database.MYSQL, "mine INT DEFAULT 0, stamp INT", "(1, 1, 10, 1)")) {
      scenario.source("CREATE TRIGGER stamping BEFORE UPDATE ON t FOR EACH ROW SET NEW.stamp = 2");
      move(scenario, 1, "b");

      scenario.replicate().expect(0);

      assertThat(rows(scenario)).containsExactly(List.of(), List.of("1,1,10,2"), List.of());
    }
  }

  @Test
  void aReplayDeletesNoValuesThatCouldNotMove() {
    try (Scenario scenario =
        copied(
            Database.MYSQL, "mine INT DEFAULT 0, note TEXT CHARSET cp1250", "(1, 1, 10, X'81')")) {
      // An earlier letter names the row too.
      scenario.transact("UPDATE t SET v = 100000 WHERE true");
      scenario.replicate().expect(3);
      scenario.transact("UPDATE t SET v = 1, migration_shard_id = 'b' WHERE true");
      scenario.replicate().expect(3);

      scenario.run("replay").expect(3);
      assertThat(scenario.shard().query("SELECT mine FROM t")).containsExactly("10");

      scenario.shard().execute("UPDATE t SET note = 'a'");
      scenario.run("replay").expect(0);
      assertThat(rows(scenario)).containsExactly(List.of(), List.of("1,1,10,a"), List.of());
    }
  }

  @Test
  void aZeroDateArrivesAsItIs() {
    try (Scenario scenario = copied(Database.MYSQL, "day DATE", "(1, 1, NULL)")) {
      scenario.shard().execute("UPDATE IGNORE t SET day = '0000-00-00'");
      move(scenario, 1, "b");

      scenario.replicate().expect(0);

      assertThat(scenario.shards.get(1).query("SELECT CAST(day AS CHAR) FROM t"))
          .containsExactly("0000-00-00");
    }
  }
}
