package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.Joiner;
import dev.tideway.core.Json;
import dev.tideway.core.PreflightException;
import dev.tideway.core.mapping.NameRules;
import dev.tideway.core.settings.ConnectionFile;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.Vault;
import dev.tideway.core.store.FileStore;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;

class MappingTest {
  private static final String CART =
      "CREATE TABLE cart (user_id INT, product_id INT, quantity INT, PRIMARY KEY (user_id, product_id)); INSERT INTO cart VALUES (1, 2, 3);"
          + "CREATE TABLE people (name TEXT); INSERT INTO people VALUES ('Ada'), ('Ada'), (NULL); CREATE TABLE unlisted (id INT PRIMARY KEY)";

  private static Settings naming(String setting, Path file) {
    return Settings.parse(Map.of(setting, file.toString()));
  }

  @Test
  void everyFileOfTheTemplatesParsesOrNamesItsLineAndCause() throws IOException {
    LocalFileStore files = new LocalFileStore();
    Map<String, String> outcomes = new TreeMap<>();
    Map<String, Function<Path, Integer>> readers =
        Map.of(
            "sessions",
                file ->
                    NameRules.read(naming("sessionFilePath", file), files)
                        .tables()
                        .renamed()
                        .size(),
            "overrides",
                file -> {
                  NameRules rules = NameRules.read(naming("schemaOverridesFilePath", file), files);
                  return rules.tables().renamed().size() + rules.columns().size();
                },
            "connections",
                file -> {
                  Settings settings = naming("sourceConfigURL", file);
                  return ConnectionFile.read(settings, files, new Vault(null, settings)).size();
                });
    readers.forEach((folder, reader) ->
        files
            .list(Samples.path("template-files/" + folder).toString(), "")
            .forEach(file -> {
              try {
                outcomes.put(FileStore.nameOf(file), reader.apply(Path.of(file)).toString());
              } catch (PreflightException e) {
                outcomes.put(
                    FileStore.nameOf(file),
                    e.getMessage().replace(file, "FILE").replaceAll("\\. .*", ""));
              }
            }));
    assertThat(Joiner.on('\n').withKeyValueSeparator(": ").join(outcomes))
        .isEqualTo(
            """
            astra-connection-config.json: FILE, line 1: there is no shardConfigs list
            bulk-migration-shards-secret.json: 4
            bulk-migration-shards.json: 4
            cassandra-driver-config.conf: FILE, line 1: there is no shardConfigs list
            jdbc-shard-config.json: 1
            schema-overrides-cols-tables.json: 5
            schema-overrides-columns.json: 2
            schema-overrides-malformed.json: FILE, line 9: malformed JSON: the file ends before a brace, bracket or quote is closed.
            schema-overrides-tables.json: 3
            session-file-empty.json: 0
            session-file-sharded.json: 2
            session-file-with-dropped-column.json: 2
            session-file-with-extra-spanner-column.json: 1
            session-file.json: 2
            shard-with-secret.json: 4
            shard.json: 2\
            """);
  }

