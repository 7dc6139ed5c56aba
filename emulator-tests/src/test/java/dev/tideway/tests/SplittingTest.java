package dev.tideway.tests;

import static dev.tideway.tests.kit.Waits.await;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableList;
import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyProgress;
import dev.tideway.copy.CopyWorker;
import dev.tideway.copy.Counts;
import dev.tideway.copy.TaskQueue;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerProxy;
import dev.tideway.verify.Comparison;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;

/** Every row is read once and written once, however the table is cut. */
class SplittingTest {
  private static final ImmutableList<String> PIECES =
      ImmutableList.of(
          "a", "A", "B", "b", "_", "é", "E", "e\u0301", "Z", "ß", "ss", " ", "\t", "ch", "0", "10",
          "😀", "-", "ı");

  static Stream<Arguments> seeds() {
    return Stream.of(Database.values())
        .flatMap(database -> IntStream.range(0, 8).mapToObj(seed -> Arguments.of(database, seed)));
  }

  private static <T> T any(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void randomKeysCollationsAndPartitionCounts(Database database, int seed) throws IOException {
    Random random = new Random(seed * 7919L);
    List<String> collations =
        database.pick(
            List.of(
                "utf8mb4_0900_ai_ci",
                "utf8mb4_general_ci",
                "utf8mb4_bin",
                "utf8mb4_czech_ci",
                "utf8mb4_de_pb_0900_as_cs",
                "utf8mb4_turkish_ci"),
            List.of("\"C\"", "blind", "numbers", "czech"));
    String key =
        List.of(", PRIMARY KEY (a)", ", PRIMARY KEY (a, b)", ", PRIMARY KEY (c, b, a)", "")
            .get(seed % 4);
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .shard()
          .executeVerbatim(
              database.pick(
                      "",
                      "CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false); CREATE COLLATION numbers (provider = icu, locale = 'en-u-kn'); CREATE COLLATION czech (provider = icu, locale = 'cs');")
                  + "CREATE TABLE t (n INT, a VARCHAR(20) COLLATE %s, b BIGINT, c %s%s)"
                      .formatted(
                          any(random, collations),
                          any(random, List.of("DECIMAL(9,3)", "DOUBLE PRECISION", "SMALLINT")),
                          key));
      String rows =
          IntStream.range(0, 300)
              .mapToObj(n ->
                  "(%d, '%s', %d, %d.125)"
                      .formatted(
                          n,
                          Stream.generate(() -> any(random, PIECES))
                              .limit(random.nextInt(4))
                              .collect(joining()),
                          random.nextLong() >> any(random, List.of(0, 62)),
                          random.nextInt(3)))
              .collect(joining(", "));
      scenario
          .shard()
          .executeVerbatim(
              database.pick(
                  "INSERT IGNORE INTO t VALUES " + rows + "; ANALYZE TABLE t",
                  "INSERT INTO t VALUES " + rows + " ON CONFLICT DO NOTHING; ANALYZE t"));
      scenario.spanner(
          "CREATE TABLE t (n INT64, a STRING(20), b INT64, c STRING(30), synth_id STRING(50)) PRIMARY KEY (synth_id)");
      List<String> written = Collections.synchronizedList(new ArrayList<>());
      try (SpannerProxy proxy =
          new SpannerProxy(
              scenario,
              commit ->
                  written.addAll(
                      SpannerProxy.writes(commit).stream()
                          .flatMap(write -> write.getValuesList().stream())
                          .map(row -> row.getValues(0).getStringValue())
                          .toList()))) {
        assertThat(
                scenario
                    .run("copy", "--numPartitions=" + (2 + random.nextInt(30)))
                    .expect(0)
                    .number("read"))
            .isEqualTo(written.size());
      }
      assertThat(written)
          .hasSizeGreaterThan(30)
          .containsExactlyInAnyOrderElementsOf(scenario.shard().query("SELECT n FROM t"));
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void identicalRowsSurviveAResumeInTheirMidst(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (u INT UNIQUE, f REAL, v TEXT); INSERT INTO t SELECT NULL, 1, 'same' FROM "
                  + database.numbers(2500)
                  + "; INSERT INTO t VALUES (1, NULL, ''), (9, NULL, NULL); CREATE TABLE empty_one (v TEXT)")
          .spanner(
              "CREATE TABLE t (u INT64, f FLOAT64, v STRING(9), id STRING(36) DEFAULT (GENERATE_UUID())) PRIMARY KEY (id); CREATE TABLE empty_one (v STRING(9)) PRIMARY KEY (v)");
      try (Migration migration = scenario.open()) {
        CopyControl control = new CopyControl(migration.metadata(), migration.files());
        String run = control.plan(new CopyPreflight(migration)).run();
        CopyWorker hurried = new CopyWorker(migration, Duration.ZERO, new Comparison(migration));
        await()
            .pollInterval(Duration.ofMillis(1))
            .until(() -> control.advance(run, hurried::run).state() == CopyProgress.State.DONE);
        assertThat(control.finish(run).tables())
            .isEqualTo(Map.of("t", new Counts(2502, 2502, 0, 0), "empty_one", Counts.ZERO));
      }
      assertThat(scenario.inSpanner("SELECT COUNT(*), COUNT(u) FROM t")).containsExactly("2502,2");
      scenario.source("INSERT INTO empty_one VALUES ('twin'), ('twin'), ('other')");
      assertThat(scenario.run("copy", "--tables=empty_one").expect(3).counts())
          .containsExactly(3L, 2L, 0L, 1L);
      assertThat(scenario.causes("severe"))
          .singleElement()
          .asString()
          .contains("identical row", "synth_id");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void skewedKeysMakeEvenRanges(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE t (tenant INT, id BIGINT, PRIMARY KEY (tenant, id)); INSERT INTO t SELECT CASE WHEN i % 100 = 0 THEN i ELSE 7 END, i FROM "
                  + database.numbers(100_000)
                  + "; INSERT INTO t VALUES (7, 4611686018427387904);"
                  + database.pick("ANALYZE TABLE t", "ANALYZE t"))
          .spanner("CREATE TABLE t (tenant INT64, id INT64) PRIMARY KEY (tenant, id)");
      scenario.settings.put("numPartitions", "8");
      AtomicLong rows = new AtomicLong();
      List<Long> byTask = new ArrayList<>();
      try (SpannerProxy proxy =
              new SpannerProxy(
                  scenario,
                  commit ->
                      rows.addAndGet(SpannerProxy.writes(commit).getFirst().getValuesCount()) > 0);
          Migration migration = scenario.open()) {
        CopyControl control = new CopyControl(migration.metadata(), migration.files());
        CopyWorker worker =
            new CopyWorker(migration, CopyWorker.DEFAULT_BUDGET, new Comparison(migration));
        String run = control.plan(new CopyPreflight(migration)).run();
        TaskQueue oneAtATime =
            task -> {
              synchronized (byTask) {
                worker.run(task);
                byTask.add(rows.getAndSet(0));
              }
            };
        await().until(() -> control.advance(run, oneAtATime).state() == CopyProgress.State.DONE);
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      assertThat(byTask.stream().mapToLong(Long::longValue).sum()).isEqualTo(100_001);
      assertThat(byTask).allMatch(count -> count <= 2 * 100_001 / 8);
    }
  }
}
