package dev.tideway.tests.bench;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Stopwatch;
import com.google.common.collect.Lists;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.core.Threads;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Keyspace;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerFront;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** A real source with one table, and a counting Spanner with the same. */
final class Site implements AutoCloseable {
  final Engine engine;
  final Shape shape;
  final int shards;
  final Scenario scenario;
  final CountingSpanner spanner;
  volatile int loaded;
  private final Keyspace keyspace;
  private final SpannerFront front;

  Site(Engine engine, Shape shape, int shards) throws IOException {
    this.engine = engine;
    this.shape = shape;
    this.shards = shards;
    this.keyspace = engine == Engine.CASSANDRA ? new Keyspace("") : null;
    this.scenario =
        keyspace != null
            ? keyspace.scenario
            : new Scenario(
                Database.valueOf(engine.name()),
                IntStream.range(0, shards == 1 ? 0 : shards)
                    .mapToObj(i -> "s" + i)
                    .toArray(String[]::new));
    // Both Tideway and the baselines would spend the same on TLS, to each side.
    scenario.shards.forEach(shard ->
        scenario.connect(
            shard,
            Map.of(
                "connectionProperties",
                engine.pick(
                    "sslMode=DISABLED&allowPublicKeyRetrieval=true", "sslmode=disable", ""))));
    if (!shape.constraints().isEmpty()) {
      execute(
          "CREATE TABLE customers (id BIGINT PRIMARY KEY); INSERT INTO customers SELECT i - 1 FROM "
              + scenario.database.numbers(10_000));
    }
    execute(shape.sourceDdl(engine));
    scenario.spanner(shape.spannerDdl(shards > 1));
    this.spanner = new CountingSpanner(this);
    this.front = new SpannerFront(scenario, spanner);
  }

  void execute(String statement) {
    if (keyspace != null) {
      keyspace.execute(statement);
    }
    scenario.source(statement);
  }

  String insert(List<List<Object>> rows) {
    return rows.stream()
        .map(row -> shape.tuple(engine, row))
        .collect(
            joining(
                ",",
                "INSERT INTO orders ("
                    + (keyspace == null
                        ? String.join(",", shape.names())
                        : '"' + String.join("\",\"", shape.names()) + '"')
                    + ") VALUES ",
                ""));
  }

  /** Adds rows until there are so many. */
  void load(int rows) {
    int perStatement = keyspace != null ? 1 : (int) Math.max(1, 1e6 / shape.bytes());
    var byShard =
        IntStream.rangeClosed(loaded + 1, rows).boxed().collect(groupingBy(id -> id % shards));
    byShard.forEach((shard, ids) ->
        Threads.mapInParallel(
            Lists.partition(ids, keyspace != null ? 1 : ids.size()),
            own -> {
              for (List<Integer> some : Lists.partition(own, perStatement)) {
                String insert = insert(some.stream().map(id -> shape.row(id, 0)).toList());
                if (keyspace != null) {
                  keyspace.session.execute(insert);
                } else {
                  scenario.shards.get(shard).executeVerbatim(insert);
                }
              }
              return own;
            }));
    loaded = rows;
    if (keyspace == null) {
      execute(engine.pick("ANALYZE TABLE orders", "VACUUM ANALYZE orders", ""));
    }
  }

  void empty() {
    execute("TRUNCATE TABLE orders");
    loaded = 0;
  }

  /** Serves a backlog of the past hour. */
  Backlog backlog(int changes, int partitions, boolean hot) {
    return serve(
        new Backlog(
            this,
            changes,
            partitions,
            hot,
            Instant.now().minusSeconds(3600).truncatedTo(ChronoUnit.SECONDS),
            Duration.ofNanos(10_000)));
  }

  @CanIgnoreReturnValue
  Backlog serve(Backlog backlog) {
    if (spanner.backlog == null) {
      scenario.cutOver(Backlog.CAPTURE);
    }
    scenario.settings.put("startTimestamp", backlog.start.toString());
    spanner.backlog = backlog;
    return backlog;
  }

  /**
   * The seconds that statements take on one connection. Unless they commit, each is a transaction.
   */
  double time(List<String> statements) throws SQLException {
    try (Connection connection = scenario.shard().connect();
        Statement statement = connection.createStatement()) {
      connection.setAutoCommit(!statements.contains("COMMIT"));
      statement.setEscapeProcessing(false);
      Stopwatch spent = Stopwatch.createStarted();
      for (String sql : statements) {
        statement.execute(sql);
      }
      return spent.elapsed().toNanos() / 1e9;
    }
  }

  long count() {
    return keyspace != null
        ? Long.parseLong(keyspace.query("SELECT COUNT(*) FROM orders").getFirst())
        : scenario.shards.stream().mapToLong(shard -> shard.count("orders")).sum();
  }

  @Override
  public void close() {
    front.close();
    if (keyspace != null) {
      keyspace.close();
    } else {
      scenario.close();
    }
  }
}
