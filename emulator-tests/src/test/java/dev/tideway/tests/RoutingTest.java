package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Shard;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RoutingTest {

  private static void fetcher(Scenario scenario, String answer) throws IOException {
    scenario.settings.putAll(
        Map.of(
            "shardingCustomClassName",
            "Fetcher",
            "shardingCustomParameters",
            "eu",
            "shardingCustomJarPath",
            PluginJar.build(
                scenario,
                "Fetcher",
                "IShardIdFetcher",
                "public ShardIdResponse getShardId(ShardIdRequest request) { Map<String, Object> row = request.getSpannerRecord(); ShardIdResponse response = new ShardIdResponse(); response.setLogicalShardId(%s); return response; }"
                    .formatted(answer))));
  }

  @Test
  void aFetcherRoutesMovesSkipsAndFails() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "eu", "us")) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, region TEXT)")
          .spanner(
              "CREATE TABLE t (id INT64, region STRING(9), n NUMERIC, d DATE, b BYTES(9)) PRIMARY KEY (id)")
          .cutOver();
      fetcher(
          scenario,
          """
          (Long) row.get("id") == 6 ? parameters + ((java.math.BigDecimal) row.get("n")).toPlainString() + ((com.google.cloud.Date) row.get("d")).getYear() + ((com.google.cloud.ByteArray) row.get("b")).length()
          : (Long) row.get("id") == 7 ? "" + 1 / (row.size() - row.size()) : row.get("region").toString()
          """);
      scenario.transact(
          "INSERT INTO t (id, region) VALUES (1, 'eu'), (2, 'eu'), (3, 'us'), (4, 'ignore'), (5, NULL), (7, 'eu'); INSERT INTO t (id, n, d, b) VALUES (6, 1, '2024-01-01', b'ab')");
      scenario.transact("UPDATE t SET region = 'us' WHERE id = 1; DELETE FROM t WHERE id = 3");
      scenario.settings.put("skipDirectoryName", "ignore");
      assertThat(
              scenario
                  .run("replicate", "--runner=process", scenario.untilNow())
                  .expect(3)
                  .number("rejected"))
          .isEqualTo(3);
      assertThat(Lists.transform(scenario.shards, shard -> shard.query("SELECT * FROM t")))
          .containsExactly(List.of("2,eu"), List.of("1,us"));
      assertThat(scenario.letters("ignore"))
          .singleElement()
          .asString()
          .contains("\\\"4\\\"", "Skipped record");
      assertThat(String.join("\n", scenario.causes("severe")))
          .contains(
              "Fetcher threw java.lang.NullPointerException", "answer is 'eu1.00000000020242'");
      assertThat(scenario.causes("retry"))
          .singleElement()
          .asString()
          .contains("ArithmeticException");

      fetcher(
          scenario, "row.get(\"region\") == null ? parameters : row.get(\"region\").toString()");
      assertThat(scenario.run("replay").expect(0).number("applied")).isEqualTo(3);
      assertThat(scenario.shard().query("SELECT id FROM t ORDER BY id"))
          .containsExactly("2", "5", "6", "7");
      assertThat(scenario.run("replicate", "--shardingCustomParameters=us").expect(2).err())
          .contains("routing have changed");
    }
  }

  /** The emulator keeps every version, so a proxy says that they are gone. */
  @Test
  void aBacklogOlderThanSpannersVersionsLosesNothing() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "us")) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, v INT)")
          .spanner(
              "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v INT64) PRIMARY KEY (id)")
          .cutOver();
      scenario.transact(
          "INSERT INTO t (migration_shard_id, id) VALUES ('us', 1), ('us', 2), ('us', 3), ('eu', 4)");
      assertThat(scenario.replicate().expect(0).err()).contains("need the row's earlier values");
      scenario.transact(
          "UPDATE t SET v = 1 WHERE id = 1; UPDATE t SET migration_shard_id = 'eu' WHERE id = 2; DELETE FROM t WHERE id = 3");
      try (SpannerProxy proxy = new SpannerProxy(scenario, commit -> false)) {
        proxy.forgetVersions();
        scenario.replicate().expect(0);
      }
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @Test
  void aDeleteThatGoesToEveryShardMayRunTriggersThatCannotBeRead() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "us")) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY); CREATE FUNCTION f() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN EXECUTE 'SELECT 1'; RETURN NULL; END $$; CREATE TRIGGER a AFTER DELETE ON t FOR EACH ROW EXECUTE FUNCTION f()")
          .spanner("CREATE TABLE t (migration_shard_id STRING(9), id INT64) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO t (migration_shard_id, id) VALUES ('us', 1)");
      scenario.replicate().expect(0);
      scenario.run("verify").expect(0);
      scenario.transact("DELETE FROM t WHERE id = 1");
      try (SpannerProxy proxy = new SpannerProxy(scenario, commit -> false)) {
        proxy.forgetVersions();
        scenario.replicate().expect(0);

        assertThat(scenario.run("cutback", "--quietSeconds=0").expect(3).err())
            .contains("cannot read all that triggers of t do");
      }
    }
  }

  @Test
  void theTemplatesShardedSchemaThroughItsSessionFile() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "a", "b")) {
      scenario
          .source(Samples.read("template-files/sharded/mysql-schema.sql"))
          .spanner(
              Samples.read("template-files/sharded/spanner-schema.sql")
                  .replaceAll("(?s)CREATE CHANGE STREAM.*", "")
                  .replace("INTERLEAVE IN parent2", "INTERLEAVE IN PARENT parent2"))
          .cutOver();
      scenario.settings.put(
          "sessionFilePath", Samples.path("template-files/sharded/session.json").toString());
      String rows =
          " (%s, migration_shard_id, in_ts) SELECT %s, IF(MOD(i, 2) = 0, 'a', 'b'), TIMESTAMP '2030-01-01T00:00:00Z' FROM UNNEST(GENERATE_ARRAY(1, 6)) i;";
      scenario.transact(
          "INSERT INTO child11"
              + rows.formatted("child_id, parent_id", "i, i")
              + "INSERT INTO parent1"
              + rows.formatted("id", "i")
              + "INSERT INTO parent2"
              + rows.formatted("id", "i")
              + "INSERT INTO child21"
              + rows.formatted("id, child_id", "i, 10 + i")
              + "INSERT INTO child31"
              + rows.formatted("id, child_id", "i, 20 + i"));
      scenario.transact(
          "DELETE FROM child21 WHERE id = 1; DELETE FROM parent2 WHERE id = 1; INSERT INTO child21 (id, child_id, migration_shard_id) VALUES (4, 12, 'a'); DELETE FROM child21 WHERE id = 2");
      scenario.transact(
          "UPDATE parent1 SET migration_shard_id = 'a', update_ts = '2031-01-01T00:00:00Z' WHERE id = 3; UPDATE child11 SET migration_shard_id = 'a' WHERE child_id = 3");
      scenario.replicate().expect(0);
      Map.of(
              "parent1",
              "id",
              "parent2",
              "id",
              "child11",
              "child_id, parent_id",
              "child21",
              "child_id, parent_id",
              "child31",
              "child_id, parent_id")
          .forEach((table, columns) -> {
            for (Shard shard : scenario.shards) {
              assertThat(
                      shard.query(
                          "SELECT "
                              + columns
                              + ", IFNULL(UNIX_TIMESTAMP(in_ts), 0), IFNULL(UNIX_TIMESTAMP(update_ts), 0) FROM "
                              + table))
                  .isNotEmpty()
                  .containsExactlyInAnyOrderElementsOf(
                      scenario.inSpanner(
                          "SELECT %s, IFNULL(UNIX_SECONDS(in_ts), 0), IFNULL(UNIX_SECONDS(update_ts), 0) FROM %s WHERE migration_shard_id = '%s'"
                              .formatted(
                                  table.equals("child11")
                                      ? columns
                                      : columns.replace("parent_id", "id"),
                                  table,
                                  shard.id())));
            }
          });
    }
  }

  @Test
  void theExampleTransformerSplitsANameAndItsTextStaysText() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE customers (id INT PRIMARY KEY, first_name TEXT NOT NULL, last_name TEXT NOT NULL)")
          .spanner("CREATE TABLE customers (id INT64, full_name STRING(99)) PRIMARY KEY (id)")
          .cutOver();
      scenario.settings.putAll(
          Map.of(
              "transformationJarPath",
              System.getProperty("tideway.root") + "/examples/transformer/target/transformer.jar",
              "transformationClassName",
              "dev.tideway.example.FullNames"));
      scenario.transact(
          "INSERT INTO customers (id, full_name) VALUES (1, 'O\\'Hara\\\\, 6*7'), (2, 'A, B'), (3, 'Plato')");
      scenario.transact("DELETE FROM customers WHERE id = 2");
      scenario.replicate().expect(3);
      assertThat(scenario.shard().query("SELECT * FROM customers"))
          .containsExactly("1,6*7,O'Hara\\");
    }
  }

  @Test
  void whatATransformerReturnsIsParsedAndBound() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, raw BLOB, seen DATETIME, flag BIT(3))")
          .spanner(
              "CREATE TABLE t (id INT64, v STRING(99), f FLOAT64, raw BYTES(9), seen TIMESTAMP) PRIMARY KEY (id)")
          .cutOver();
      PluginJar.transformer(
          scenario,
          "public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) throws Exception { Map<String, Object> row = request.getRequestRow(); Map<String, Object> out = new HashMap<>(); %s return new MigrationTransformationResponse(out, false); }"
              .formatted(
                  """
                  if ("hide".equals(row.get("v"))) return new MigrationTransformationResponse(null, true);
                  out.put("id", Long.parseLong((String) row.get("id")) + 100); out.put("unknown", 1);
                  if (row.get("raw") != org.json.JSONObject.NULL) out.putAll(Map.of("raw", "BINARY(from_base64('" + row.get("raw") + "'))", "seen", "CONVERT_TZ('" + row.get("seen").toString().replace("Z", "") + "','+00:00','+05:30')",
                    "flag", "b'101'", "v", "CONCAT(\\"" + request.getEventType() + " \\", '" + row.get("f").getClass().getSimpleName() + "\\\\'s')"));
                  if ("sql".equals(row.get("v"))) out.put("v", "(SELECT USER())");
                  """));
      scenario.transact(
          "INSERT INTO t (id, v, f, raw, seen) VALUES (1, NULL, 0.5, b'ab', '2024-01-01T22:15:00Z'), (2, 'hide', NULL, NULL, NULL), (3, 'sql', NULL, NULL, NULL), (4, 'gone', NULL, NULL, NULL)");
      scenario.transact("DELETE FROM t WHERE id = 4");
      assertThat(
              scenario
                  .run("replicate", "--filterEventsDirectoryName=hidden", scenario.untilNow())
                  .expect(3)
                  .number("applied"))
          .isEqualTo(3);
      assertThat(scenario.shard().query("SELECT id, v, HEX(raw), seen, flag + 0 FROM t"))
          .containsExactly("101,INSERT BigDecimal's,6162,2024-01-02 03:45:00,5");
      assertThat(scenario.causes("severe"))
          .singleElement()
          .asString()
          .contains("(SELECT USER()) is not SQL that Tideway evaluates");
      assertThat(scenario.letters("hidden")).hasSize(1);
    }
  }
}
