package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * What is wrong gets one message that names the cause, soon, with no stack trace and no password.
 */
@Order(5)
class MessagesTest {
  private static final Duration SOON = Duration.ofMinutes(1);

  private static Scenario working(Database database) {
    return new Scenario(database)
        .source("CREATE TABLE t (id INT PRIMARY KEY)")
        .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)")
        .cutOver();
  }

  private static void assertRefused(Launched command, String... words) {
    try (command) {
      Result result =
          org.junit.jupiter.api.Assertions.assertTimeoutPreemptively(SOON, command::await)
              .expect(2);
      assertThat(result.err().lines())
          .singleElement()
          .asString()
          .startsWith("tideway: ")
          .contains(words)
          .doesNotContain("hunter2", "Exception");
      assertThat(result.json().path("problems")).hasSize(1);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "MYSQL, copy, Access denied",
    "POSTGRESQL, replicate, password authentication failed"
  })
  void aWrongPassword(Database database, String command, String cause) {
    try (Scenario scenario = working(database)) {
      scenario.connect(scenario.shard(), Map.of("password", "hunter2"));
      assertRefused(
          scenario.launch(command, "--runner=emulators"), cause, "Check the user and password");
    }
  }

  @ParameterizedTest
  @EnumSource(Database.class)
  void aHostThatIsMuteClosedOrUnknown(Database database) throws IOException {
    try (Scenario scenario = working(database)) {
      try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
        scenario.connect(scenario.shard(), Map.of("port", mute.getLocalPort()));
        assertRefused(
            scenario.launch("copy"),
            "Cannot connect to the source (127.0.0.1:" + mute.getLocalPort(),
            "timed out");
      }
      assertRefused(scenario.launch("replicate"), "Connection refused");
      scenario.connect(scenario.shard(), Map.of("host", "nowhere.invalid"));
      assertRefused(scenario.launch("copy"), "nowhere.invalid", "unknown host");
    }
  }

  @Test
  void aSpannerThatIsUnreachableOrLacksTheDatabase() throws IOException {
    try (Scenario scenario = working(Database.POSTGRESQL)) {
      assertRefused(
          scenario.launch("copy", "--databaseId=other"),
          "Spanner has no database",
          "databases/other");
      List<String> arguments = List.of("copy", "--json", "--config", "settings.json");
      Map<String, String> environment;
      try (ServerSocket mute = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
        environment = Map.of("SPANNER_EMULATOR_HOST", "127.0.0.1:" + mute.getLocalPort());
        assertRefused(
            new Launched(scenario.folder, environment, arguments), "Spanner at 127.0.0.1:");
      }
      assertRefused(
          new Launched(scenario.folder, environment, arguments),
          "Spanner at 127.0.0.1:",
          "SPANNER_EMULATOR_HOST");
    }
  }

  @Test
  void aMissingTableOrStream() {
    try (Scenario scenario = working(Database.POSTGRESQL)) {
      scenario.source("CREATE TABLE forgotten (id INT PRIMARY KEY)");
      assertRefused(
          scenario.launch("copy", "--tables=t,forgotten"),
          "forgotten cannot be copied, as it is missing from Spanner");
      assertRefused(
          scenario.launch("copy", "--parameters", "tables=t, nope,numPartitions=2"),
          "nope is missing from the source");
      assertRefused(
          scenario.launch("replicate", "--changeStreamName=nope"),
          "CREATE CHANGE STREAM nope FOR ALL");
      assertThat(scenario.inSpanner("SELECT COUNT(*) FROM t")).containsExactly("0");
    }
  }

  @Test
  void aMalformedFileOrSetting() {
    try (Scenario scenario = working(Database.POSTGRESQL)) {
      assertRefused(scenario.launch("copy", "--instanceIdd=x"), "Did you mean instanceId?");
      scenario.write("shards.json", "{\"shardConfigs\": [\n{\"password\": \"hunter2\"\n");
      assertRefused(scenario.launch("copy"), "shards.json, line 3", "malformed");
      assertRefused(
          scenario.launch("copy", "--sourceConfigURL=absent.json"), "absent.json does not exist");
    }
  }

  @Test
  void preflightNamesEveryProblemAtOnce() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
              "CREATE TABLE a (id INT PRIMARY KEY, v INT) ENGINE=MyISAM; CREATE TABLE b (id INT PRIMARY KEY, d DATE)")
          .spanner(
              "CREATE TABLE a (id INT64, needed INT64 NOT NULL) PRIMARY KEY (id); CREATE TABLE b (id INT64, d BOOL) PRIMARY KEY (id)")
          .cutOver("NEW_VALUES");

      assertThat(scenario.run("copy").expect(2).err())
          .hasLineCount(2)
          .contains(
              "a.needed is NOT NULL in Spanner",
              "b.d is date, which does not go into Spanner's BOOL");
      assertThat(scenario.replicate().expect(2).err())
          .hasLineCount(3)
          .contains(
              "ALTER TABLE a ENGINE=InnoDB",
              "ALTER CHANGE STREAM changes SET OPTIONS (value_capture_type");
      assertThat(scenario.shard().query("SHOW TABLES")).containsExactly("a", "b");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "FOR t () OPTIONS (value_capture_type = 'NEW_ROW') | ALTER CHANGE STREAM other SET FOR ALL",
        "FOR ALL | ALTER CHANGE STREAM other SET OPTIONS (value_capture_type = 'NEW_ROW_AND_OLD_VALUES')"
      },
      quoteCharacter = '~')
  void aStreamThatWouldLoseChangesIsRefusedWithDdlThatMendsIt(String definition, String fix) {
    try (Scenario scenario = working(Database.POSTGRESQL)) {
      scenario.alterSpanner("CREATE CHANGE STREAM other " + definition);
      scenario.settings.put("changeStreamName", "other");
      assertThat(scenario.replicate().expect(2).err()).contains("Run: " + fix);
      scenario.alterSpanner(fix);
      scenario.transact("INSERT INTO t (id) VALUES (1)");
      scenario
          .run("replicate", scenario.untilNow().replace("end", "start"), scenario.untilNow())
          .expect(0);
    }
  }

  /** The emulator does not list these options, so a proxy does. */
  @Test
  void aStreamOfMutableKeyRangesThatLeavesOutDeletes() throws IOException {
    try (Scenario scenario = working(Database.POSTGRESQL);
        SpannerProxy proxy = new SpannerProxy(scenario, commit -> false)) {
      proxy.answer(
          "change_stream_options",
          List.of(
              Map.of(
                  "change_stream_name",
                  Scenario.STREAM,
                  "option_name",
                  "partition_mode",
                  "option_value",
                  "MUTABLE_KEY_RANGE"),
              Map.of(
                  "change_stream_name",
                  Scenario.STREAM,
                  "option_name",
                  "exclude_delete",
                  "option_value",
                  "TRUE")));
      assertThat(scenario.replicate().expect(2).err())
          .contains(
              "uses mutable key ranges",
              "CREATE CHANGE STREAM changes_2 FOR ALL",
              "ALTER CHANGE STREAM changes SET OPTIONS (exclude_delete = false)");
    }
  }
}
