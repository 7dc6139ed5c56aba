package dev.tideway.tests.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.Iterators;
import com.google.common.collect.ObjectArrays;
import com.google.common.math.Quantiles;
import dev.tideway.core.Threads;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/** The orders table, against each target and its baseline. */
final class Targets {
  private static final int COPY_ROWS = 1_000_000;
  private static final int CHANGES = 300_000;
  private static final int SINGLE_CHANGES = 5000;

  private Targets() {}

  static void copy(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1);
        WarmJvm tideway = new WarmJvm();
        WarmJvm plain = new WarmJvm()) {
      site.load(COPY_ROWS);
      Figures figures =
          Figures.of(
              2,
              round -> {
                WarmJvm.Run run = counted(site, () -> tideway.run(site, "copy"));
                round.add("copy", COPY_ROWS / run.cpu());
                round.add("prompt", COPY_ROWS / run.elapsed());
                round.add("plain", COPY_ROWS / counted(site, () -> plain.plainCopy(site)).cpu());
                site.spanner.delay = Duration.ofMillis(50);
                round.add(
                    "delayed",
                    COPY_ROWS / counted(site, () -> tideway.run(site, "copy")).elapsed());
                site.spanner.delay = Duration.ZERO;
              });
      Figures.atLeast(
          engine.title() + ": copy, rows per CPU second, against a plain client",
          figures.median("copy"),
          figures.median("plain"),
          2);
      Figures.atLeast(
          engine.title() + ": copy, rows a second, with 50 ms a commit and without",
          figures.median("delayed"),
          figures.median("prompt"),
          0.8);
    }
  }

  static void verify(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1);
        WarmJvm tideway = new WarmJvm()) {
      site.load(COPY_ROWS);
      Figures figures =
          Figures.of(
              1,
              round -> {
                round.add("copy", COPY_ROWS / counted(site, () -> tideway.run(site, "copy")).cpu());
                WarmJvm.Run run = tideway.run(site, "verify").expect(0);
                round.add("verify", run.number("equal") / run.cpu());
              });
      Figures.atLeast(
          engine.title() + ": verify, rows per CPU second, against copy",
          figures.median("verify"),
          figures.median("copy"),
          0.5);
    }
  }

  /** Fails unless every row reaches Spanner. */
  static WarmJvm.Run counted(Site site, Callable<WarmJvm.Run> copy) throws Exception {
    site.spanner.rows.set(0);
    WarmJvm.Run run = copy.call().expect(0);
    checkState(
        site.spanner.rows.get() == site.loaded,
        "Spanner got %s of %s rows",
        site.spanner.rows,
        site.loaded);
    return run;
  }

  static String[] through(Backlog backlog, String... more) {
    return ObjectArrays.concat(
        new String[] {"--restart", "--endTimestamp=" + backlog.end()}, more, String.class);
  }

  /** Fails unless the source ends with the backlog's rows. */
  static WarmJvm.Run applied(Site site, Callable<WarmJvm.Run> replicate) throws Exception {
    site.empty();
    WarmJvm.Run run = replicate.call().expect(0);
    Backlog backlog = site.spanner.backlog;
    checkState(
        run.number("applied") == backlog.edits.size() && site.count() == backlog.survivors(),
        "Changes are missing: %s",
        run.out());
    return run;
  }

  static void replicate(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1);
        WarmJvm tideway = new WarmJvm()) {
      Backlog backlog = site.backlog(CHANGES, 4, false);
      List<String> inBulk = backlog.inBulk();
      List<String> oneByOne = backlog.oneByOne(SINGLE_CHANGES);
      Figures figures =
          Figures.of(
              2,
              round -> {
                WarmJvm.Run run =
                    applied(site, () -> tideway.run(site, "replicate", through(backlog)));
                round.add("rate", CHANGES / run.elapsed());
                round.add("cpu", CHANGES / run.cpu());
                site.empty();
                round.add("bulk", CHANGES / site.time(inBulk));
                site.empty();
                round.add("single", SINGLE_CHANGES / site.time(oneByOne));
              });
      String title = engine.title() + ": replicate, changes ";
      Figures.atLeast(
          title + "a second, against ready-made statements",
          figures.median("rate"),
          figures.median("bulk"),
          0.7);
      Figures.atLeast(
          title + "a second, against a commit for each",
          figures.median("rate"),
          figures.median("single"),
          50);
      Figures.over(title + "per CPU second", figures.median("cpu"), 40_000);
    }
  }

  /**
   * From a change's commit time until a query of the shard sees it, after the first ten seconds.
   */
  static void lag(Engine engine) throws Exception {
    try (Site site = new Site(engine, Shape.orders(), 1)) {
      Backlog backlog =
          site.serve(
              new Backlog(
                  site,
                  40_000,
                  4,
                  false,
                  Instant.now().plusSeconds(25).truncatedTo(ChronoUnit.SECONDS),
                  Duration.ofMillis(1)));
      site.scenario.settings.put("startTimestamp", Instant.now().toString());
      List<Double> lags = new ArrayList<>();
      try (ColdRun run =
              new ColdRun(
                  site.scenario,
                  site.scenario.arguments(
                      "replicate", "--runner=emulators", "--endTimestamp=" + backlog.end()));
          var connection = site.scenario.shard().connect();
          var newest = connection.prepareStatement("SELECT MAX(id) FROM orders")) {
        var inserts =
            Iterators.peekingIterator(
                backlog.edits.stream()
                    .filter(edit ->
                        edit.version() == 0 && edit.at().isAfter(backlog.start.plusSeconds(10)))
                    .iterator());
        while (inserts.hasNext() && Instant.now().isBefore(backlog.end().plusSeconds(60))) {
          Threads.sleep(Duration.ofMillis(10));
          try (var result = newest.executeQuery()) {
            long arrived = result.next() ? result.getLong(1) : 0;
            while (inserts.hasNext() && inserts.peek().id() <= arrived) {
              lags.add(Duration.between(inserts.next().at(), Instant.now()).toMillis() / 1e3);
            }
          }
        }
        run.await().expect(0);
      }
      Figures.under(
          engine.title() + ": lag at 1,000 changes a second through Pub/Sub, p99 seconds",
          Quantiles.percentiles().index(99).compute(lags),
          1.5);
    }
  }
}
