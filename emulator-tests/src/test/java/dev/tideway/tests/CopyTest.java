package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Proxy;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

class CopyTest {

  @ParameterizedTest
  @EnumSource(Database.class)
  void aBadParentAndABadChildMakeTwoWholeLetters(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      String longText = "é".repeat(300);
      scenario
          .source(
              """
              CREATE TABLE parent (id INT PRIMARY KEY, note TEXT, raw %s, amount DECIMAL(20,12));
              CREATE TABLE child (id INT PRIMARY KEY, parent_id INT);
              INSERT INTO parent (id) SELECT i FROM %s;
              INSERT INTO parent VALUES (51, '%s', %s, NULL), (52, NULL, NULL, 0.000000000001);
              INSERT INTO child VALUES (1, 1), (2, 51), (3, NULL)
              """
                  .formatted(
                      database.pick("BLOB", "BYTEA"),
                      database.numbers(50),
                      longText,
                      database.pick("X'00FF'", "'\\x00ff'")))
          .spanner(
              """
              CREATE TABLE parent (id INT64, note STRING(10), raw BYTES(9), amount NUMERIC) PRIMARY KEY (id);
              CREATE TABLE child (id INT64, parent_id INT64, FOREIGN KEY (parent_id) REFERENCES parent (id)) PRIMARY KEY (id)
              """);

      Result result = scenario.run("copy").expect(3);

      assertThat(result.counts()).containsExactly(55L, 52L, 0L, 3L);
      assertThat(
              scenario.inSpanner(
                  "SELECT (SELECT COUNT(*) FROM parent), (SELECT COUNT(*) FROM child)"))
          .containsExactly("50,2");
      Map<Integer, JsonNode> letters =
          Maps.uniqueIndex(scenario.letters("severe"), letter -> letter.at("/message/id").asInt());
      assertThat(letters).containsOnlyKeys(51, 52, 2);
      assertThat(
              letters.get(51).at("/message/note").asString()
                  + letters.get(51).at("/message/raw").asString())
          .isEqualTo(longText + "00ff");
      assertThat(letters.get(52).at("/message/amount").asString()).isEqualTo("0.000000000001");
      assertThat(letters.get(52).path("error_message").asString())
          .contains("parent.amount", "12 decimal places");
      assertThat(letters.get(2).path("error_message").asString()).contains("Foreign key");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void aSelfReferenceLoadsWhateverTheOrderAndLeavesNoNullBehind(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      // Each row's boss comes after it. 9001 reports to nobody, and takes two more rows with it.
      scenario
          .source(
              "CREATE TABLE staff (id INT PRIMARY KEY, boss INT); INSERT INTO staff SELECT i, i + 1 FROM "
                  + database.numbers(1500)
                  + "; INSERT INTO staff VALUES (1501, 1), (0, 9001), (9001, 7777), (9002, 0)")
          .spanner(
              "CREATE TABLE staff (id INT64, boss INT64, FOREIGN KEY (boss) REFERENCES staff (id)) PRIMARY KEY (id)");

      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(1504L, 1501L, 0L, 3L);

      assertThat(scenario.letters("severe"))
          .extracting(letter -> letter.at("/message/id").asInt())
          .containsExactlyInAnyOrder(0, 9001, 9002);
      scenario.source("DELETE FROM staff WHERE id IN (0, 9001, 9002)");
      Comparisons.assertEqual(scenario, "staff");
    }
  }

  @Test
  void aNotNullCycleLoadsWhileSmallAndIsRefusedWithTheWayOutWhenLarge() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE node (id INT PRIMARY KEY, up INT NOT NULL); INSERT INTO node SELECT i, i % 1200 + 1 FROM generate_series(1, 1200) i")
          .spanner(
              "CREATE TABLE node (id INT64, up INT64 NOT NULL, CONSTRAINT fk_up FOREIGN KEY (up) REFERENCES node (id)) PRIMARY KEY (id)");
      scenario.run("copy").expect(0);
      Comparisons.assertEqual(scenario, "node");

