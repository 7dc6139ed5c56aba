package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.standin.SqlServerStandIn;
import dev.tideway.tests.standin.Vendor;
import dev.tideway.tests.standin.WarehouseStandIn;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Sources that would give other rows or values than they hold, with no error. */
class MisleadingSourcesTest {
  private static final String NOTES = "CREATE TABLE notes (id INT64) PRIMARY KEY (id)";

  @Test
  void oraclesPoliciesAreRefusedUntilTheUserIsExempt() throws SQLException {
    try (Connection source = Vendor.ORACLE.connect("policies");
        Statement sql = source.createStatement();
        Scenario scenario = Scenario.withSource(Vendor.ORACLE.settings("policies"))) {
      scenario.spanner(NOTES);
      sql.execute("CREATE TABLE notes (id NUMBER(9) PRIMARY KEY)");
      sql.execute(
          "INSERT INTO hidden.policies VALUES ('PUBLIC', 'NOTES', 'YES', 'YES', 'NO', 'NO')");
      assertRefused(scenario, "NOTES has a security policy", "GRANT EXEMPT ACCESS POLICY");
      sql.execute("INSERT INTO hidden.privileges VALUES ('EXEMPT ACCESS POLICY')");
      sql.execute("INSERT INTO hidden.redactions VALUES ('PUBLIC', 'NOTES')");
      assertRefused(scenario, "NOTES has redacted columns", "GRANT EXEMPT REDACTION POLICY");
      sql.execute("DROP VIEW redaction_columns");
      assertRefused(scenario, "GRANT SELECT ON SYS.REDACTION_COLUMNS");
      sql.execute("INSERT INTO hidden.privileges VALUES ('EXEMPT REDACTION POLICY')");
      scenario.run("copy").expect(0);
    }
  }

  @Test
  void sqlServersFiltersAreRefusedWhileTheyAreOnOrOutOfSight() throws SQLException {
    try (Connection source = Vendor.SQLSERVER.connect("filters");
        Statement sql = source.createStatement();
        Scenario scenario = Scenario.withSource(Vendor.SQLSERVER.settings("filters"))) {
      scenario.spanner(NOTES);
      sql.execute("CREATE TABLE notes (id int PRIMARY KEY)");
      sql.execute(
          "INSERT INTO sys.security_policies VALUES (7, PUBLIC.id_of('dbo'), 'tenants', 1)");
      sql.execute("INSERT INTO sys.security_predicates SELECT 7, object_id, 0 FROM sys.tables");
      assertRefused(scenario, "ALTER SECURITY POLICY [dbo].[tenants] WITH (STATE = OFF)");
      sql.execute("UPDATE sys.security_policies SET is_enabled = 0");
      scenario.run("copy").expect(0);
      sql.execute("DROP ALIAS PUBLIC.has_perms_by_name");
      sql.execute(
          "CREATE ALIAS PUBLIC.has_perms_by_name FOR '"
              + SqlServerStandIn.class.getName()
              + ".denial'");
      assertRefused(scenario, "GRANT VIEW DEFINITION");
    }
  }

  @Test
  void postgreSqlsRowSecurityIsRefusedUntilTheUserBypassesIt() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      String user = scenario.name + "_reader";
      scenario
          .source(
              """
              CREATE TABLE notes (id INT PRIMARY KEY); INSERT INTO notes VALUES (1), (2);
              ALTER TABLE notes ENABLE ROW LEVEL SECURITY; CREATE POLICY first ON notes USING (id = 1);
              CREATE ROLE %1$s LOGIN PASSWORD 'p'; GRANT SELECT ON notes TO %1$s\
              """
                  .formatted(user))
          .spanner(NOTES)
          .connect(scenario.shard(), Map.of("user", user, "password", "p"));
      assertRefused(scenario, "notes has row-level security", "BYPASSRLS");
      scenario.source("ALTER ROLE " + user + " BYPASSRLS");
      assertThat(scenario.run("copy").expect(0).number("written")).isEqualTo(2);
    }
  }

  @Test
  void aKeyThatIsNotEnforcedLosesNoRow() throws SQLException {
    String url = "jdbc:h2:mem:warehouse";
    try (Connection source = DriverManager.getConnection(url);
        Statement sql = source.createStatement();
        Scenario scenario =
            Scenario.withSource(
                Map.of(
                    "sourceConfigURL",
                    url,
                    "jdbcDriverClassName",
                    WarehouseStandIn.class.getName()))) {
      sql.execute(
          "CREATE TABLE nullable (id INT); INSERT INTO nullable VALUES (1), (NULL), (NULL)");
      sql.execute(
          "CREATE TABLE repeated (id INT NOT NULL, v INT); INSERT INTO repeated VALUES (1, 1), (2, 2), (2, 3), (3, 4)");
      scenario.designSchema();
      // The second run resumes the first.
      for (int run = 0; run < 2; run++) {
        assertThat(scenario.run("copy", "--numPartitions=2").expect(1).err())
            .contains("REPEATED has several rows with the key [ID] = [2]");
      }
      assertThat(scenario.inSpanner("SELECT id FROM nullable"))
          .containsExactlyInAnyOrder("1", "NULL", "NULL");
    }
  }

  @Test
  void schemaKeepsOffsetsInAStringAndATimestampTakesTheInstant() throws SQLException {
    try (Connection source = Vendor.SQLSERVER.connect("offsets");
        Statement sql = source.createStatement();
        Scenario scenario = Scenario.withSource(Vendor.SQLSERVER.settings("offsets"))) {
      sql.execute(
          "CREATE TABLE t (id int PRIMARY KEY, zoned datetimeoffset, plain datetimeoffset)");
      sql.execute("INSERT INTO t VALUES (1, '2031-04-09T22:15:00-00:30', '2031-04-09T22:15:00Z')");
      assertThat(scenario.designSchema())
          .contains("`zoned` STRING", "`plain` STRING", "would lose its offsets");
      scenario.alterSpanner(
          "ALTER TABLE t DROP COLUMN plain; ALTER TABLE t ADD COLUMN plain TIMESTAMP");
      assertThat(scenario.run("check").out()).contains("Spanner gets the instant alone");
      sql.execute("INSERT INTO t VALUES (2, NULL, '2031-04-09T22:15:00+02:00')");
      scenario.run("copy", "--verify=after").expect(0);
      assertThat(scenario.inSpanner("SELECT zoned, plain FROM t ORDER BY id"))
          .containsExactly(
              "2031-04-09T22:15:00-00:30,2031-04-09T22:15:00Z", "NULL,2031-04-09T20:15:00Z");
    }
  }

  private static void assertRefused(Scenario scenario, String... words) {
    for (String command : List.of("copy", "verify")) {
      assertThat(scenario.run(command).expect(2).err()).contains(words);
    }
  }
}