  @Test
  void aSessionFileRenamesDropsAndGivesASyntheticKeyThatASecondCopyFindsAgain() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL, "eu", "us")) {
      scenario
          .source(CART)
          .spanner(
              "CREATE TABLE new_cart (new_user_id INT64, new_quantity INT64, product_id INT64) PRIMARY KEY (new_user_id); CREATE TABLE new_people (new_name STRING(9), synth_id STRING(50)) PRIMARY KEY (synth_id); CREATE TABLE unlisted (id INT64) PRIMARY KEY (id)");
      scenario.settings.put(
          "sessionFilePath",
          Samples.path("template-files/sessions/session-file-with-dropped-column.json").toString());
      Result copied = scenario.run("copy").expect(0);
      assertThat(scenario.inSpanner("SELECT * FROM new_cart")).containsExactly("1,3,NULL");
      List<String> people = scenario.inSpanner("SELECT * FROM new_people");
      assertThat(people)
          .hasSize(6)
          .allMatch(row ->
              row.matches(
                  "(Ada|NULL),[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}"));
      scenario.run("copy", "--insertOnlyModeForSpannerMutations").expect(0);
      assertThat(scenario.inSpanner("SELECT * FROM new_people")).isEqualTo(people);

      JsonNode report =
          Json.read(
              Files.readString(Path.of(copied.json().path("reportFile").asString())),
              JsonNode.class);
      assertThat(report.path("leftOut"))
          .extracting(item -> item.path("name").asString() + ": " + item.path("reason").asString())
          .containsExactly(
              "unlisted: the session file does not list it",
              "new_cart.product_id: only Spanner has it",
              "cart.product_id: the session file drops it");
      assertThat(copied.err()).contains("Left out, as the session file drops it: cart.product_id.");
      assertThat(report.at("/tables/people/written").asInt()).isEqualTo(6);
      assertThat(report.at("/sourcePositions/us/position/file").asString()).startsWith("binlog.");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void anyLegalIdentifierGoesThereAndBackThroughOverrides(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      String table = database.pick("`../we.ird ``\"?`", "\"../we.ird `\"\"?\"");
      scenario
          .shard()
          .executeVerbatim(
              "CREATE TABLE "
                  + table
                  + database.pick(
                      " (`2fa?` INT PRIMARY KEY, `unit {price}'` TEXT, a INT, b INT)",
                      " (\"2fa?\" INT PRIMARY KEY, \"unit {price}'\" TEXT, a INT, b INT)")
                  + "; INSERT INTO "
                  + table
                  + " VALUES (1, 'x', 2, 3)");
      scenario.spanner(
          "CREATE TABLE Weird (id INT64, price STRING(9), a INT64, b INT64) PRIMARY KEY (id)");
      String name = "../we.ird `\"?";
      scenario.settings.put(
          "schemaOverridesFilePath",
          scenario
              .write(
                  "overrides.json",
                  Json.write(
                      Map.of(
                          "renamedTables",
                          Map.of(name, "weird"),
                          "renamedColumns",
                          Map.of(
                              name,
                              Map.of("2fa?", "id", "unit {price}'", "price", "a", "b", "b", "a")))))
              .toString());
      scenario.run("copy", "--gcsOutputDirectory=" + scenario.folder.resolve("avro")).expect(0);
      assertThat(scenario.inSpanner("SELECT * FROM Weird")).containsExactly("1,x,3,2");
      assertThat(scenario.folder.resolve("avro").toFile().list())
          .containsExactly("%2E.%2Fwe.ird%20%60%22%3F");
      scenario.cutOver().transact("UPDATE Weird SET a = 9 WHERE id = 1");
      scenario.replicate().expect(0);
      assertThat(scenario.shard().query("SELECT a, b FROM " + table)).containsExactly("2,9");
    }
  }

  @Test
  void aMappingThatWouldLoseAColumnIsRefused() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY, a INT, \"userId\" INT, \"USERID\" INT)")
          .spanner("CREATE TABLE t (id INT64, b INT64, userid INT64) PRIMARY KEY (id)");
      assertThat(scenario.run("copy", "--columnOverrides=[{t.a, t.typo}]").expect(2).err())
          .contains(
              "t.a is mapped to typo, which Spanner's t lacks",
              "differ from Spanner's userid only in letter case");
      assertThat(
              scenario
                  .run(
                      "copy",
                      "--columnOverrides=[{t.a, t.b}, {t.userId, t.userid}]",
                      "--tableOverrides=[{nope, t2}]")
                  .expect(0)
                  .err())
          .contains("does not have: nope", "t.USERID");
      assertThat(
              scenario
                  .run("copy", "--columnOverrides=[{t.a, t.b}]", "--sessionFilePath=s.json")
                  .expect(2)
                  .err())
          .contains("Give only one of");
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void schemasPartitionsAndInheritance(boolean postgresDialect) {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario.source(
          """
          CREATE SCHEMA sales; CREATE SCHEMA audit; CREATE TABLE audit.log (id INT PRIMARY KEY);
          CREATE TABLE sales.orders (id INT PRIMARY KEY) PARTITION BY RANGE (id);
          CREATE TABLE sales.low PARTITION OF sales.orders FOR VALUES FROM (0) TO (10);
          CREATE TABLE high PARTITION OF sales.orders DEFAULT;
          CREATE TABLE orders (id INT PRIMARY KEY); CREATE TABLE heir (PRIMARY KEY (id)) INHERITS (orders);
          INSERT INTO sales.orders VALUES (1), (11); INSERT INTO orders VALUES (2); INSERT INTO heir VALUES (3)
          """);
      String shape =
          postgresDialect ? " (id bigint PRIMARY KEY);" : " (id INT64) PRIMARY KEY (id);";
      (postgresDialect ? scenario.postgresDialect() : scenario)
          .spanner(
              "CREATE SCHEMA sales; CREATE TABLE sales.orders"
                  + shape
                  + "CREATE TABLE orders"
                  + shape
                  + "CREATE TABLE heir"
                  + shape);
      Result copied = scenario.run("copy").expect(0);
      assertThat(copied.json().path("leftOut").findValuesAsString("name"))
          .containsExactly("audit.log");
      assertThat(copied.json().at("/sourcePositions//position/lsn").asString())
          .matches("\\w+/\\w+");
      assertThat(
              Stream.of("sales.orders", "orders", "heir")
                  .map(table ->
                      scenario.inSpanner("SELECT id FROM " + table + " ORDER BY id").toString()))
          .containsExactly("[1, 11]", "[2]", "[3]");
      assertThat(
              scenario
                  .run("copy", "--namespace=sales", "--tableOverrides=[{orders, heir}]")
                  .expect(0)
                  .counts())
          .containsExactly(2L, 2L, 0L, 0L);
      assertThat(scenario.inSpanner("SELECT id FROM heir ORDER BY id"))
          .containsExactly("1", "3", "11");
    }
  }
}
