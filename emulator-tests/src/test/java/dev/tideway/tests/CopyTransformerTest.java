package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Test;

class CopyTransformerTest {
  private static final String TO_SPANNER =
      "public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request) throws Exception { Map<String, Object> row = request.getRequestRow(); Map<String, Object> out = new HashMap<>(); %s return new MigrationTransformationResponse(out, false); }";

  @Test
  void theExampleJoinsFiltersAndRejectsInTheDeployedShape() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE customers (id INT PRIMARY KEY, first_name TEXT, last_name TEXT, email TEXT); INSERT INTO customers VALUES (1, 'A', 'B', 'a@example.org'), (2, 'C', 'D', 'c@example.test'), (3, NULL, 'E', NULL)")
          .spanner(
              "CREATE TABLE customers (id INT64, full_name STRING(99) NOT NULL, email STRING(99)) PRIMARY KEY (id)");
      scenario.settings.putAll(
          Map.of(
              "transformationJarPath",
              System.getProperty("tideway.root") + "/examples/transformer/target/transformer.jar",
              "transformationClassName",
              "dev.tideway.example.FullNames",
              "transformationCustomParameters",
              "example.test"));
      assertThat(scenario.launch("copy", "--runner=emulators").await().expect(3).counts())
          .containsExactly(3L, 1L, 1L, 1L);
      assertThat(scenario.inSpanner("SELECT * FROM customers"))
          .containsExactly("1,B, A,a@example.org");
      assertThat(scenario.lines("output/filteredEvents"))
          .singleElement()
          .matches(line ->
              line.at("/message/first_name").asString().equals("C")
                  && line.path("error_message").isNull());
      assertThat(scenario.causes("severe"))
          .singleElement()
          .asString()
          .contains("FullNames threw", "needs both names");
    }
  }

  @Test
  void aRequestHasTheTemplatesJavaTypesAndAnEchoChangesNothing() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "eu")) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, b BIT(9), f FLOAT, d DATE, n DECIMAL(4,2), raw BLOB, txt TEXT, seen DATETIME(3), nothing INT); INSERT INTO t VALUES (1, 256, 45.56, '2024-02-29', 4.5, X'AB', 'cafe', '2024-01-01 10:00:00.25', NULL)")
          .spanner(
              "CREATE TABLE t (id INT64, b BYTES(2), f FLOAT32, d STRING(10), n NUMERIC, raw BYTES(9), txt BYTES(9), seen TIMESTAMP, nothing INT64, request STRING(MAX)) PRIMARY KEY (id)");
      PluginJar.transformer(
          scenario,
          TO_SPANNER.formatted(
              """
              System.out.println("chatter"); org.slf4j.LoggerFactory.getLogger("user").debug("{}", new org.json.JSONObject());
              out.putAll(row); List<String> seen = new ArrayList<>(List.of(parameters, request.getTableName(), request.getShardId(), request.getEventType()));
              row.forEach((name, value) -> seen.add(value == null ? name : value.getClass().getSimpleName() + " " + value)); out.put("request", seen);
              """));
      assertThat(
              scenario
                  .launch("copy", "--transformationCustomParameters= a=1")
                  .await()
                  .expect(0)
                  .number("written"))
          .isEqualTo(1);
      assertThat(scenario.inSpanner("SELECT * FROM t"))
          .containsExactly(
              "1,0100,45.56,2024-02-29,4.5,ab,63616665,2024-01-01T10:00:00.250Z,NULL,[ a=1, t, eu, INSERT, Long 1, Long 256, Double 45.56, String 2024-02-29T00:00:00Z, String 4.50, String ab, String cafe, String 2024-01-01T10:00:00.25Z, nothing]");
    }
  }

  @Test
  void whatItReturnsIsConvertedExactlyOrRejected() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "SET sql_mode = ''; CREATE TABLE t (id INT PRIMARY KEY, d DATE); INSERT INTO t SELECT i, IF(i = 1, '0000-00-00', NULL) FROM "
                  + Database.MYSQL.numbers(8))
          .spanner(
              "CREATE TABLE t (id INT64, d DATE, raw BYTES(9), list ARRAY<INT64>, n NUMERIC, ok BOOL) PRIMARY KEY (id)");
      PluginJar.transformer(
          scenario,
          TO_SPANNER.formatted(
              """
              switch (row.get("id").toString()) {
                case "1" -> out.putAll(Map.of("D", java.time.LocalDate.of(2000, 1, 2), "raw", "abc", "list", new long[] {1, 2}, "n", 1.5, "ok", 1L));
                case "2" -> out.putAll(Map.of("raw", 255L, "list", Arrays.asList(1, null)));
                case "3" -> out.put("unknown", 1);
                case "4" -> out.put("n", "0.0000000001");
                case "5" -> out.put("ok", "maybe");
                case "6" -> { return null; }
                default -> out.putAll(Map.of("id", 100, "n", row.get("id")));
              }
              """));
      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(8L, 3L, 0L, 5L);
      assertThat(scenario.inSpanner("SELECT * FROM t ORDER BY id"))
          .containsExactly(
              "1,2000-01-02,0abc,[1,2],1.5,true",
              "2,NULL,00ff,[1,NULL],NULL,NULL",
              "100,NULL,NULL,NULL,7,NULL");
      assertThat(String.join("\n", scenario.causes("severe")))
          .contains(
              "unknown, which is no column",
              "10 decimal places",
              "'maybe'",
              "returned null",
              "different row under this key");
    }
  }

  @Test
  void aTransformerThatCannotRunStopsTheCopyAndRejectsNothing() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
          .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)");
      assertThat(scenario.run("copy", "--transformationClassName=Transformer").expect(2).err())
          .contains("Give both");
      PluginJar.transformer(
          scenario, "static class NotPackaged {}" + TO_SPANNER.formatted("new NotPackaged();"));
      assertThat(scenario.run("copy", "--transformationClassName=Other").expect(2).err())
          .contains("holds no class Other");
      assertThat(scenario.run("copy").expect(1).err())
          .contains("Transformer cannot run", "NotPackaged");
      assertThat(scenario.letters("severe")).isEmpty();
    }
  }

  @Test
  void replayLetsItMendARowThatSpannerRefuses() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t VALUES (1, 'too long')")
          .spanner("CREATE TABLE t (id INT64, v STRING(3)) PRIMARY KEY (id)");
      PluginJar.transformer(scenario, TO_SPANNER.formatted(""));
      scenario.run("copy").expect(3);
      assertThat(scenario.run("replay").expect(3).number("rejected")).isEqualTo(1);
      PluginJar.transformer(
          scenario,
          TO_SPANNER.formatted("")
              + TO_SPANNER
                  .replace("toSpannerRow", "transformFailedSpannerMutation")
                  .formatted("out.put(\"v\", row.get(\"v\").toString().substring(0, 3));"));
      scenario.run("replay").expect(0);
      assertThat(scenario.inSpanner("SELECT * FROM t")).containsExactly("1,too");
    }
  }
}
