package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Shard;
import java.io.IOException;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The reverse template's schema for its types, with the values of the copy template's. */
class ReplicateMatrixTest {
  @Test
  void all72TablesComeBackExactly() throws IOException {
    try (Scenario original = new Scenario(Database.MYSQL);
        Scenario scenario = new Scenario(Database.MYSQL)) {
      String ddl =
          Samples.read("template-files/replicate-types/spanner-schema.sql")
              .replaceAll("--.*|(?s:CREATE CHANGE STREAM.*)", "");
      original
          .shard()
          .executeVerbatim(
              Samples.read("template-files/copy-types/mysql-data-types.sql")
                  .replaceAll("SET time_zone.*", ""));
      scenario
          .source(Samples.read("template-files/replicate-types/mysql-schema.sql"))
          .spanner(ddl)
          .cutOver();
      scenario.settings.put(
          "sessionFilePath",
          Samples.path("template-files/replicate-types/session.json").toString());
      List<String> tables = scenario.shard().query("SHOW TABLES");
      assertThat(tables).hasSize(72);
      Stream.of("decimal", "dec_to_numeric", "numeric_to_numeric")
          .forEach(table -> original.source("DELETE FROM " + table + "_table WHERE id = 3"));

      // A copy from the other database fills Spanner, and with no filter its commits replicate like
      // any other.
      scenario
          .run("copy", "--sourceConfigURL=" + original.settings.get("sourceConfigURL"))
          .expect(0);
      scenario.transact(
          "UPDATE int_table SET int_col = 7 WHERE id = 1; DELETE FROM blob_table WHERE id = 1");
      original.source(
          "UPDATE int_table SET int_col = 7 WHERE id = 1; DELETE FROM blob_table WHERE id = 1");
      scenario.run("replicate", "--filtrationMode=none", scenario.untilNow()).expect(0);
      for (String table : tables) {
        Shard.Cell exactly =
            (row, column) ->
                row.getBytes(column) == null
                    ? "NULL"
                    : HexFormat.of().formatHex(row.getBytes(column));
        assertThat(scenario.shard().query("SELECT * FROM " + table, exactly))
            .as(table)
            .hasSizeGreaterThan(1)
            .isEqualTo(original.shard().query("SELECT * FROM " + table, exactly));
      }
    }
  }
}
