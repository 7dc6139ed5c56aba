package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SchemaTest {
  private static final String MYSQL =
      """
      CREATE TABLE `order` (id BIGINT UNSIGNED PRIMARY KEY, wide DECIMAL(65, 30), flag TINYINT(1), zero DATE, span TIME(6), bits BIT(64), doc JSON, `two words` FLOAT,
        kind ENUM('a', 'b'), shape POINT, body LONGBLOB, mail VARCHAR(40) UNIQUE, twice BIGINT AS (flag * 2), KEY (body(5)));
      CREATE TABLE `größe` (v DOUBLE);
      SET sql_mode = '';
      INSERT INTO `order` (id, wide, flag, zero, span, bits, doc, `two words`, kind, shape, body) VALUES
        (18446744073709551615, 12345678901234567890123456789012345.123456789012345678901234567891, 7, '0000-00-00', '-838:59:58.000001', ~0, '{"n": 1.5}', 0.1, 'b', POINT(1, 2), x'00ff'),
        (1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL);
      INSERT INTO `größe` VALUES (1e308), (1e308)\
      """;
  private static final String POSTGRESQL =
      """
      CREATE TABLE "order" (id NUMERIC PRIMARY KEY, wide NUMERIC(60, 20), forever TIMESTAMP, span INTERVAL, tags TEXT[], grid INT[][], doc JSON, docb JSONB, "two words" REAL,
        who UUID, net INET, period INT4RANGE, cash MONEY, mail TEXT UNIQUE, "Mail" TEXT);
      CREATE INDEX ON "order" (lower(mail));
      CREATE TABLE "größe" (v DOUBLE PRECISION);
      INSERT INTO "order" VALUES (1e40, 0.00000000000000000001, 'infinity', '1 mon 2 days', '{a,"b c"}', '{{1,2},{3,4}}', '{"b": 1,  "b": 2}', '{"n": 1.00000000000000000001}', 'NaN',
        gen_random_uuid(), '10.0.0.1/8', '[1,5)', 3.5, NULL, 'x');
      INSERT INTO "order" (id) VALUES (1);
      INSERT INTO "größe" VALUES ('-Infinity'), ('-Infinity')\
      """;

  @ParameterizedTest
  @CsvSource({"MYSQL, false", "MYSQL, true", "POSTGRESQL, false", "POSTGRESQL, true"})
  void holdsAwkwardDataWithNothingEdited(Database database, boolean postgresDialect) {
    try (Scenario scenario = new Scenario(database, "a", "b")) {
      scenario.shards.forEach(shard -> shard.executeVerbatim(database.pick(MYSQL, POSTGRESQL)));
      String ddl = (postgresDialect ? scenario.postgresDialect() : scenario).designSchema();
      assertThat(ddl)
          .contains(
              "migration_shard_id",
              "synth_id",
              "CREATE UNIQUE",
              "is left out",
              "CREATE CHANGE STREAM");
      scenario.run("check").expect(0);
      Result copied = scenario.run("copy", "--verify=after").expect(0);
      assertThat(copied.err()).doesNotContain("rounded");
      assertThat(copied.json().at("/verification/equal").asLong()).isEqualTo(8);
    }
  }
}
