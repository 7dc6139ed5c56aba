package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyReport;
import dev.tideway.copy.CopyTask;
import dev.tideway.copy.CopyWorker;
import dev.tideway.copy.Counts;
import dev.tideway.core.Threads;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.verify.Comparison;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The ledger, under a queue that misbehaves and workers that run out of time. */
class CopyTasksTest {
  @Test
  void tasksThatComeTwiceLateAndAtOnceCountEachRowOnce() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL, "eu", "us")) {
      scenario
          .source(
              "CREATE TABLE t (id BIGINT PRIMARY KEY, v TEXT); INSERT INTO t SELECT i, CASE WHEN i % 500 = 0 THEN 'too long' END FROM generate_series(1, 3499) i; INSERT INTO t VALUES (4611686018427387904, NULL)")
          .spanner(
              "CREATE TABLE t (migration_shard_id STRING(9), id INT64, v STRING(2)) PRIMARY KEY (migration_shard_id, id)");
      scenario.settings.put("maxConnections", "3");
      try (Migration migration = scenario.open()) {
        CopyControl control = new CopyControl(migration.metadata(), migration.files());
        // With no time at all, each task copies one commit's rows and hands the rest back.
        CopyWorker worker = new CopyWorker(migration, Duration.ZERO, new Comparison(migration));
        String run = control.plan(new CopyPreflight(migration)).run();
        List<CopyTask> delivered = new ArrayList<>();
        List<CopyTask> queued = new CopyOnWriteArrayList<>();
        Random random = new Random(1);
        while (control.advance(run, queued::add).state() == CopyProgress.State.RUNNING) {
          control.advance(run, queued::add);
          assertThat(queued).hasSizeBetween(1, 3);
          delivered.addAll(queued);
          Threads.mapInParallel(
              Stream.of(queued, queued, List.of(delivered.get(random.nextInt(delivered.size()))))
                  .flatMap(List::stream)
                  .toList(),
              task -> {
                worker.run(task);
                return task;
              });
          queued.clear();
        }
        CopyReport report = control.finish(run);

        assertThat(delivered).hasSizeGreaterThan(5);
        assertThat(report.tables()).isEqualTo(Map.of("t", new Counts(7000, 6988, 0, 12)));
        assertThat(control.finish(run)).isEqualTo(report);
      }
      assertThat(scenario.letters("severe")).hasSize(12);
      scenario.source("DELETE FROM t WHERE v IS NOT NULL");
      Comparisons.assertEqual(scenario, "t");
    }
  }
}
