package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Lists;
import com.google.protobuf.util.Durations;
import com.google.spanner.v1.CommitResponse;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyTask;
import dev.tideway.copy.CopyWorker;
import dev.tideway.copy.TaskQueue;
import dev.tideway.core.Json;
import dev.tideway.core.Threads;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.gcp.GoogleCloud;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerFront;
import dev.tideway.tests.kit.SpannerProxy;
import dev.tideway.verify.Comparison;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Memory, mutations, connections and many tables. */
@Order(4)
class CopyLimitsTest {
  @Test
  void commitsFitTheMutationLimitWithIndexesCounted() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      Function<String, String> columns =
          type ->
              IntStream.range(1, 100).mapToObj(i -> "c" + i + " " + type).collect(joining(", "));
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, "
                  + columns.apply("INT")
                  + "); INSERT INTO t (id) SELECT generate_series(1, 1000)")
          .spanner(
              "CREATE TABLE t (id INT64, "
                  + columns.apply("INT64")
                  + ") PRIMARY KEY (id); CREATE INDEX a ON t (c1); CREATE INDEX b ON t (c2, c3); CREATE INDEX c ON t (c4) STORING (c5, c6)");
      List<Integer> rows = new CopyOnWriteArrayList<>();
      try (SpannerProxy proxy =
          new SpannerProxy(
              scenario,
              commit -> !rows.add(SpannerProxy.writes(commit).getFirst().getValuesCount()))) {
        assertThat(
                scenario.run("copy", "--batchSizeForSpannerMutations=50000000").expect(0).counts())
            .containsExactly(1000L, 1000L, 0L, 0L);
      }
      int indexed = 2 + 3 + 4;
      assertThat(Set.copyOf(rows)).hasSize(2).allMatch(count -> count * (100 + indexed) <= 80_000);
    }
  }

  @Test
  void commitsThatTimeOutShrinkUntilTheyPass() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT generate_series(1, 400)")
          .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)");
      try (SpannerProxy proxy =
          new SpannerProxy(
              scenario,
              commit -> {
                if (SpannerProxy.writes(commit).getFirst().getValuesCount() > 300) {
                  throw Status.DEADLINE_EXCEEDED.asRuntimeException();
                }
                return false;
              })) {
        assertThat(scenario.run("copy", "--numPartitions=1").expect(0).counts())
            .containsExactly(400L, 400L, 0L, 0L);
      }
      Comparisons.assertEqual(scenario, "t");
    }
  }

  @Test
  void commitsCarryTheirSettings() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1), (2), (3)")
          .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)");
      List<String> commits = new CopyOnWriteArrayList<>();
      try (SpannerProxy proxy =
          new SpannerProxy(
              scenario,
              commit ->
                  commits.add(
                      commit.getRequestOptions().getPriority()
                          + " "
                          + Durations.toMillis(commit.getMaxCommitDelay())
                          + " "
                          + commit.getRequestOptions().getTransactionTag()
                          + " "
                          + commit.getSingleUseTransaction().getExcludeTxnFromChangeStreams()))) {
        scenario
            .run(
                "copy",
                "--parameters",
                "batchSizeForSpannerMutations=0,maxCommitDelay=7,spannerPriority=LOW,fetchSize=1")
            .expect(0);
      }
      assertThat(commits).hasSize(3).containsOnly("PRIORITY_LOW 7 txBy=tideway true");
    }
  }

  /** The rows are swallowed on their way: the emulator would need ten times their size. */
  @ParameterizedTest
  @CsvSource({"MYSQL, 55000, 2560", "POSTGRESQL, 11000, 450"})
  void aHeapOf256MegabytesCopiesFarMoreAndRowsOfTenMegabytes(
      Database database, long rows, long megabytes) throws IOException {
    try (Scenario scenario = new Scenario(database)) {
      String value =
          "REPEAT(REPEAT('x', 1000), CASE WHEN id <= 5000 THEN 0 WHEN id <= 5020 THEN 10000 ELSE 50 END)";
      scenario
          .source(
              database.pick(
                  "CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t SELECT i FROM "
                      + database.numbers((int) rows)
                      + "; ALTER TABLE t ADD v LONGBLOB AS ("
                      + value
                      + "); ANALYZE TABLE t",
                  "CREATE TABLE t (id INT PRIMARY KEY, v TEXT); INSERT INTO t SELECT id, "
                      + value
                      + " FROM generate_series(1, "
                      + rows
                      + ") id; ANALYZE t"))
          .spanner("CREATE TABLE t (id INT64, v BYTES(MAX)) PRIMARY KEY (id)");
      scenario.connect(
          scenario.shard(),
          Map.of(
              "connectionProperties",
              database.pick("sslMode=DISABLED&allowPublicKeyRetrieval=true", "")));
      scenario.environment().put("_JAVA_OPTIONS", "-Xmx256m");
      AtomicLong bytes = new AtomicLong();
      SpannerFront.Handler swallowLargeCommits =
          (method, request) -> {
            if (!method.equals("Commit") || request.length < 100_000) {
              return Optional.empty();
            }
            bytes.addAndGet(request.length);
            return SpannerFront.only(CommitResponse.getDefaultInstance());
          };
      try (SpannerFront front = new SpannerFront(scenario, swallowLargeCommits)) {
        Result copied = scenario.launch("copy", "--numPartitions=11").await().expect(0);
        assertThat(copied.counts()).containsExactly(rows, rows, 0L, 0L);
        assertThat(copied.err()).doesNotContain("try again");
      }
      assertThat(bytes.get() * 3 / 4).as("before base64").isGreaterThan(megabytes << 20);
    }
  }

  @Test
  void fiftyWorkersOnTenShardsShareFiveConnectionsAndThenReleaseThem() {
    try (Scenario scenario =
        new Scenario(
            Database.MYSQL, IntStream.range(0, 10).mapToObj(i -> "s" + i).toArray(String[]::new))) {
      scenario.source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)");
      scenario.shard().execute("CREATE USER thrifty; GRANT SELECT ON *.* TO thrifty");
      scenario.shards.forEach(
          shard -> scenario.connect(shard, Map.of("user", "thrifty", "password", "")));
      Supplier<Integer> open =
          () ->
              scenario
                  .shard()
                  .query(
                      "SELECT id FROM information_schema.processlist WHERE user = 'thrifty' AND command <> 'Quit'")
                  .size();
      try (Migration migration =
          new Migration(
              Settings.parse(scenario.settings),
              GoogleCloud.surroundings(scenario.environment()),
              new ConnectionLimits(5, 5))) {
        SourceTable table = migration.shards().get("s0").readSchema().getFirst();
        List<CompletableFuture<Integer>> workers =
            IntStream.range(0, 50)
                .mapToObj(i ->
                    Threads.start(
                        "worker",
                        () -> {
                          try (RowCursor rows =
                              migration
                                  .shards()
                                  .get("s" + i % 10)
                                  .read(table, table.columns(), KeyRange.ALL)) {
                            assertThat(rows.next()).isNotNull();
                            int seen = open.get();
                            assertThat(rows.next()).isNull();
                            return seen;
                          }
                        }))
                .toList();
        assertThat(workers.stream().mapToInt(Threads::join).max().orElseThrow()).isEqualTo(5);
        await().until(() -> open.get() == 0);
      }
    }
  }

  @Test
  void tasksThatComeTwiceCannotExceedTheCap() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              tables(
                  12,
                  "CREATE TABLE t%1$d (id INT PRIMARY KEY); INSERT INTO t%1$d VALUES (1); ANALYZE t%1$d"))
          .spanner(tables(12, "CREATE TABLE t%d (id INT64) PRIMARY KEY (id)"));
      scenario.settings.put("maxConnections", "2");
      AtomicInteger working = new AtomicInteger();
      AtomicInteger most = new AtomicInteger();
      try (SpannerProxy proxy =
              new SpannerProxy(
                  scenario,
                  commit -> {
                    most.accumulateAndGet(working.incrementAndGet(), Math::max);
                    Threads.sleep(Duration.ofMillis(150));
                    return working.decrementAndGet() >= 0;
                  });
          Migration migration = scenario.open()) {
        CopyControl control = new CopyControl(migration.metadata(), migration.files());
        CopyWorker worker =
            new CopyWorker(migration, CopyWorker.DEFAULT_BUDGET, new Comparison(migration));
        String run = control.plan(new CopyPreflight(migration)).run();
        TaskQueue thrice =
            task ->
                Threads.mapInParallel(
                    List.of(task, task, task),
                    copy -> {
                      worker.run(copy);
                      return copy;
                    });
        await().until(() -> control.advance(run, thrice).state() == CopyProgress.State.DONE);
      }
      assertThat(most).hasValue(2);
    }
  }

  @Test
  void fiveThousandTablesArePlanned() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL).spanner("");
        SpannerProxy proxy = new SpannerProxy(scenario, commit -> true)) {
      List<String> names = IntStream.range(0, 5000).mapToObj(i -> "t" + i).toList();
      Lists.partition(names, 500)
          .forEach(some ->
              scenario.source(
                  some.stream()
                      .map("CREATE TABLE %s (id INT PRIMARY KEY, a INT, b INT, c INT)"::formatted)
                      .collect(joining(";"))));
      proxy.answer(
          "tables",
          Lists.transform(names, name -> Map.of("table_name", name, "table_type", "BASE TABLE")));
      proxy.answer(
          "index_columns",
          Lists.transform(
              names,
              name ->
                  Map.of("table_name", name, "column_name", "id", "index_type", "PRIMARY_KEY")));
      proxy.answer(
          "columns",
          names.stream()
              .flatMap(name ->
                  Stream.of("id", "a", "b", "c")
                      .map(column ->
                          Map.of(
                              "table_name", name, "column_name", column, "spanner_type", "INT64")))
              .toList());
      try (Migration migration = scenario.open()) {
        CopyControl control = new CopyControl(migration.metadata(), migration.files());
        String run = control.plan(new CopyPreflight(migration)).run();
        List<CopyTask> tasks = new CopyOnWriteArrayList<>();
        control.advance(run, tasks::add);
        assertThat(tasks).hasSize(8).allMatch(task -> task.ranges().size() == 20);
        assertThat(Json.write(control.finish(run)))
            .as("a workflow's variables")
            .hasSizeLessThan(100_000);
      }
      assertThat(scenario.metadata())
          .filteredOn(record -> record.contains("/steps,"))
          .hasSize(5000);
    }
  }

  private static String tables(int count, String statement) {
    return IntStream.range(0, count).mapToObj(statement::formatted).collect(joining(";"));
  }
}
