package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.RateLimiter;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

class StatusTest {
  @Test
  void showsTablesShardsAndLettersAndKeepsRowsAsText() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL, "<i>a", "b")) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v SMALLINT, note TEXT); INSERT INTO t VALUES (1, 1, '')")
          .designSchema();
      scenario.run("copy").expect(0);
      scenario
          .startNow()
          .transact(
              "INSERT INTO t (migration_shard_id, id, v, note) VALUES ('b', 2, 70000, '<script>\\x1b'), ('b', 3, 80000, '<script>\\x1b'), ('b', 4, 4, '')");
      scenario.replicate().expect(3);
      scenario.settings.remove("changeStreamName");
      Path page = scenario.folder.resolve("status.html");

      JsonNode status = scenario.run("status", "--html=" + page).expect(0).json();
      assertThat(status.at("/tables/0").toString())
          .contains("\"table\":\"t\"", "\"read\":2", "\"done\":true");
      assertThat(status.at("/shards/1").toString())
          .contains("\"applied\":1", "\"rejected\":2", "No poller");
      assertThat(status.at("/shards/1/lagSeconds").asDouble()).isPositive();
      assertThat(status.path("deadLetters"))
          .singleElement()
          .asString()
          .contains("\"count\":2", "<script>");
      assertThat(Files.readString(page))
          .contains("&lt;script&gt;", "&lt;i&gt;a", "<progress", "<polyline")
          .doesNotContain("<script", "<i>", "http:", "https:");
      assertThat(
              scenario
                  .execute(
                      List.of(
                          "status",
                          "--config",
                          scenario.folder.resolve("settings.json").toString()))
                  .out())
          .contains("[####################] 100%", "2 in severe/, of t")
          .doesNotContain("\033");
    }
  }

  @Test
  void watchesARunningCopy() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY); CREATE TABLE u (id INT PRIMARY KEY REFERENCES t); INSERT INTO t SELECT generate_series(1, 100000); ANALYZE t")
          .designSchema();
      RateLimiter commits = RateLimiter.create(10);
      try (SpannerProxy slow = new SpannerProxy(scenario, commit -> commits.acquire() >= 0);
          Launched watch = scenario.launch("status", "--watch");
          Launched copy = scenario.launch("copy", "--batchSizeForSpannerMutations=1000")) {
        await().until(() -> watch.err().contains("rows/s"));
        copy.kill();
        assertThat(watch.stop().expect(0).err()).contains(" left", "waits for t");
      }
    }
  }

  @Test
  void helpIsGroupedAndCompletionIsAScript() throws Exception {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      assertThat(scenario.execute(List.of("--help")).expect(0).out())
          .containsSubsequence("Prepare:", "schema", "Move:", "verify", "Exit status");
      assertThat(scenario.execute(List.of("cutback", "--help")).out())
          .contains("tideway cutback --config tideway.json --seal");
      Path script =
          scenario.write("completion", scenario.execute(List.of("completion")).expect(0).out());
      Process bash =
          new ProcessBuilder(
                  "bash",
                  "-c",
                  "source \"$0\"; COMP_WORDS=(tideway verify --rep); COMP_LINE='tideway verify --rep'; COMP_CWORD=2; _complete_tideway; echo \"${COMPREPLY[@]}\"",
                  script.toString())
              .start();
      assertThat(bash.getInputStream()).asString(UTF_8).contains("--repair");
    }
  }
}
