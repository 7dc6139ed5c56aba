package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.core.settings.CopySettings;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import org.junit.jupiter.api.Test;

/** A copy that is run when Spanner already has rows. */
class CopyAgainTest {
  private static Scenario copied() {
    Scenario scenario = new Scenario(Database.POSTGRESQL);
    scenario
        .source(
            "CREATE TABLE t (id INT PRIMARY KEY, v SMALLINT); CREATE TABLE later (id INT PRIMARY KEY); INSERT INTO t VALUES (1, 1)")
        .designSchema();
    assertThat(scenario.run("copy").expect(0).err()).doesNotContain("earlier copy");
    return scenario;
  }

  @Test
  void saysThatItDeletesNothing() {
    try (Scenario scenario = copied()) {
      assertThat(scenario.run("copy").expect(0).err())
          .contains("rows from an earlier copy", "--repair=spanner");
    }
  }

  @Test
  void neverOverwritesWhatOnlySpannerHas() {
    try (Scenario scenario = copied()) {
      scenario.startNow().transact("UPDATE t SET v = 2 WHERE true");
      scenario.replicate().expect(0);
      scenario.run("copy").expect(0);

      scenario.transact("UPDATE t SET v = 100000 WHERE true");
      assertThat(scenario.run("copy").expect(2).err())
          .contains("would overwrite newer rows", "t was changed at");
      assertThat(scenario.run("check").err()).contains("would overwrite newer rows");

      scenario.replicate().expect(3);
      assertThat(scenario.run("copy", "--tables=t").expect(2).err())
          .contains("the source has rejected some changes");

      scenario.source("INSERT INTO later VALUES (1); INSERT INTO t VALUES (2, 2)");
      scenario.run("copy", "--tables=later").expect(0);
      scenario.run("copy", "--" + CopySettings.INSERT_ONLY.name());
      assertThat(scenario.inSpanner("SELECT * FROM t ORDER BY id"))
          .containsExactly("1,100000", "2,2");
    }
  }

  @Test
  void aResumedRunOverwritesOnlyTablesThatItFoundEmpty() {
    try (Scenario scenario = copied()) {
      scenario.startNow().transact("UPDATE t SET v = 100000 WHERE true");
      scenario.replicate().expect(3);
      // With nowhere to put its report, a run stays unfinished.
      String output = "--outputDirectory=" + scenario.write("stuck/reports", "").getParent();
      scenario.run("copy", output, "--" + CopySettings.INSERT_ONLY.name()).expect(1);

      assertThat(scenario.run("copy", output).expect(2).err())
          .contains("would overwrite newer rows");

      scenario
          .source("INSERT INTO later VALUES (1)")
          .run("copy", output, "--tables=later")
          .expect(1);
      scenario.run("copy", "--tables=later").expect(0);
    }
  }
}
