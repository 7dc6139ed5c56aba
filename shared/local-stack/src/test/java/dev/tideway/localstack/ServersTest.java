package dev.tideway.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.net.HostAndPort;
import dev.tideway.localstack.internal.Threads;
import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServersTest {
  private static LocalStack stack;
  private static SpannerEmulator spanner;
  private static PubSubEmulator pubsub;
  private static Map<String, SqlServer> databases;

  @BeforeAll
  static void startAllAtOnce() {
    stack = new LocalStack(notice -> {});
    Executor ownThread = task -> Threads.daemons("start").newThread(task).start();
    var postgres = supplyAsync(stack::startPostgres, ownThread);
    var mysql = supplyAsync(stack::startMySql, ownThread);
    spanner = stack.startSpanner();
    pubsub = stack.startPubSub();
    databases = Map.of("postgresql", postgres.join(), "mysql", mysql.join());
  }

  @AfterAll
  static void stop() {
    stack.close();
  }

  @Test
  void allListenOnLoopbackOnly() throws IOException {
    for (String host : List.of(spanner.host(), pubsub.host())) {
      assertThat(Proc.listensOnLoopbackOnly(HostAndPort.fromString(host).getPort())).isTrue();
    }
    for (SqlServer server : databases.values()) {
      assertThat(Proc.listensOnLoopbackOnly(server.port())).isTrue();
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          google-sql | false | CREATE TABLE t (id INT64) PRIMARY KEY (id)
          postgres   | true  | CREATE TABLE t (id bigint PRIMARY KEY)
          """)
  void spannerAppliesDdlAndReportsItsErrors(String database, boolean postgres, String table) {
    spanner.createDatabase("project", "instance", database, postgres, List.of(table));

    assertThatThrownBy(() -> spanner.updateDdl("project", "instance", database, List.of(table)))
        .isInstanceOf(LocalStackException.class)
        .hasMessageContaining("Duplicate name");
  }

  @Test
  void aChildThatDiesAtStartGivesItsLastOutput() {
    assertThatThrownBy(() -> stack.startSpanner("--no_such_flag"))
        .hasMessageContainingAll("Spanner emulator exited with status", "no_such_flag");
  }

  @Test
  void aPushSubscriptionCanBeRepointedAndDeleted() {
    String topic = "projects/p/topics/changes";
    String subscription = "projects/p/subscriptions/writer";
    try (FakeEndpoint old = new FakeEndpoint();
        FakeEndpoint current = new FakeEndpoint()) {
      pubsub.createTopic(topic);
      pubsub.createPushSubscription(subscription, topic, old.url());
      PubSubEmulator same = PubSubEmulator.at(pubsub.host());
      same.createTopic(topic);
      same.createPushSubscription(subscription, topic, current.url());

      pubsub.publish(topic, "hi".getBytes(UTF_8), Map.of());

      assertThat(current.awaitRequests(1).getFirst().json().at("/message/data").asString())
          .isEqualTo("aGk=");
      assertThat(old.requests).isEmpty();
      pubsub.deleteSubscription(subscription);
      assertThatThrownBy(() -> pubsub.deleteSubscription(subscription))
          .hasMessageContaining("NOT_FOUND");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          postgresql | current_setting('max_connections') | 200 🌊
          mysql      | @@time_zone                        | +09:30 🌊
          """)
  void aDatabaseRunsScriptsAndRefusesAWrongPassword(String kind, String setting, String expected)
      throws SQLException {
    SqlServer server = databases.get(kind);
    server.createDatabase("My-shop");
    try (Connection connection = server.connect("My-shop");
        Statement statement = connection.createStatement()) {
      statement.execute("CREATE TABLE t (c varchar(1)); INSERT INTO t VALUES ('🌊')");
      ResultSet row = statement.executeQuery("SELECT concat(" + setting + ", ' ', c) FROM t");
      assertThat(row.next()).isTrue();
      assertThat(row.getString(1)).isEqualTo(expected);
    }

    String url = "jdbc:%s://%s:%d/My-shop".formatted(kind, server.host(), server.port());
    DriverManager.getConnection(url, server.user(), server.password()).close();
    assertThatThrownBy(() -> DriverManager.getConnection(url, server.user(), "wrong"))
        .isInstanceOfSatisfying(
            SQLException.class, e -> assertThat(e.getSQLState()).startsWith("28"));
  }
}
