package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Mirror;
import dev.tideway.tests.kit.RandomTrade;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Sakila;
import dev.tideway.tests.kit.Scenario;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SakilaTest {
  @ParameterizedTest
  @CsvSource({"MYSQL, process, 47273", "POSTGRESQL, emulators, 46273"})
  void copiesWholeAndComesBackEqualAfterRandomTransactions(
      Database database, String runner, long rows) throws Exception {
    try (Scenario scenario = new Scenario(database)) {
      List<String> tables = Sakila.load(scenario);
      assertThat(Mirror.create(scenario, tables)).as("foreign keys").isGreaterThanOrEqualTo(22);
      scenario.settings.put("runner", runner);
      assertThat(tables).hasSize(database.pick(16, 21));
      Result copied = scenario.launch("copy").await().expect(0);
      assertThat(copied.counts()).containsExactly(rows, rows, 0L, 0L);
      assertThat(copied.err()).doesNotContain("Warning");
      Comparisons.assertEqual(scenario, tables.toArray(String[]::new));

      new RandomTrade(scenario.cutOver(), tables).run(2000);
      Result replicated = scenario.launch("replicate", scenario.untilNow()).await();
      assertThat(Iterables.concat(scenario.causes("severe"), scenario.causes("retry"))).isEmpty();
      assertThat(replicated.expect(0).number("applied")).isGreaterThan(3000);
      assertThat(replicated.number("rejected")).isZero();
      Comparisons.assertEqual(scenario, tables.toArray(String[]::new));
    }
  }
}
