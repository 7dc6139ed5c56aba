package dev.tideway.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.localstack.storage.StorageStandIn;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** A dead letter that cannot be stored stops the work, which later goes on with nothing lost. */
class UnwritableLettersTest {
  @Test
  void aCopyAndThenItsReplay() throws IOException {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "CREATE TABLE t (id BIGINT PRIMARY KEY, v BIGINT); INSERT INTO t VALUES (1, 1), (2, NULL), (3, 3)")
          .spanner("CREATE TABLE t (id INT64, v INT64 NOT NULL) PRIMARY KEY (id)");
      Path severe = scenario.write("output/dlq/severe", "in the way");

      Result stopped = scenario.run("copy").expect(1);

      assertThat(stopped.err()).contains(severe + " is no folder");
      assertThat(stopped.counts()).containsExactly(0L, 0L, 0L, 0L);

      Files.delete(severe);
      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(3L, 2L, 0L, 1L);
      assertThat(scenario.inSpanner("SELECT id FROM t")).containsExactlyInAnyOrder("1", "3");
      List<JsonNode> letters = scenario.letters("severe");
      assertThat(letters).map(letter -> letter.at("/message/id").asLong()).containsExactly(2L);

      scenario.source("DELETE FROM t WHERE id = 2");
      Path obsolete = scenario.write("output/dlq/obsolete", "in the way");

      assertThat(scenario.run("replay").expect(1).err()).contains(obsolete + " is no folder");
      assertThat(scenario.letters("severe")).isEqualTo(letters);

      Files.delete(obsolete);
      scenario.run("replay").expect(0);
      assertThat(scenario.letters("severe")).isEmpty();
      assertThat(scenario.letters("obsolete")).isEqualTo(letters);
    }
  }

  @Test
  void replicationWithABucketThatRefusesUploads() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL);
        StorageStandIn storage = new StorageStandIn()) {
      scenario
          .source("CREATE TABLE t (id BIGINT PRIMARY KEY, v VARCHAR(2))")
          .spanner("CREATE TABLE t (id INT64, v STRING(MAX)) PRIMARY KEY (id)")
          .cutOver();
      scenario.environment().put("STORAGE_EMULATOR_HOST", storage.host());
      scenario.settings.put("deadLetterQueueDirectory", "gs://letters/dlq");
      scenario.transact("INSERT INTO t (id, v) VALUES (1, 'ok'), (2, 'too long')");

      Result stopped =
          scenario.run("replicate", scenario.untilNow(), "--patienceSeconds=1").expect(1);

      assertThat(stopped.err())
          .contains(
              "The source waits: Cannot write gs://letters/dlq/severe/",
              "Check that the bucket exists");
      assertThat(scenario.shard().count("t")).isZero();
      assertThat(
              scenario
                  .shard()
                  .query("SELECT * FROM rev_shadow_checkpoint WHERE applied + rejected > 0"))
          .isEmpty();

      storage.createBucket("letters");
      Result resumed = scenario.replicate().expect(3);

      assertThat(List.of(resumed.number("applied"), resumed.number("rejected")))
          .containsExactly(1L, 1L);
      assertThat(scenario.shard().query("SELECT * FROM t")).containsExactly("1,ok");
      assertThat(storage.objects("letters").values())
          .singleElement()
          .satisfies(
              file -> assertThat(new String(file, UTF_8)).hasLineCount(1).contains("too long"));
    }
  }
}
