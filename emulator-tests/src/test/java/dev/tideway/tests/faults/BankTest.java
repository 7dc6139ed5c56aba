package dev.tideway.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Maps;
import dev.tideway.core.Threads;
import dev.tideway.functions.PollerService;
import dev.tideway.functions.ReplayFunction;
import dev.tideway.functions.WriterFunction;
import dev.tideway.localstack.LocalStack;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Proxy;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Replication through ./tideway under one fault after another, while the {@link Bank} audits. */
@Order(1)
class BankTest {
  /** Longer than a poller's lease. */
  private static final Duration FREEZE = Duration.ofSeconds(10);

  private static final long ALLOWED_HEAP_GROWTH = 8 << 20;

  /** Pools of threads and connections come and go. */
  private static final int ALLOWED_HANDLE_GROWTH = 40;

  private final Random random = new Random(Soak.SEED);
  private Scenario scenario;
  private Proxy proxy;
  private Bank bank;
  private Launched replication;
  private boolean deployed;

  static Stream<Arguments> setUps() {
    return Soak.setUps(Database.MYSQL);
  }

  @ParameterizedTest
  @MethodSource("setUps")
  @Execution(ExecutionMode.CONCURRENT)
  @Timeout(value = 1, unit = TimeUnit.DAYS)
  void everyReadOfAShardIsASnapshot(Database database, String runner) throws IOException {
    try (LocalStack stack = Servers.newStack();
        Scenario shards = new Scenario(database, Soak.server(stack, database), "eu", "us");
        Proxy front = new Proxy(shards, shards.shard());
        Bank opened = new Bank(shards)) {
      scenario = shards;
      proxy = front;
      bank = opened;
      deployed = runner.equals("emulators");
      launch();
      try {
        survive("the start", () -> {});
        Stopwatch spent = Stopwatch.createStarted();
        do {
          surviveEach(kills());
          surviveEach(mishaps());
        } while (spent.elapsed().compareTo(Soak.LENGTH.dividedBy(4)) < 0);
        if (Soak.IS_ON) {
          survive("connections that stay dead", proxy::deaden);
          staysFlat(() -> spent.elapsed().compareTo(Soak.LENGTH) < 0);
        }
        bank.settle(replication);
        assertNoLogHasThePassword();
        replication.stop().expect(0);
      } finally {
        replication.close();
      }
      Comparisons.assertEqual(scenario, "accounts", "transfers");
      System.out.println(database + ", " + runner + ": " + bank);
    }
  }

  private void assertNoLogHasThePassword() throws IOException {
    StringBuilder logs = new StringBuilder(replication.err());
    for (Class<?> part : parts()) {
      logs.append(Processes.log(replication.part(part)));
    }
    assertThat(logs).isNotBlank().doesNotContain(scenario.shard().server().password());
  }

  private void launch() {
    replication = scenario.launch("replicate", "--runner=" + (deployed ? "emulators" : "process"));
  }

  private Map<String, Runnable> kills() {
    Map<String, Runnable> kills = new TreeMap<>();
    kills.put(
        "a killed command",
        () -> {
          replication.kill();
          launch();
        });
    for (Class<?> part : parts()) {
      kills.put(
          "a killed " + part.getSimpleName(),
          () -> assertThat(replication.part(part).destroyForcibly()).isTrue());
    }
    return kills;
  }

  private List<Class<?>> parts() {
    return deployed
        ? List.of(PollerService.class, WriterFunction.class, ReplayFunction.class)
        : List.of();
  }

  /** The faults that Tideway's processes live through. */
  private Map<String, Runnable> mishaps() {
    return ImmutableMap.of(
        "two pollers", this::freezeThePollerBesideARival,
        "a database restart", scenario.shard().server()::crashAndRecover,
        "cut connections", this::cutConnectionsInMidAnswer,
        "dead connections", this::deadenConnectionsForAWhile);
  }

  /** The rival takes over, and the first then goes on from where it stood. */
  private void freezeThePollerBesideARival() {
    ProcessHandle poller = deployed ? replication.part(PollerService.class) : replication.handle();
    try (Launched rival = scenario.launch("replicate")) {
      await()
          .atMost(Soak.PATIENCE)
          .failFast(rival::assertRunning)
          .until(() -> rival.err().contains("Resuming"));
      Processes.signal(poller, "STOP");
      try {
        Threads.sleep(FREEZE);
      } finally {
        Processes.signal(poller, "CONT");
      }
      bank.awaitNextTransfer(rival, "a frozen poller");
      rival.stop().expect(0);
    }
  }

  private void cutConnectionsInMidAnswer() {
    for (int round = 0; round < 3; round++) {
      int before = proxy.cuts();
      proxy.cutAfter(random.nextInt(4000));
      await().atMost(Soak.PATIENCE).until(() -> proxy.cuts() > before);
    }
  }

  private void deadenConnectionsForAWhile() {
    proxy.deaden();
    Threads.sleep(Duration.ofSeconds(2));
    proxy.cutAll();
  }

  private void surviveEach(Map<String, Runnable> faults) {
    List<String> names = new ArrayList<>(faults.keySet());
    Collections.shuffle(names, random);
    names.forEach(name -> survive(name, faults.get(name)));
  }

  private void survive(String name, Runnable fault) {
    fault.run();
    bank.awaitNextTransfer(replication, name);
    assertThat(proxy.connections())
        .as("connections after " + name)
        .isLessThanOrEqualTo(2L * (1 + parts().size()));
  }

  /** A first round of mishaps loads what they need. After it, nothing may pile up. */
  private void staysFlat(BooleanSupplier timeLeft) {
    Map<String, ProcessHandle> jvms = new TreeMap<>(Map.of("the command", replication.handle()));
    parts().forEach(part -> jvms.put(part.getSimpleName(), replication.part(part)));
    surviveEach(mishaps());
    Map<String, Long> bytes = Map.copyOf(Maps.transformValues(jvms, Processes::liveBytes));
    Map<String, Integer> handles = Map.copyOf(Maps.transformValues(jvms, Processes::handles));
    do {
      surviveEach(mishaps());
    } while (timeLeft.getAsBoolean());
    jvms.forEach((name, jvm) -> {
      long bytesNow = Processes.liveBytes(jvm);
      int handlesNow = Processes.handles(jvm);
      System.out.printf(
          "%s, %s: live heap from %,d to %,d bytes, threads and files from %d to %d%n",
          scenario.database, name, bytes.get(name), bytesNow, handles.get(name), handlesNow);
      assertThat(bytesNow).as(name).isLessThan(bytes.get(name) + ALLOWED_HEAP_GROWTH);
      assertThat(handlesNow).as(name).isLessThan(handles.get(name) + ALLOWED_HANDLE_GROWTH);
    });
  }
}
