package dev.tideway.tests.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Statement;
import com.google.spanner.v1.CommitRequest;
import dev.tideway.core.Json;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** An origin, with its change stream, and the Spanner database that it is replicated to. */
final class Twins implements AutoCloseable {
  final Scenario origin = Scenario.withoutShards("spanner");
  final Scenario target = Scenario.withoutShards("spanner");

  Twins(String ddl) {
    this(false, ddl, false, ddl);
  }

  Twins(String originDdl, String targetDdl) {
    this(false, originDdl, false, targetDdl);
  }

  Twins(boolean postgresOrigin, String originDdl, boolean postgresTarget, String targetDdl) {
    (postgresOrigin ? origin.postgresDialect() : origin).spanner(originDdl).cutOver();
    (postgresTarget ? target.postgresDialect() : target).spanner(targetDdl);
    origin.write("shards.json", connectionFile(target.name));
  }

  static String connectionFile(String database) {
    return Json.write(
        List.of(
            Map.of(
                "projectId",
                Servers.PROJECT,
                "instanceId",
                Servers.INSTANCE,
                "databaseId",
                database)));
  }

  /** Gives both sides the same rows, from before replication starts. */
  void seed(String dml) {
    target.transact(dml);
    origin.transact(dml);
    origin.startNow();
  }

  /** Puts a proxy before the target, which sees its commits and may swallow them. */
  SpannerProxy watch(Predicate<CommitRequest> swallows) throws IOException {
    SpannerProxy proxy = new SpannerProxy(target, swallows);
    origin.environment().putAll(target.environment());
    return proxy;
  }

  /** By Google's client, value for value. */
  void assertEqual(String... tables) {
    for (String table : tables) {
      assertThat(rows(target, table))
          .as(table)
          .containsExactlyInAnyOrderElementsOf(rows(origin, table));
    }
  }

  private static List<String> rows(Scenario side, String table) {
    List<String> rows = new ArrayList<>();
    try (var result =
        side.client().singleUse().executeQuery(Statement.of("SELECT * FROM " + table))) {
      while (result.next()) {
        rows.add(
            IntStream.range(0, result.getColumnCount())
                .mapToObj(column ->
                    result.isNull(column) ? null : result.getValue(column).getAsStringList())
                .toList()
                .toString());
      }
    }
    return rows;
  }

  @Override
  public void close() {
    origin.close();
    target.close();
  }
}
