package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Mirror;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Sakila;
import dev.tideway.tests.kit.Scenario;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SakilaTest {
  @ParameterizedTest
  @CsvSource({"MYSQL, process, 47273", "POSTGRESQL, emulators, 46273"})
  void copiesWholeWithItsCycleEnforced(Database database, String runner, long rows)
      throws Exception {
    try (Scenario scenario = new Scenario(database)) {
      List<String> tables = Sakila.load(scenario);
      assertThat(Mirror.create(scenario, tables)).as("foreign keys").isGreaterThanOrEqualTo(22);
      scenario.settings.put("runner", runner);
      Result copied = scenario.launch("copy").await().expect(0);
      assertThat(copied.counts()).containsExactly(rows, rows, 0L, 0L);
      assertThat(copied.err()).doesNotContain("Warning");
      Comparisons.assertEqual(scenario, tables.toArray(String[]::new));
    }
  }
}
