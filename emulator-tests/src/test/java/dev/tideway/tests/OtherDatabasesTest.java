package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.tideway.core.Json;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.DriverJars;
import dev.tideway.tests.kit.HsqlServer;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Samples;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Shard;
import dev.tideway.tests.standin.Vendor;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.ResourceLock;
import org.junit.jupiter.api.parallel.Resources;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/**
 * Oracle and SQL Server on their stand-ins, and other databases through their drivers' JARs, from
 * the command line.
 */
class OtherDatabasesTest {
  /** Every table keeps some rows. ChinookTest copies them all. */
  private static final String ABRIDGE_CHINOOK =
      """
      DELETE FROM InvoiceLine WHERE TrackId > 40 OR InvoiceId > 10;
      DELETE FROM PlaylistTrack WHERE TrackId > 40;
      DELETE FROM Invoice WHERE InvoiceId > 10;
      DELETE FROM Track WHERE TrackId > 40;
      DELETE FROM Album WHERE AlbumId > 10;
      DELETE FROM Artist WHERE ArtistId > 20;
      """;

  private static final String CHINOOK_TABLES =
      "Album Artist Customer Employee Genre Invoice InvoiceLine MediaType Playlist PlaylistTrack Track";

  @ParameterizedTest
  @EnumSource(Vendor.class)
  void copiesChinookAndReplicatesBack(Vendor vendor) throws Exception {
    String script = Samples.read("chinook/" + Ascii.toLowerCase(vendor.name()) + ".sql");
    try (Connection source = vendor.connect("chinook");
        Scenario scenario = Scenario.withSource(vendor.settings("chinook"))) {
      load(
          source,
          script
              .replaceAll("(?m)^(GO|commit;|exit;)\\R?", "")
              .replaceAll(" (NON)?CLUSTERED", "")
              .replaceAll("'(\\d{4})/(\\d+)/(\\d+)'", "'$1-$2-$3'"));
      copyChinook(source, scenario);

      scenario.startNow();
      scenario.transact(
          """
          INSERT INTO Artist (ArtistId, Name) VALUES (1000, '潮汐');
          INSERT INTO Album (AlbumId, Title, ArtistId) VALUES (1000, "Thème d'été", 1000);
          INSERT INTO Employee (EmployeeId, LastName, FirstName, ReportsTo) VALUES (101, 'Junior', 'A', 102), (102, 'Senior', 'B', 1);
          UPDATE Track SET Composer = NULL, UnitPrice = NUMERIC '1.25', AlbumId = 1000 WHERE TrackId <= 30;
          UPDATE Invoice SET InvoiceDate = TIMESTAMP '2031-04-09T22:15:07Z' WHERE InvoiceId = 1
          """);
      long listed = count(source, "PlaylistTrack WHERE PlaylistId = 5");
      assertThat(listed).isPositive();
      scenario.transact(
          "DELETE FROM PlaylistTrack WHERE PlaylistId = 5; DELETE FROM Playlist WHERE PlaylistId = 5");
      assertThat(scenario.replicate().expect(0).number("applied")).isEqualTo(35 + listed + 1);
      assertChinookEqual(source, scenario);
      scenario.run("cutback", "--quietSeconds=0", "--seal").expect(0);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          ORACLE | id NUMBER(9) PRIMARY KEY, body VARCHAR2(9), seen DATE | '' | Oracle would store NULL | Oracle's calendar skips
          SQLSERVER | id int IDENTITY PRIMARY KEY, body varchar(9), seen datetime | '潮' | windows-1252, lacks | outside the column's range
          """)
  void rejectsWhatTheDatabaseWouldChange(
      Vendor vendor, String columns, String text, String textCause, String timeCause)
      throws Exception {
    try (Connection source = vendor.connect("notes");
        Scenario scenario = Scenario.withSource(vendor.settings("notes"))) {
      load(source, "CREATE TABLE notes (" + columns + ")");
      scenario.designSchema();
      scenario
          .startNow()
          .transact(
              "INSERT INTO notes (id, body, seen) VALUES (1, %s, NULL), (2, 'b', '1582-10-10T00:00:00Z'), (3, 'c', NULL)"
                  .formatted(text));
      Result replicated = scenario.replicate().expect(3);
      assertThat(String.join("\n", scenario.causes("severe"))).contains(textCause, timeCause);
      assertThat(replicated.number("applied")).isEqualTo(1);

      scenario.transact("UPDATE notes SET body = 'a', seen = NULL WHERE id < 3");
      scenario.replicate();
      scenario.run("replay").expect(0);
      Comparisons.assertSame(source, scenario, "SELECT * FROM notes");
    }
  }

  @ParameterizedTest
  @CsvSource({"ORACLE, NUMBER(9), sales", "SQLSERVER, int, sales", "SQLSERVER, int, ''"})
  void worksInAnotherSchema(Vendor vendor, String type, String namespace) throws Exception {
    try (Connection source = vendor.connect("schemas");
        Statement statement = source.createStatement();
        Scenario scenario = Scenario.withSource(vendor.settings("schemas"))) {
      statement.execute("CREATE SCHEMA sales");
      load(
          source,
          "CREATE TABLE sales.orders (id "
              + type
              + " PRIMARY KEY);\nINSERT INTO sales.orders VALUES (1)");
      scenario.settings.put("namespace", namespace);
      scenario.designSchema();
      assertThat(scenario.run("copy").expect(0).number("written")).isEqualTo(1);
      scenario
          .startNow()
          .transact(
              "INSERT INTO " + (namespace.isEmpty() ? "sales." : "") + "orders (id) VALUES (2)");
      scenario.replicate().expect(0);
      assertThat(
              Shard.rows(
                  statement.executeQuery("SELECT id FROM sales.orders ORDER BY id"),
                  ResultSet::getString))
          .containsExactly("1", "2");
    }
  }

  @Test
  void refusesToReplicateIntoAColumnThatTakesNoWrites() throws Exception {
    try (Connection source = Vendor.ORACLE.connect("always");
        Scenario scenario = Scenario.withSource(Vendor.ORACLE.settings("always"))) {
      load(source, "CREATE TABLE \"T\" (id NUMBER(9) GENERATED ALWAYS AS IDENTITY PRIMARY KEY)");
      scenario.designSchema();
      assertThat(scenario.startNow().replicate().expect(2).err())
          .contains("T.ID is GENERATED ALWAYS", "BY DEFAULT");
    }
  }

  /** The vendors' own drivers take the URL and the properties, and get as far as the socket. */
  @ParameterizedTest
  @CsvSource({"oracle, ''", "oracle, protocol=tcps", "sqlserver, ''"})
  void theBundledDriverReportsAServerThatIsDown(String type, String properties) {
    try (Scenario scenario = Scenario.withSource(Map.of("sourceType", type))) {
      var shard =
          Map.of(
              "host",
              Loopback.HOST,
              "port",
              Loopback.freePort(),
              "user",
              "u",
              "password",
              "hunter2",
              "dbName",
              "shop",
              "connectionProperties",
              properties + (type.equals("sqlserver") ? "loginTimeout=1" : ""));
      scenario.settings.put(
          "sourceConfigURL", scenario.write("shards.json", Json.write(List.of(shard))).toString());
      assertThat(scenario.run("schema").err())
          .contains("Cannot connect to the source (127.0.0.1:", "Check the host, the port")
          .doesNotContain("hunter2");
    }
  }

  @Test
  void aDriverFromAJarCopiesChinookButCannotReplicate() throws Exception {
    String script = Samples.read("chinook/postgresql.sql");
    try (HsqlServer server = new HsqlServer();
        Connection source = server.connect();
        Scenario scenario = Scenario.withSource(server.settings())) {
      load(
          source,
          script
              .replace("N'", "'")
              .replaceAll("'(\\d{4})/(\\d+)/(\\d+)'", "'$1-$2-$3 00:00:00'")
              .replaceAll("(?<=[a-z])_(?=[a-z])(?![^'\n]*@)", ""));
      scenario.settings.remove("changeStreamName");
      copyChinook(source, scenario);

      scenario.cutOver().settings.put("changeStreamName", Scenario.STREAM);
      assertThat(scenario.replicate().expect(2).err())
          .contains("Tideway can copy from the source (hsqldb/", "but cannot write to it");
    }
  }

  @Test
  @ResourceLock(Resources.SYSTEM_PROPERTIES)
  void aDriverWithoutJavaTimeShiftsNoDate(@TempDir Path folder) throws Exception {
    System.setProperty("derby.stream.error.file", folder.resolve("derby.log").toString());
    DriverJars derby =
        new DriverJars("org.apache.derby.iapi.jdbc.AutoloadedDriver", "derby", "derbyshared");
    String url = "jdbc:derby:" + folder.resolve("days");
    try (Connection source = derby.connect(url + ";create=true")) {
      load(
          source,
          "CREATE TABLE days (seen TIMESTAMP PRIMARY KEY, day DATE);\nINSERT INTO days VALUES ('1986-01-01 00:20:00.5', '1500-01-01'), ('2031-04-09 22:15:00', NULL)");
    }
    assertThatThrownBy(() -> derby.connect(url + ";shutdown=true"))
        .hasMessageContaining("shutdown");
    try (Scenario scenario = Scenario.withSource(derby.settings(url))) {
      scenario.spanner("CREATE TABLE days (seen TIMESTAMP, day DATE) PRIMARY KEY (seen)");
      scenario.run("copy", "--numPartitions=2").expect(0);
      assertThat(scenario.inSpanner("SELECT * FROM days ORDER BY seen"))
          .containsExactly("1986-01-01T00:20:00.500Z,1500-01-01", "2031-04-09T22:15:00Z,NULL");
    }
  }

  @Test
  void replaysACopysLettersThroughADriverFromAJar() throws Exception {
    try (HsqlServer server = new HsqlServer();
        Connection source = server.connect();
        Scenario scenario = Scenario.withSource(server.settings())) {
      load(
          source,
          "CREATE TABLE notes (id INT PRIMARY KEY, body VARCHAR(9));\nINSERT INTO notes VALUES (1, 'a'), (2, 'too long')");
      scenario.settings.remove("changeStreamName");
      var shard = new HashMap<>(Map.of("host", Loopback.HOST, "dbName", "shop", "user", "SA"));
      String file =
          "--sourceConfigURL=" + scenario.write("shards.json", Json.write(List.of(shard)));
      assertThat(scenario.run("schema", file, "--sourceDbDialect=jdbc").expect(2).err())
          .contains("url is missing");
      shard.put("url", scenario.settings.get("sourceConfigURL"));
      scenario.write("shards.json", Json.write(List.of(shard)));
      scenario.spanner("CREATE TABLE notes (id INT64, body STRING(1)) PRIMARY KEY (id)");
      scenario.run("check", file, "--sourceDbDialect=jdbc").expect(0);
      assertThat(scenario.run("copy").expect(3).counts()).containsExactly(2L, 1L, 0L, 1L);
      scenario.alterSpanner("ALTER TABLE notes ALTER COLUMN body STRING(9)");
      assertThat(scenario.run("replay").expect(0).number("applied")).isEqualTo(1);
      Comparisons.assertSame(source, scenario, "SELECT * FROM notes");

      assertThat(
              scenario.run("copy", "--jdbcDriverClassName=com.mysql.jdbc.Driver").expect(2).err())
          .contains("Give jdbcDriverJars and jdbcDriverClassName");
      assertThat(
              scenario
                  .run(
                      "copy",
                      "--sourceConfigURL=jdbc:hsqldb:mem:absent;password=hunter2;ifexists=true")
                  .expect(2)
                  .err())
          .doesNotContain("hunter2");
    }
  }

  private static void copyChinook(Connection source, Scenario scenario) throws SQLException {
    load(source, ABRIDGE_CHINOOK);
    long rows = 0;
    for (String table : Splitter.on(' ').split(CHINOOK_TABLES)) {
      rows += count(source, table);
    }
    assertThat(scenario.designSchema().lines().filter(line -> line.startsWith("ALTER TABLE")))
        .as("foreign keys")
        .hasSize(11);
    scenario.run("check").expect(0);
    assertThat(scenario.run("copy", "--numPartitions=2").expect(0).counts())
        .containsExactly(rows, rows, 0L, 0L);
    assertChinookEqual(source, scenario);
    assertThat(scenario.run("verify").expect(0).number("equal")).isEqualTo(rows);
  }

  private static long count(Connection source, String from) throws SQLException {
    try (Statement statement = source.createStatement();
        ResultSet result = statement.executeQuery("SELECT COUNT(*) FROM " + from)) {
      result.next();
      return result.getLong(1);
    }
  }

  private static void assertChinookEqual(Connection source, Scenario scenario) throws SQLException {
    for (String table : Splitter.on(' ').split(CHINOOK_TABLES)) {
      Comparisons.assertSame(source, scenario, "SELECT * FROM " + table);
    }
  }

  /** From its first table on. A statement ends with a semicolon at the end of a line. */
  private static void load(Connection source, String script) throws SQLException {
    String statements =
        script
            .substring(script.indexOf("\nCREATE TABLE ") + 1)
            .replaceAll("(?s)/\\*{9}.*?\\*/", "");
    try (Statement statement = source.createStatement()) {
      for (String sql :
          Splitter.onPattern(";\\R").trimResults().omitEmptyStrings().split(statements)) {
        statement.execute(sql);
      }
    }
  }
}
