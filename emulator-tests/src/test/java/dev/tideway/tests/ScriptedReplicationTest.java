package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.BatchWriter;
import dev.tideway.replicate.Epoch;
import dev.tideway.replicate.Poller;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.replicate.ReplicationWatch;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.ScriptedRecords.Data;
import dev.tideway.tests.kit.ScriptedStream;
import java.io.IOException;
import java.time.Instant;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Records that the emulator cannot make, through the real poller and writer into a real shard. */
class ScriptedReplicationTest {
  private static void replicate(Scenario scenario, ScriptedStream stream, Instant end) {
    scenario.settings.put("endTimestamp", end.toString());
    try (Migration migration = scenario.open()) {
      Epoch epoch = new ReplicatePreflight(migration).begin();
      BatchMessages messages = new BatchMessages(migration.files(), migration.settings());
      BatchWriter writer = new BatchWriter(migration);
      ReplicationWatch watch = new ReplicationWatch(migration, epoch);
      try (Poller poller =
          Poller.start(
              migration,
              epoch,
              stream.client(),
              batch ->
                  CompletableFuture.runAsync(
                      () -> messages.deliver(messages.encode(batch), writer::write)))) {
        await()
            .failFast(() -> poller.ended().isDone())
            .untilAsserted(
                () -> assertThat(watch.look()).allMatch(shard -> shard.checkpoint().equals(end)));
      }
    }
  }

  private static String id(int id) {
    return "{\"id\": \"" + id + "\"}";
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, GOOGLE_SQL", "POSTGRESQL, POSTGRESQL"})
  void replacesTagsNanosecondsAndNaN(Database database, Dialect dialect) throws IOException {
    try (Scenario scenario = new Scenario(database);
        ScriptedStream stream = new ScriptedStream(dialect)) {
      scenario
          .source(
              "CREATE TABLE t (id BIGINT PRIMARY KEY, f DOUBLE PRECISION, n BIGINT, seen "
                  + database.pick("DATETIME(6)", "TIMESTAMP(6)")
                  + "); INSERT INTO t (id) VALUES (1)")
          .spanner("CREATE TABLE t (id INT64, f FLOAT64, n INT64, seen TIMESTAMP) PRIMARY KEY (id)")
          .cutOver();
      Instant start = Instant.parse(scenario.settings.get("startTimestamp"));
      Instant later = start.plusMillis(1);
      stream
          .partition("a", start.minusSeconds(1))
          .add(
              new Data(
                  start,
                  "replace",
                  1,
                  "INSERT",
                  id(1),
                  "{\"f\": 0.1, \"n\": 9007199254740993, \"seen\": \"2024-10-27T00:30:00.000001Z\"}",
                  ""),
              new Data(
                  later,
                  "nanos",
                  0,
                  "INSERT",
                  id(2),
                  "{\"seen\": \"2024-10-27T01:30:00.000000001Z\"}",
                  ""),
              new Data(later, "nan", 0, "INSERT", id(3), "{\"f\": \"NaN\"}", ""),
              new Data(later, "copy", 0, "INSERT", id(4), "{}", "txBy=tideway"));
      stream
          .partition("b", start.minusSeconds(1))
          .add(new Data(start, "replace", 0, "DELETE", id(1), "{}", ""));

      replicate(scenario, stream, later);

      assertThat(scenario.shard().query("SELECT * FROM t WHERE id = 1"))
          .containsExactly("1,0.1,9007199254740993,2024-10-27 00:30:00.000001");
      assertThat(scenario.shard().query("SELECT id, f FROM t WHERE id > 1"))
          .isEqualTo(database.pick(List.of(), List.of("3,NaN")));
      assertThat(scenario.causes("severe"))
          .hasSize(database.pick(2, 1))
          .anyMatch(cause -> cause.contains("t.seen") && cause.contains("6 digits"));
      assertThat(scenario.letters("severe").toString()).contains("01:30:00.000000001Z");
    }
  }

  @Test
  void aTransactionLargerThanAnyBufferOrMessageArrivesWhole() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL);
        ScriptedStream stream = new ScriptedStream(Dialect.GOOGLE_SQL)) {
      scenario
          .source("CREATE TABLE t (id BIGINT PRIMARY KEY, v TEXT)")
          .spanner("CREATE TABLE t (id INT64, v STRING(MAX)) PRIMARY KEY (id)")
          .cutOver();
      Instant start = Instant.parse(scenario.settings.get("startTimestamp"));
      Random random = new Random(1);
      stream
          .partition("a", start.minusSeconds(1))
          .records
          .addAll(
              IntStream.range(0, 200)
                  .mapToObj(i -> {
                    byte[] noise = new byte[75_000];
                    random.nextBytes(noise);
                    return new Data(
                        start,
                        "huge",
                        i,
                        "INSERT",
                        id(i),
                        "{\"v\": \"" + Base64.getEncoder().encodeToString(noise) + "\"}",
                        "");
                  })
                  .toList());

      replicate(scenario, stream, start.plusMillis(1));

      assertThat(scenario.shard().query("SELECT COUNT(*), SUM(LENGTH(v)) FROM t"))
          .containsExactly("200,20000000");
    }
  }
}
