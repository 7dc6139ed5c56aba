package dev.tideway.tests.bench;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.tideway.core.Names;
import dev.tideway.tests.kit.PluginJar;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;

/** Each feature at two sizes, ten times apart, in one warm JVM. */
final class Features implements AutoCloseable {
  private static final String TRANSFORMER =
      """
      public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request) {
        return new MigrationTransformationResponse(Map.of("status", request.getRequestRow().get("status") + "!"), false);
      }
      public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) {
        return new MigrationTransformationResponse(Map.of("status", "'back'"), false);
      }
      """;

  /** The others are compared with a source's first measure, so that one must not be the coldest. */
  private static final int FIRST_WARM_UPS = 5;

  private final WarmJvm tideway = new WarmJvm();
  private final Predicate<String> wanted;
  private final Map<String, Double> ofOrders = new HashMap<>();

  private interface Setup {
    void apply(Site site) throws IOException;
  }

  private interface Work {
    WarmJvm.Run run() throws Exception;
  }

  /** Gets the site ready for so many rows or changes. */
  private interface Sized {
    Work prepare(int count) throws Exception;
  }

  Features(Predicate<String> wanted) throws IOException {
    this.wanted = wanted;
  }

  void run() throws Exception {
    Figures.heading(
        "Source",
        "Job",
        "Rows",
        "Count",
        "A second",
        "Per CPU second",
        "CPU per byte, against orders",
        "Time for ten times the count");
    Shape orders = Shape.orders();
    for (Engine engine : Engine.values()) {
      bothWays(engine, orders.name(), orders, 1, site -> {});
      if (engine == Engine.CASSANDRA) {
        continue;
      }
      for (Shape shape : Shape.others()) {
        bothWays(engine, shape.name(), shape, 1, site -> {});
      }
      bothWays(engine, "200 shards", orders, 200, site -> {});
      bothWays(
          engine,
          "transformer",
          orders,
          1,
          site -> PluginJar.transformer(site.scenario, TRANSFORMER));
      copy(
          engine,
          "Avro output",
          orders,
          1,
          site ->
              site.scenario.settings.put(
                  "gcsOutputDirectory", site.scenario.folder.resolve("avro").toString()));
      replicate(engine, "one hot row", orders, 1, 4, true, site -> {});
      replicate(engine, "1,000 partitions", orders, 1, 1000, false, site -> {});
      rejections(engine);
      commands(engine);
    }
  }

  private void bothWays(Engine engine, String name, Shape shape, int shards, Setup setup)
      throws Exception {
    copy(engine, name, shape, shards, setup);
    replicate(engine, name, shape, shards, 4, false, setup);
  }

  private boolean isWanted(Engine engine, String job, String name) {
    return wanted.test("features " + engine.title() + " " + job + " " + name);
  }

  private void copy(Engine engine, String name, Shape shape, int shards, Setup setup)
      throws Exception {
    if (isWanted(engine, "copy", name)) {
      try (Site site = new Site(engine, shape, shards)) {
        setup.apply(site);
        measure(
            site,
            "copy",
            name,
            shape.rows(),
            count -> {
              site.load(count);
              return () -> Targets.counted(site, () -> tideway.run(site, "copy"));
            });
      }
    }
  }

  private void replicate(
      Engine engine, String name, Shape shape, int shards, int partitions, boolean hot, Setup setup)
      throws Exception {
    if (isWanted(engine, "replicate", name)) {
      try (Site site = new Site(engine, shape, shards)) {
        setup.apply(site);
        measure(
            site,
            "replicate",
            name,
            shape.rows() / (engine == Engine.CASSANDRA ? 10 : 2),
            count -> {
              Backlog backlog = site.backlog(count, partitions, hot);
              return () ->
                  Targets.applied(
                      site, () -> tideway.run(site, "replicate", Targets.through(backlog)));
            });
      }
    }
  }

