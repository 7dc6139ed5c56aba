package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class CheckTest {
  private static List<String> findings(Result result) {
    return result
        .json()
        .path("findings")
        .valueStream()
        .map(finding ->
            (finding.path("error").asBoolean() ? "error " : "warning ")
                + finding.path("check").asString()
                + ": "
                + finding.path("message").asString())
        .toList();
  }

  private static void assertFinds(Result result, String... patterns) {
    for (String pattern : patterns) {
      assertThat(findings(result)).as(pattern).anyMatch(finding -> finding.matches(pattern + ".*"));
    }
  }

  @ParameterizedTest
  @EnumSource
  void passesADesignedSchemaAndWritesNothing(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source("CREATE TABLE t (id BIGINT PRIMARY KEY, name VARCHAR(9) NOT NULL)")
          .designSchema();
      assertThat(findings(scenario.run("check").expect(0)))
          .singleElement()
          .asString()
          .contains("version_retention_period");
      assertThat(scenario.run("status").expect(0).json().path("tables")).isEmpty();
      assertThatThrownBy(scenario::metadata).hasMessageContaining("not found");
      assertThat(
              scenario
                  .shard()
                  .count(
                      "information_schema.tables WHERE table_name LIKE '%checkpoint' AND table_schema IN ('public', '"
                          + scenario.shard().name()
                          + "')"))
          .isZero();
      assertThat(scenario.folder.resolve("output")).doesNotExist();
    }
  }

  @Test
  void namesEveryProblemOfEveryShardAtOnce() {
    try (Scenario scenario = new Scenario(Database.MYSQL, "a", "b", "c")) {
      scenario
          .source(
              """
              CREATE TABLE t (name VARCHAR(20) PRIMARY KEY, mail VARCHAR(90) UNIQUE, n INT, unmapped INT);
              CREATE TRIGGER stamp BEFORE INSERT ON t FOR EACH ROW SET NEW.n = 1;
              CREATE TABLE old (id INT PRIMARY KEY) ENGINE = MyISAM\
              """)
          .spanner(
              """
              CREATE TABLE t (migration_shard_id STRING(9) NOT NULL, name STRING(20), mail STRING(50), n BOOL, needed INT64 NOT NULL) PRIMARY KEY (migration_shard_id, name);
              CREATE TABLE old (migration_shard_id STRING(9) NOT NULL, id INT64) PRIMARY KEY (migration_shard_id, id);
              CREATE CHANGE STREAM changes FOR ALL OPTIONS (value_capture_type = 'NEW_VALUES', retention_period = '1d')\
              """);
      scenario.shards.get(1).execute("ALTER TABLE t MODIFY n BIGINT");
      scenario.connect(scenario.shards.get(2), Map.of("password", "wrong"));
      assertFinds(
          scenario
              .run(
                  "check",
                  "--transformationJarPath=absent.jar",
                  "--transformationClassName=X",
                  "--maxConnections=100000")
              .expect(2),
          "error plug-ins: .*absent.jar",
          "error connectivity: .*shard c",
          "warning shards: .*t.n bigint",
          "warning copy: .*unmapped",
          "error replicate: .*MyISAM|error replicate: .*InnoDB",
          "error replicate: .*value_capture_type",
          "warning types: t.mail .*longer",
          "warning types: t.n ",
          "warning keys: t \\(name\\) has a collation",
          "warning keys: t \\(mail\\) is unique only",
          "warning triggers: .* t ",
          "warning retention: .*retention_period = '7d'",
          "warning retention: .*version_retention_period",
          "warning connections: .*maxConnections",
          "\\w+ copy: .*needed");
    }
  }

  @ParameterizedTest
  @EnumSource
  void namesMissingPrivileges(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario.source("CREATE TABLE t (id SERIAL PRIMARY KEY)").designSchema();
      scenario.source(
          "CREATE USER onlooker "
              + database.pick("IDENTIFIED BY", "PASSWORD")
              + " 'x'; GRANT SELECT ON t TO onlooker");
      scenario.connect(scenario.shard(), Map.of("user", "onlooker", "password", "x"));
      assertFinds(
          scenario.run("check").expect(2),
          "error privileges: .*INSERT" + database.pick("", ".*ON SEQUENCE"));
      scenario.settings.remove("changeStreamName");
      scenario.run("check").expect(0);
    }
  }

  @Test
  void namesAReadOnlyServer() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY); ALTER DATABASE "
                  + scenario.shard().name()
                  + " SET default_transaction_read_only = on")
          .designSchema();
      assertFinds(scenario.run("check").expect(2), "error replicate: .*read-only");
    }
  }
}
