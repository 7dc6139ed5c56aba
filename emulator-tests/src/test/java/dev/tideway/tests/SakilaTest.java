package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Iterables;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.RandomTrade;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Sakila;
import dev.tideway.tests.kit.Scenario;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@Order(3)
class SakilaTest {
  @ParameterizedTest
  @Timeout(value = 15, unit = TimeUnit.MINUTES)
  @CsvSource({"MYSQL, process, 47273", "POSTGRESQL, emulators, 46273"})
  void copiesWholeAndComesBackEqualAfterRandomTransactions(
      Database database, String runner, long rows) throws Exception {
    try (Scenario scenario = new Scenario(database)) {
      List<String> tables = Sakila.load(scenario);
      assertThat(scenario.designSchema().lines().filter(line -> line.startsWith("ALTER TABLE")))
          .as("foreign keys")
          .hasSizeGreaterThanOrEqualTo(22);
      scenario.run("check").expect(0);
      scenario.settings.put("runner", runner);
      scenario.copyInSmallCommits();
      assertThat(tables).hasSize(database.pick(16, 21));
      Result copied = scenario.launch("copy", "--verify=after").await().expect(0);
      assertThat(copied.counts()).containsExactly(rows, rows, 0L, 0L);
      assertThat(copied.err()).doesNotContain("Warning");
      assertThat(copied.json().at("/verification/equal").asLong()).isEqualTo(rows);
      Comparisons.assertEqual(scenario, tables.toArray(String[]::new));

      new RandomTrade(scenario.startNow(), tables).run(2000);
      Result replicated = scenario.launch("replicate", scenario.untilNow()).await();
      assertThat(Iterables.concat(scenario.causes("severe"), scenario.causes("retry"))).isEmpty();
      assertThat(replicated.expect(0).number("applied")).isGreaterThan(3000);
      assertThat(replicated.number("rejected")).isZero();
      scenario.run("cutback", "--seal", "--quietSeconds=0").expect(0);
      scenario.run("verify", "--runner=process").expect(0);
      Comparisons.assertEqual(scenario, tables.toArray(String[]::new));
    }
  }
}