  private void rejections(Engine engine) throws Exception {
    Shape shape = Shape.flawed();
    if (!isWanted(engine, "copy replay replicate", shape.name())) {
      return;
    }
    try (Site site = new Site(engine, shape, 1)) {
      Sized refused =
          count -> {
            site.load(count);
            return () -> {
              site.spanner.refuses = true;
              return tideway.run(site, "copy", newOutput(site)).expect(3);
            };
          };
      measure(site, "copy", shape.name(), shape.rows(), refused);
      site.empty();
      measure(
          site,
          "replay",
          "dead letters",
          shape.rows() / 10,
          count -> {
            Work copy = refused.prepare(count * 100);
            return () -> {
              checkState(Math.abs(copy.run().number("rejected") - count) < count / 5);
              site.spanner.refuses = false;
              return tideway.run(site, "replay").expect(0);
            };
          });
      site.empty();
      site.execute("ALTER TABLE orders ADD CHECK (status <> '" + Shape.REFUSED + "')");
      measure(
          site,
          "replicate",
          shape.name(),
          shape.rows(),
          count -> {
            Backlog backlog = site.backlog(count, 4, false);
            return () -> {
              site.empty();
              return tideway
                  .run(site, "replicate", Targets.through(backlog, newOutput(site)))
                  .expect(3);
            };
          });
    }
  }

  private static String newOutput(Site site) {
    String folder = site.scenario.folder.resolve(Names.random()).toString();
    site.scenario.settings.put("outputDirectory", folder);
    return "--outputDirectory=" + folder;
  }

  private void commands(Engine engine) throws Exception {
    for (String command : List.of("check", "status")) {
      if (isWanted(engine, command, "shards")) {
        List<Figures> sizes = new ArrayList<>();
        for (int shards : List.of(20, 200)) {
          try (Site site = new Site(engine, Shape.orders(), shards)) {
            Backlog backlog = site.backlog(1000, 4, false);
            tideway.run(site, "replicate", Targets.through(backlog)).expect(0);
            sizes.add(time(1, () -> tideway.run(site, command).expect(0)));
          }
        }
        show(engine, command, "shards", 200, "", sizes);
      }
    }
  }

  private void measure(Site site, String job, String name, int count, Sized sized)
      throws Exception {
    List<Figures> sizes =
        List.of(
            time(1, sized.prepare(count / 10)),
            time(name.equals("orders") ? FIRST_WARM_UPS : 0, sized.prepare(count)));
    double perByte = sizes.get(1).median("cpu") / count / site.shape.bytes();
    if (name.equals("orders")) {
      ofOrders.put(site.engine + job, perByte);
    }
    show(
        site.engine,
        job,
        name,
        count,
        ofOrders.containsKey(site.engine + job)
            ? Figures.text(perByte / ofOrders.get(site.engine + job)) + "x"
            : "",
        sizes);
  }

  private static Figures time(int warmUps, Work work) throws Exception {
    return Figures.of(
        warmUps,
        round -> {
          WarmJvm.Run run = work.run();
          round.add("cpu", run.cpu());
          round.add("elapsed", run.elapsed());
        });
  }

  private static void show(
      Engine engine, String job, String name, int count, String perByte, List<Figures> sizes) {
    Figures large = sizes.get(1);
    Figures.line(
        engine.title(),
        job,
        name,
        (double) count,
        count / large.median("elapsed"),
        count / large.median("cpu"),
        perByte,
        Figures.text(large.median("elapsed") / sizes.getFirst().median("elapsed")) + "x");
  }

  /** The largest live heap, in MB. */
  void memory(Engine engine) throws Exception {
    Figures.heading("Job", "Live heap in MB, 200,000 rows", "2,000,000 rows");
    ListMultimap<String, Double> heaps = LinkedListMultimap.create();
    try (Site site = new Site(engine, Shape.orders(), 1)) {
      for (int rows : List.of(200_000, 2_000_000)) {
        site.empty();
        site.load(rows);
        heaps.put("copy", tideway.weigh(site, "copy").expect(0).liveBytes() / 1e6);
        heaps.put("verify", tideway.weigh(site, "verify").expect(0).liveBytes() / 1e6);
      }
      for (int rows : List.of(200_000, 2_000_000)) {
        Backlog backlog = site.backlog(rows, 4, false);
        heaps.put(
            "replicate",
            Targets.applied(site, () -> tideway.weigh(site, "replicate", Targets.through(backlog)))
                    .liveBytes()
                / 1e6);
      }
    }
    heaps
        .keySet()
        .forEach(job -> Figures.line(job, heaps.get(job).getFirst(), heaps.get(job).get(1)));
  }

  @Override
  public void close() throws IOException {
    tideway.close();
  }
}
