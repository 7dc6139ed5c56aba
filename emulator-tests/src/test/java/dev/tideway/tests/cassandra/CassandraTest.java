package dev.tideway.tests.cassandra;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.cloud.spanner.Mutation;
import dev.tideway.core.OutageException;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Keyspace;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Relay;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;

@Order(5)
class CassandraTest {
  private static final String NOTES =
      "CREATE TABLE notes (id int PRIMARY KEY, body text, tags set<text>);\n";

  private static Keyspace notes(int rows) {
    Keyspace keyspace = new Keyspace(NOTES);
    IntStream.range(0, rows)
        .forEach(id ->
            keyspace.execute(
                "INSERT INTO notes (id, body) VALUES (%d, 'note %d.')".formatted(id, id)));
    keyspace.scenario.spanner(
        "CREATE TABLE notes (id INT64 NOT NULL, body STRING(MAX), tags ARRAY<STRING(MAX)>) PRIMARY KEY (id)");
    return keyspace;
  }

  private static long lastCommitMicros(Scenario scenario) {
    return ChronoUnit.MICROS.between(
        Instant.EPOCH, Instant.parse(scenario.untilNow().replace("--endTimestamp=", "")));
  }

  @Test
  void rowsFromBeforeTheMigrationAreUpdatedAndDeleted() {
    try (Keyspace keyspace = notes(3)) {
      Scenario scenario = keyspace.scenario;
      scenario.run("copy").expect(0);
      scenario.cutOver().run("check").expect(0);
      scenario.transact(
          "UPDATE notes SET body = 'a', tags = ['z', 'b'] WHERE id = 0; DELETE FROM notes WHERE id = 1; UPDATE notes SET body = NULL, tags = [] WHERE id = 2");
      scenario.replicate().expect(0);

      assertThat(keyspace.query("SELECT * FROM notes"))
          .containsExactlyInAnyOrder("0,'a',{'b','z'}", "2,NULL,NULL");

      assertThat(keyspace.query("SELECT writetime(body) FROM notes WHERE id = 0"))
          .containsExactly(Long.toString(lastCommitMicros(scenario)));
      assertThat(scenario.run("verify").expect(0).number("equal")).isEqualTo(2);

      keyspace.execute(
          "UPDATE notes SET body = 'spoilt' WHERE id = 0;\nDELETE FROM notes WHERE id = 2;\nINSERT INTO notes (id) VALUES (9)");
      Result found = scenario.run("verify").expect(3);
      assertThat(Stream.of("missing", "extra", "different").map(found::number)).containsOnly(1L);
      scenario.run("verify", "--repair=source");
      assertThat(keyspace.query("SELECT * FROM notes"))
          .containsExactlyInAnyOrder("0,'a',{'b','z'}", "2,NULL,NULL");
      assertThat(scenario.run("cutback", "--seal", "--quietSeconds=0").expect(0).err())
          .contains("sealed");
    }
  }

  @Test
  void aChangeThatLosesToALaterWriteIsRejectedAndReplayed() {
    try (Keyspace keyspace = notes(3)) {
      Scenario scenario = keyspace.scenario;
      scenario.run("copy").expect(0);
      scenario
          .cutOver()
          .transact(
              "UPDATE notes SET body = 'new' WHERE id IN (0, 2); DELETE FROM notes WHERE id = 1; INSERT INTO notes (id) VALUES (3)");
      // The emulator's clock can be ahead of the driver's.
      keyspace.execute(
          "UPDATE notes USING TIMESTAMP %d SET body = 'stray' WHERE id IN (0, 1)"
              .formatted(lastCommitMicros(scenario) + 10));

      keyspace.execute(
          "UPDATE notes USING TIMESTAMP 4000000000000000 SET body = 'from 2096' WHERE id = 2");
      assertThat(scenario.replicate().expect(3).err())
          .contains("Applied 2 dead letters on another try");
      assertThat(keyspace.query("SELECT id, body FROM notes"))
          .containsExactlyInAnyOrder("0,'new'", "2,'from 2096'", "3,NULL");
      assertThat(scenario.causes("retry")).singleElement().asString().contains("has a later write");
      scenario.run("replay").expect(3);
    }
  }

