package dev.tideway.tests.bench;

import dev.tideway.tests.kit.Servers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;

/** What new processes cost. */
final class ColdTargets {
  private static final String EMULATORS = "--runner=emulators";
  private static final double TEMPLATE_CPU_SECONDS = 90;

  private ColdTargets() {}

  static void copyToEmulator(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1)) {
      site.load(200_000);
      site.scenario.environment().put("SPANNER_EMULATOR_HOST", Servers.spanner().host());
      Figures figures =
          Figures.of(
              0, round -> round.add("cpu", ColdRun.of(site.scenario, "copy").expect(0).cpu()));
      Figures.atMost(
          engine.title()
              + ": 200,000 rows to the emulator, cold, CPU seconds, against the template's recorded figure",
          figures.median("cpu"),
          TEMPLATE_CPU_SECONDS,
          0.1);
    }
  }

  /** A row's cost is what a million more add to a run of half a million. */
  static void runners(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1)) {
      List<Figures> sizes = new ArrayList<>();
      for (int rows : List.of(500_000, 1_500_000)) {
        site.load(rows);
        sizes.add(
            Figures.of(
                0,
                round -> {
                  round.add(
                      "process",
                      Targets.counted(site, () -> ColdRun.of(site.scenario, "copy")).cpu());
                  round.add(
                      "emulators",
                      Targets.counted(site, () -> ColdRun.of(site.scenario, "copy", EMULATORS))
                          .cpu());
                }));
      }
      ToDoubleFunction<String> micros =
          runner -> sizes.get(1).median(runner) - sizes.getFirst().median(runner);
      Figures.atMost(
          engine.title() + ": CPU microseconds for each further row, emulators against process",
          micros.applyAsDouble("emulators"),
          micros.applyAsDouble("process"),
          1.3);
    }
  }

  static void start(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1)) {
      site.load(100);
      Figures figures =
          Figures.of(
              0,
              round -> {
                round.add(
                    "help",
                    new ColdRun(site.scenario, List.of("--help")).await().expect(0).elapsed());
                round.add(
                    "error",
                    ColdRun.of(site.scenario, "copy", "--instanceID=a", "--tabels=b")
                        .expect(2)
                        .elapsed());
                site.scenario.environment().put("JDK_JAVA_OPTIONS", "-XX:MaxRAM=512m");
                try (ColdRun run =
                    new ColdRun(site.scenario, site.scenario.arguments("copy", EMULATORS))) {
                  site.spanner.onCommit =
                      () -> {
                        ProcessHandle function = run.child("CopyFunction");
                        round.add(
                            "cpu",
                            function.info().totalCpuDuration().orElseThrow().toMillis() / 1e3);
                        round.add("memory", peakMegabytes(function));
                      };
                  run.await().expect(0);
                }
                site.scenario.environment().remove("JDK_JAVA_OPTIONS");
              });
      Figures.under(
          engine.title() + ": a copy function's start to its first row, CPU seconds",
          figures.median("cpu"),
          4);
      Figures.under("The same, peak memory in MB", figures.median("memory"), 512);
      Figures.under("`--help`, seconds", figures.median("help"), 1);
      Figures.under("A settings error, seconds", figures.median("error"), 1);
    }
  }

  private static double peakMegabytes(ProcessHandle process) {
    try {
      return Double.parseDouble(
              Files.readString(Path.of("/proc/" + process.pid() + "/status"))
                  .replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1"))
          / 1024;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
