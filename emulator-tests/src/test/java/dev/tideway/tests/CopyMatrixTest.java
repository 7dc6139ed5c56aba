package dev.tideway.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.io.Resources;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.assertj.core.api.SoftAssertions;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * The copy template's own schemas for its types. The expected values are in the files named for
 * each database.
 */
class CopyMatrixTest {
  private static final Pattern RUN = Pattern.compile("(.)\\1{39,}+");

  @ParameterizedTest
  @CsvSource({"MYSQL, mysql, 3", "MYSQL, mysql-pg-dialect, 0", "POSTGRESQL, postgresql, 2"})
  void everyTableHasTheExpectedValues(Database database, String schema, long rejected)
      throws IOException {
    boolean postgresDialect = schema.contains("dialect");
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .shard()
          .executeVerbatim(
              Samples.read(
                      "template-files/copy-types/"
                          + database.pick("mysql", "postgresql")
                          + "-data-types.sql")
                  .replace("'Asia/Kolkata'", "'+05:30'")
                  .replace("'UTC'", "'+00:00'")
                  .replace("= SYSTEM", "= '+00:00'"));
      // The emulator has no UUID type.
      String ddl =
          Samples.read("template-files/copy-types/" + schema + "-spanner-schema.sql")
              .replaceAll("--.*", "")
              .replace(" UUID", " STRING(36)");
      (postgresDialect ? scenario.postgresDialect() : scenario).spanner(ddl);
      Result copied =
          scenario.run(
              "copy",
              database.pick(
                  "--columnOverrides=[{spatial_geometrycollection.geoms, spatial_geometrycollection.geom_coll}]",
                  "--columnOverrides=[]"));
      Map<String, String> expected = expected(database, postgresDialect);
      SoftAssertions softly = new SoftAssertions();
      copied
          .json()
          .required("tables")
          .propertyNames()
          .forEach(table -> {
            List<String> rows =
                scenario.inSpanner(
                    "SELECT "
                        + (table.contains("_pk") ? "id" : "*")
                        + " FROM "
                        + table
                        + " ORDER BY id");
            String values =
                rows.stream()
                    .map(row -> table.contains("_pk") ? row : row.substring(row.indexOf(',') + 1))
                    .collect(joining(" | "));
            softly
                .assertThat(RUN.matcher(values).replaceAll(run -> "$1*" + run.group().length()))
                .as(table)
                .isEqualTo(expected.get(table.replaceAll("^t_|_table$", "")));
          });
      softly.assertAll();
      assertThat(copied.number("tableCount"))
          .isEqualTo(Pattern.compile("(?i)CREATE TABLE").matcher(ddl).results().count());
      assertThat(scenario.causes("severe"))
          .hasSize((int) rejected)
          .allMatch(cause ->
              cause.matches(
                  ".*(decimal places|Duplicate Object property|cannot be read as integer).*"));
    }
  }

  /**
   * A line is tables, an equals sign, and their values. One that starts with @ holds for the
   * PostgreSQL dialect.
   */
  private static Map<String, String> expected(Database database, boolean postgresDialect)
      throws IOException {
    Map<String, String> values = new HashMap<>();
    for (String line :
        Resources.readLines(
            Resources.getResource("copy-types/" + database.pick("mysql", "postgresql") + ".txt"),
            UTF_8)) {
      if (!line.startsWith("#") && (postgresDialect || !line.startsWith("@"))) {
        List<String> sides = Splitter.on(" = ").limit(2).splitToList(line);
        Splitter.on(CharMatcher.anyOf("@ "))
            .omitEmptyStrings()
            .split(sides.getFirst())
            .forEach(table -> values.put(table, sides.get(1)));
      }
    }
    return values;
  }
}