  @Test
  void aRowAboveTheNodesLimitIsRejectedAlone() {
    try (Keyspace keyspace =
        new Keyspace("CREATE TABLE big (id int PRIMARY KEY, a text, b text, c text)")) {
      Scenario scenario =
          keyspace
              .scenario
              .spanner(
                  "CREATE TABLE big (id INT64, a STRING(MAX), b STRING(MAX), c STRING(MAX)) PRIMARY KEY (id)")
              .cutOver();
      String text = "潮".repeat(2_000_000);
      scenario.commit(
          List.of(
              Mutation.newInsertBuilder("big")
                  .set("id")
                  .to(1)
                  .set("a")
                  .to(text)
                  .set("b")
                  .to(text)
                  .set("c")
                  .to(text)
                  .build()));
      scenario.commit(
          List.of(Mutation.newInsertBuilder("big").set("id").to(2).set("a").to(text).build()));
      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);
      assertThat(keyspace.query("SELECT id FROM big")).containsExactly("2");
    }
  }

  @Test
  void aPageThatFailsIsReadAgainAndNeverEndsTheRows() throws IOException {
    try (Keyspace keyspace = notes(30);
        Relay relay = new Relay(keyspace.node.port())) {
      Scenario scenario = keyspace.scenario;
      keyspace.connect(
          relay.port(),
          "basic.request.page-size = 10, advanced.reconnection-policy.base-delay = 100ms");
      String onSecondPage = keyspace.query("SELECT body FROM notes").get(15).replace("'", "");
      relay.cutAt(onSecondPage, 1);
      assertThat(scenario.run("copy").expect(0).counts()).containsExactly(30L, 30L, 0L, 0L);
      assertThat(relay.cuts()).isEqualTo(1);

      relay.cutAt(onSecondPage, Integer.MAX_VALUE);
      try (Migration migration = scenario.open()) {
        Source source = migration.shards().get("");
        SourceTable notes = source.readSchema().getFirst();
        try (RowCursor rows = source.read(notes, notes.columns(), KeyRange.ALL)) {
          assertThatThrownBy(() -> IntStream.range(0, 30).forEach(row -> rows.next()))
              .isInstanceOf(OutageException.class)
              .hasMessageContaining("Cannot read notes from");
        }
      }
    }
  }

  @Test
  void checkNamesWhatCannotWork() {
    try (Keyspace keyspace =
        new Keyspace(
            """
            CREATE TABLE hits (id int PRIMARY KEY, n counter);
            UPDATE hits SET n = n + 5 WHERE id = 1;
            CREATE TABLE carts (id decimal, line int, owner text STATIC, card text MASKED WITH DEFAULT, PRIMARY KEY (id, line));
            INSERT INTO carts (id, owner) VALUES (1.0, 'a');
            INSERT INTO carts (id, line, card) VALUES (1.00, 1, '4111');
            """)) {
      Scenario scenario = keyspace.scenario;
      scenario.designSchema();
      scenario.settings.put("changeStreamName", "changes");
      scenario.run("copy", "--verify=after").expect(0);
      assertThat(scenario.inSpanner("SELECT id, line, owner, card FROM carts"))
          .containsExactlyInAnyOrder("1.0,NULL,a,NULL", "1.00,1,NULL,4111");
      assertThat(scenario.inSpanner("SELECT * FROM hits")).containsExactly("1,5");
      assertThat(scenario.run("check").expect(2).out()).contains("hits holds counters");

      keyspace.execute(
          "CREATE ROLE %1$s WITH LOGIN = true AND PASSWORD = 'p';\nGRANT SELECT ON KEYSPACE %1$s TO %1$s"
              .formatted(scenario.name));
      keyspace.connect(
          keyspace.node.port(),
          "advanced.auth-provider { username = %s, password = p }".formatted(scenario.name));
      assertThat(scenario.run("check").expect(2).out())
          .contains("GRANT UNMASK ON", "GRANT MODIFY ON")
          .doesNotContain("GRANT SELECT");
      assertThat(scenario.run("copy").expect(2).err()).contains("carts has masked columns");
      keyspace.connect(
          keyspace.node.port(),
          "advanced.auth-provider { class = \"%s\", username = null, role = %s }"
              .formatted(NamelessLogin.class.getName(), scenario.name));
      assertThat(scenario.run("copy").expect(2).err()).contains("Give its role's name");
      assertThat(scenario.inSpanner("SELECT card FROM carts WHERE line = 1"))
          .containsExactly("4111");
    }
  }

  @Test
  void theDriverFileIsHonouredOrRefusedWithItsLine() {
    try (Keyspace keyspace = notes(1)) {
      Scenario scenario = keyspace.scenario;
      int port = keyspace.node.port();
      keyspace.connect(port, "advanced.ssl-engine-factroy.class = DefaultSslEngineFactory");
      assertThat(scenario.run("copy").expect(2).err())
          .contains("driver.conf, line 5", "no option advanced.ssl-engine-factroy.class");
      keyspace.connect(port, "advanced.auth-provider.password = wrong-s3cret");
      assertThat(scenario.run("copy").expect(2).err())
          .contains("Check the user and the password")
          .doesNotContain("s3cret");
      keyspace.connect(port, "basic.session-keyspace = absent");
      assertThat(scenario.run("copy").expect(2).err()).contains("There is no keyspace absent");

      // One node is no quorum of three.
      keyspace.execute(
          "ALTER KEYSPACE "
              + scenario.name
              + " WITH replication = {'class': 'SimpleStrategy', 'replication_factor': 3}");
      keyspace.connect(port, "");
      assertThat(scenario.run("schema").expect(1).err()).contains("QUORUM");
      keyspace.connect(
          port, "basic.request.consistency = ONE, profiles.slow.basic.request.timeout = 1 hour");
      assertThat(scenario.run("copy").expect(0).number("written")).isEqualTo(1);
    }
  }

  @Test
  void transformersGetArraysAndGivePlainValues() throws IOException {
    try (Keyspace keyspace = notes(0)) {
      Scenario scenario = keyspace.scenario;
      keyspace.execute("INSERT INTO notes (id, tags) VALUES (1, {'a', 'b'})");
      PluginJar.transformer(
          scenario,
          """
          public MigrationTransformationResponse toSpannerRow(MigrationTransformationRequest request) {
            Object[] tags = (Object[]) request.getRequestRow().get("tags");
            tags[0] = "changed";
            return new MigrationTransformationResponse(request.getRequestRow(), false);
          }
          public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) {
            return new MigrationTransformationResponse(Map.of("body", "it's 'plain'", "tags", List.of("y", "x")), false);
          }
          """);
      scenario.run("copy").expect(0);
      assertThat(scenario.inSpanner("SELECT tags FROM notes")).containsExactly("[changed,b]");
      scenario.cutOver().transact("INSERT INTO notes (id) VALUES (2)");
      scenario.replicate().expect(0);
      assertThat(keyspace.query("SELECT body, tags FROM notes WHERE id = 2"))
          .containsExactly("'it''s ''plain''',{'x','y'}");
    }
  }

  @Test
  void aStaticListThatComesWithSeveralRowsIsWrittenOnce() {
    try (Keyspace keyspace =
        new Keyspace(
            "CREATE TABLE carts (id int, line int, tags list<text> STATIC, PRIMARY KEY (id, line))")) {
      Scenario scenario =
          keyspace
              .scenario
              .spanner(
                  "CREATE TABLE carts (id INT64, line INT64, tags ARRAY<STRING(MAX)>) PRIMARY KEY (id, line)")
              .cutOver();
      keyspace.execute(
          "UPDATE carts USING TIMESTAMP 4000000000000000 SET tags = ['from 2096'] WHERE id = 3");
      scenario.transact(
          "INSERT INTO carts (id, line, tags) VALUES (1, 1, ['a']), (1, 2, ['a']), (2, 1, ['b']), (3, 1, ['c']), (4, NULL, ['d'])");
      assertThat(scenario.replicate().expect(3).number("rejected")).isOne();
      assertThat(keyspace.query("SELECT * FROM carts WHERE id IN (1, 2, 4)"))
          .containsExactlyInAnyOrder("4,NULL,['d']", "1,1,['a']", "1,2,['a']", "2,1,['b']");
    }
  }

  @Test
  void aRowThatAnUnfinishedBatchLeftUnderAPassingKeyIsRemoved() {
    try (Keyspace keyspace = new Keyspace("CREATE TABLE users (email text PRIMARY KEY, id int)")) {
      Scenario scenario =
          keyspace.scenario.spanner(
              "CREATE TABLE users (id INT64 NOT NULL, email STRING(MAX) NOT NULL) PRIMARY KEY (id)");
      keyspace.execute("INSERT INTO users (email, id) VALUES ('a', 1)");
      scenario.transact("INSERT INTO users (id, email) VALUES (1, 'a')");
      scenario.cutOver().transact("UPDATE users SET email = 'b' WHERE true");
      // As a writer leaves it that is killed before it moves the checkpoint.
      keyspace.execute("INSERT INTO users (email, id) VALUES ('b', 1)");
      scenario.transact("UPDATE users SET email = 'c' WHERE true");
      scenario.replicate().expect(0);
      assertThat(keyspace.query("SELECT * FROM users")).containsExactly("'c',1");
    }
  }
}