      scenario.source("INSERT INTO node SELECT i, 1 FROM generate_series(2000, 50000) i");
      assertThat(scenario.run("copy").expect(2).err())
          .contains(
              "ALTER TABLE `node` DROP CONSTRAINT `fk_up`;",
              "ADD CONSTRAINT `fk_up` FOREIGN KEY (`up`) REFERENCES `node` (`id`);");
    }
  }

  @Test
  void twoShardsNeverOverwriteEachOther() {
    try (Scenario scenario = new Scenario(Database.MYSQL, "eu", "us")) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'same'), (2, DATABASE())")
          .spanner("CREATE TABLE t (id INT64, v STRING(MAX)) PRIMARY KEY (id)");

      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(4L, 3L, 0L, 1L);

      String loser = scenario.letters("severe").getFirst().at("/message/v").asString();
      assertThat(scenario.inSpanner("SELECT v FROM t ORDER BY id"))
          .hasSize(2)
          .startsWith("same")
          .doesNotContain(loser);
      assertThat(scenario.causes("severe"))
          .singleElement()
          .asString()
          .contains("different row under this key");
    }
  }

  @Test
  void aSecondCopyUpdatesUnlessItIsInsertOnly() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "us")) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, v NUMERIC(5,2))")
          .spanner(
              "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v NUMERIC) PRIMARY KEY (id)");
      scenario.shards.getFirst().execute("INSERT INTO t VALUES (1, 1.50)");
      scenario.shards.get(1).execute("INSERT INTO t VALUES (2, 2.50)");
      scenario.run("copy").expect(0);
      scenario.source("UPDATE t SET v = 9 WHERE id = 2");

      assertThat(scenario.run("copy", "--insertOnlyModeForSpannerMutations").expect(3).counts())
          .containsExactly(2L, 1L, 0L, 1L);
      assertThat(scenario.inSpanner("SELECT v FROM t ORDER BY id")).containsExactly("1.5", "2.5");
      scenario.run("copy").expect(0);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void aConnectionLostInMidTableCostsNoRow(Database database) throws IOException {
    try (Scenario scenario = new Scenario(database);
        Proxy proxy = new Proxy(scenario, scenario.shard())) {
      scenario
          .source(
              "CREATE TABLE t (tenant INT, id INT, v TEXT, PRIMARY KEY (tenant, id)); INSERT INTO t SELECT LEAST(i, 3), i, REPEAT('x', 100) FROM "
                  + database.numbers(8000)
                  + database.pick("; ANALYZE TABLE t", "; ANALYZE t"))
          .spanner(
              "CREATE TABLE t (tenant INT64, id INT64, v STRING(MAX)) PRIMARY KEY (tenant, id)");
      proxy.cutAfter(500_000);

      assertThat(scenario.run("copy", "--numPartitions=3").expect(0).counts())
          .containsExactly(8000L, 8000L, 0L, 0L);

      assertThat(proxy.cuts()).isEqualTo(1);
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @Test
  void aFailedTableStopsOnlyItsDependentsAndTheSameCommandResumes() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE a (id INT PRIMARY KEY, v TEXT); CREATE TABLE b (id INT PRIMARY KEY); CREATE TABLE c (id INT PRIMARY KEY); INSERT INTO a VALUES (1, 'too long'), (2, 'ok'); INSERT INTO b VALUES (2); INSERT INTO c VALUES (1)")
          .spanner(
              "CREATE TABLE a (id INT64, v STRING(2)) PRIMARY KEY (id); CREATE TABLE b (id INT64) PRIMARY KEY (id), INTERLEAVE IN PARENT a; CREATE TABLE c (id INT64) PRIMARY KEY (id)");
      Path blocker =
          scenario.write("output", "a file, where the dead letters' directory should be");

      Result failed = scenario.run("copy").expect(1);
      assertThat(failed.err()).contains("a, from its start: Cannot write", "b waits for a.");
      assertThat(failed.counts()).containsExactly(1L, 1L, 0L, 0L);

      assertThat(blocker.toFile().delete()).isTrue();
      scenario.source("INSERT INTO c VALUES (2)");
      Result resumed = scenario.run("copy").expect(3);
      assertThat(resumed.err()).contains("Resuming");
      assertThat(resumed.counts()).as("c is not read again").containsExactly(4L, 3L, 0L, 1L);
    }
  }

  @Test
  void aTableThatWasEmptiedSinceIsCopiedAgainOnResuming() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE a (id INT PRIMARY KEY, v TEXT); CREATE TABLE c (id INT PRIMARY KEY); INSERT INTO a VALUES (1, 'too long'); INSERT INTO c VALUES (1)")
          .spanner(
              "CREATE TABLE a (id INT64, v STRING(2)) PRIMARY KEY (id); CREATE TABLE c (id INT64) PRIMARY KEY (id)");
      scenario.write("output", "");
      scenario.run("copy").expect(1);

      scenario.alterSpanner(
          "DROP TABLE c; CREATE TABLE c (id INT64) PRIMARY KEY (id); ALTER TABLE a ALTER COLUMN v STRING(99)");
      scenario.settings.put("outputDirectory", scenario.folder.resolve("other").toString());

      assertThat(scenario.run("copy").expect(0).counts()).containsExactly(2L, 2L, 0L, 0L);
      Comparisons.assertEqual(scenario, "a", "c");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void thePostgreSqlDialectGoesThereAndBackUnderAwkwardNames(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE \"Order\" (\"key\" INT PRIMARY KEY, \"userId\" INT, total DECIMAL(30,15), f DOUBLE PRECISION); INSERT INTO \"Order\" VALUES (1, 2, 0.000000000000001, 0.5), (2, NULL, NULL, NULL)")
          .postgresDialect()
          .spanner(
              "CREATE TABLE \"Order\" (\"key\" bigint PRIMARY KEY, userid bigint REFERENCES \"Order\" (\"key\"), total numeric, f float8)");
      scenario.run("copy").expect(0);
      Comparisons.assertEqual(scenario, "Order");

      scenario
          .cutOver()
          .transact(
              "INSERT INTO \"Order\" (\"key\", userid, total, f) VALUES (3, 1, 123456789012345.123456789012345, 2); DELETE FROM \"Order\" WHERE \"key\" = 3; UPDATE \"Order\" SET total = 7.000000000000001, f = 3 WHERE \"key\" = 2");
      scenario.replicate().expect(0);
      Comparisons.assertEqual(scenario, "Order");
    }
  }

  @Test
  void aSecondCopyDeletesNoRowThatWasThere() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, up INT); INSERT INTO t VALUES (1, NULL), (2, 1), (3, 2)")
          .spanner(
              "CREATE TABLE t (id INT64, up INT64, FOREIGN KEY (up) REFERENCES t (id)) PRIMARY KEY (id)");
      scenario.run("copy").expect(0);
      scenario.source("UPDATE t SET up = 99 WHERE id < 3; INSERT INTO t VALUES (4, 99), (5, 3)");
      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(5L, 2L, 0L, 3L);
      assertThat(scenario.inSpanner("SELECT * FROM t ORDER BY id"))
          .containsExactly("1,NULL", "2,1", "3,2", "5,3");
    }
  }

  @Test
  void aResumeNeverMixesTwoWaysOfCopying() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (v TEXT); INSERT INTO t VALUES ('a')")
          .spanner("CREATE TABLE t (v STRING(9), synth_id STRING(50)) PRIMARY KEY (synth_id)");

      // With nowhere to put its report, a run stays unfinished.
      scenario.write("output/reports", "");
      for (String version : List.of("first", "second")) {
        PluginJar.transformer(
            scenario,
            "public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request) { return new MigrationTransformationResponse(Map.of(\"v\", \"%s\"), false); }"
                .formatted(version));
        scenario.run("copy").expect(1);
        assertThat(scenario.inSpanner("SELECT v FROM t")).containsExactly(version);
      }
      scenario.source("ALTER TABLE t ADD COLUMN extra INT");
      assertThat(scenario.run("copy").expect(2).err())
          .contains("tell the rows of t apart have changed");
    }
  }

  @Test
  void textInOtherCharacterSetsArrivesExactlyOrNotAtAll() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "CREATE TABLE t (k VARCHAR(9) CHARSET latin1 COLLATE latin1_bin PRIMARY KEY, v TEXT CHARSET cp1250); INSERT INTO t VALUES (X'4281', X'8A'), (X'428D', NULL), ('C', X'81'); ANALYZE TABLE t")
          .spanner("CREATE TABLE t (k STRING(9), v STRING(9)) PRIMARY KEY (k)");
      scenario.run("copy", "--numPartitions=3").expect(3);
      assertThat(scenario.inSpanner("SELECT * FROM t ORDER BY k"))
          .containsExactly("B\u0081,Š", "B\u008d,NULL");
      assertThat(scenario.causes("severe"))
          .containsExactly("t.v: 0x81 is not valid text in cp1250");
    }
  }
}
