package dev.tideway.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.common.util.concurrent.RateLimiter;
import dev.tideway.functions.ControlFunction;
import dev.tideway.functions.CopyFunction;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.SqlServer;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Proxy;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** A copy through ./tideway that meets each fault at a random commit. */
@Order(3)
class CopyKillTest {
  private static final int ROWS_PER_TABLE = 4000;
  private static final int REJECTED_EVERY = 250;

  /** Slow enough that the copy outlasts its faults, and records progress between them. */
  private static final double COMMITS_PER_SECOND = 20;

  private static final int MOST_COMMITS_BETWEEN_FAULTS = 40;

  private final AtomicInteger commits = new AtomicInteger();
  private volatile boolean throttled;
  private Launched copy;

  static Stream<Arguments> setUps() {
    return Soak.setUps(Database.POSTGRESQL);
  }

  @ParameterizedTest
  @MethodSource("setUps")
  @Execution(ExecutionMode.CONCURRENT)
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void everyRowIsThereOnceAndTheCountsAddUp(Database database, String runner) throws IOException {
    try (LocalStack stack = Servers.newStack()) {
      SqlServer server = Soak.server(stack, database);
      Stopwatch spent = Stopwatch.createStarted();
      long seed = Soak.SEED;
      do {
        System.out.println(database + ", " + runner + ": a copy with seed " + seed);
        try (Scenario scenario = new Scenario(database, server, "eu", "us")) {
          scenario.settings.put("runner", runner);
          fill(scenario);
          assertAccountedFor(scenario, copyThroughFaults(scenario, new Random(seed++)));
        }
      } while (spent.elapsed().compareTo(Soak.LENGTH) < 0);
    }
  }

  private static void fill(Scenario scenario) {
    scenario.settings.putAll(Map.of("maxConnections", "2", "batchSizeForSpannerMutations", "1000"));
    scenario
        .source(
            """
            CREATE TABLE parent (id INT PRIMARY KEY, v TEXT); CREATE TABLE child (id INT PRIMARY KEY, v TEXT);
            INSERT INTO parent SELECT i, CASE WHEN MOD(i, %d) = 0 THEN 'far too long' ELSE CONCAT('v', i) END FROM %s;
            INSERT INTO child SELECT id, 'c' FROM parent\
            """
                .formatted(REJECTED_EVERY, scenario.database.numbers(ROWS_PER_TABLE)))
        .spanner(
            """
            CREATE TABLE parent (migration_shard_id STRING(9), id INT64, v STRING(9)) PRIMARY KEY (migration_shard_id, id);
            CREATE TABLE child (migration_shard_id STRING(9), id INT64, v STRING(9)) PRIMARY KEY (migration_shard_id, id), INTERLEAVE IN PARENT parent\
            """);
    Soak.flush(scenario.shard());
  }

  private Result copyThroughFaults(Scenario scenario, Random random) throws IOException {
    RateLimiter pace = RateLimiter.create(COMMITS_PER_SECOND);
    throttled = true;
    try (Proxy proxy = new Proxy(scenario, scenario.shard());
        SpannerProxy spanner = new SpannerProxy(scenario, commit -> countAndPassOn(pace))) {
      copy = scenario.launch("copy");
      List<Runnable> faults = faults(scenario, proxy);
      Collections.shuffle(faults, random);
      for (Runnable fault : faults) {
        int due = commits.get() + 10 + random.nextInt(MOST_COMMITS_BETWEEN_FAULTS - 10);
        await()
            .atMost(Soak.PATIENCE)
            .failFast(copy::assertRunning)
            .until(() -> commits.get() >= due);
        fault.run();
      }
      throttled = false;
      return copy.await();
    } finally {
      copy.close();
    }
  }

  private boolean countAndPassOn(RateLimiter pace) {
    if (throttled) {
      pace.acquire();
    }
    commits.incrementAndGet();
    return false;
  }

  private List<Runnable> faults(Scenario scenario, Proxy proxy) {
    Runnable killTheCommand =
        () -> {
          copy.kill();
          copy = scenario.launch("copy");
          // The killed one's last commits still count, and a fault during the preflight rightly
          // ends a command.
          await()
              .atMost(Soak.PATIENCE)
              .failFast(() -> copy.assertRunning())
              .until(() -> copy.err().contains("Resuming"));
        };
    List<Runnable> faults =
        Lists.newArrayList(
            killTheCommand, scenario.shard().server()::crashAndRecover, proxy::cutAll);
    if (scenario.settings.get("runner").equals("emulators")) {
      Stream.<Class<?>>of(CopyFunction.class, ControlFunction.class)
          .forEach(
              part -> faults.add(() -> assertThat(copy.part(part).destroyForcibly()).isTrue()));
    } else {
      faults.add(killTheCommand);
    }
    return faults;
  }

  private static void assertAccountedFor(Scenario scenario, Result result) {
    long tables = 2L * scenario.shards.size();
    long rejected = tables * ROWS_PER_TABLE / REJECTED_EVERY;
    assertThat(result.expect(3).err()).contains("Resuming");
    assertThat(result.counts())
        .containsExactly(tables * ROWS_PER_TABLE, tables * ROWS_PER_TABLE - rejected, 0L, rejected);
    assertThat(scenario.letters("severe"))
        .map(letter -> letter.path("message"))
        .allMatch(row -> row.path("id").asInt() % REJECTED_EVERY == 0)
        .map(row ->
            List.of(row.get("_metadata_shard_id"), row.get("_metadata_table"), row.get("id")))
        .doesNotHaveDuplicates()
        .hasSize((int) rejected);
    for (String table : List.of("parent", "child")) {
      scenario.source("DELETE FROM " + table + " WHERE MOD(id, " + REJECTED_EVERY + ") = 0");
      Comparisons.assertEqual(scenario, table);
    }
  }
}
