package dev.tideway.tests.kit;

import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.CqlSession;
import com.google.common.base.Splitter;
import dev.tideway.localstack.CassandraNode;
import java.util.List;
import java.util.stream.IntStream;

/** A scenario whose source is a fresh keyspace, named in a driver file. */
public final class Keyspace implements AutoCloseable {
  public final Scenario scenario = Scenario.withoutShards("cassandra");
  public final CassandraNode node = Servers.cassandra();
  public final CqlSession session = node.connect(scenario.name);

  public Keyspace(String cql) {
    connect(node.port(), "");
    execute(cql);
  }

  /** Writes the driver file anew. Later options override earlier ones. */
  public void connect(int port, String options) {
    scenario.settings.put(
        "sourceConfigURL",
        scenario
            .write(
                "driver.conf",
                """
                datastax-java-driver {
                  basic.contact-points = ["%s:%d"]
                  basic.session-keyspace = %s
                  advanced.auth-provider { username = %s, password = "%s" }
                  %s
                }
                """
                    .formatted(
                        node.host(), port, scenario.name, node.user(), node.password(), options))
            .toString());
  }

  /** Statements that each end with a semicolon at the end of a line. */
  public void execute(String cql) {
    Splitter.onPattern("(?m);\\s*$")
        .trimResults()
        .omitEmptyStrings()
        .split(cql)
        .forEach(session::execute);
  }

  /** Each row as its values' CQL literals, joined by commas. */
  public List<String> query(String cql) {
    return session.execute(cql).all().stream()
        .map(row ->
            IntStream.range(0, row.size())
                .mapToObj(i ->
                    row.isNull(i)
                        ? "NULL"
                        : row.codecRegistry().codecFor(row.getType(i)).format(row.getObject(i)))
                .collect(joining(",")))
        .toList();
  }

  @Override
  public void close() {
    try (scenario;
        session) {
      session.execute("DROP KEYSPACE " + scenario.name);
    }
  }
}
