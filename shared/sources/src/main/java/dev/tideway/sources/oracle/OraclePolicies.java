package dev.tideway.sources.oracle;

import static java.util.stream.Collectors.toSet;

import dev.tideway.core.schema.SourceTable;
import dev.tideway.sources.jdbc.CatalogQuery;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Finds the tables whose rows a policy hides from the user, or whose values it redacts. */
final class OraclePolicies {
  private static final String HIDING =
      "SELECT object_name AS table_name FROM all_policies WHERE object_owner = %s AND enable = 'YES' AND 'YES' IN (sel, upd, del)"
          .formatted(OracleCatalog.OWNER);
  private static final String REDACTING =
      "SELECT object_name AS table_name FROM redaction_columns WHERE object_owner = "
          + OracleCatalog.OWNER;

  private OraclePolicies() {}

  /** By a table's name, its {@link SourceTable#concealment}. */
  static UnaryOperator<String> concealments(Connection connection, OracleDialect dialect)
      throws SQLException {
    Set<String> privileges =
        CatalogQuery.rows(connection, "SELECT privilege FROM session_privs").stream()
            .map(row -> row.text("privilege"))
            .collect(toSet());
    Map<String, String> found = new HashMap<>();
    if (!privileges.contains("EXEMPT REDACTION POLICY")) {
      if (!dialect.passes(
          connection, "SELECT 1 FROM redaction_columns WHERE 1 = 0", OracleDialect::isDenial)) {
        return table ->
            "may have redacted columns, which the user cannot find out. Give it: GRANT SELECT ON SYS.REDACTION_COLUMNS";
      }
      for (String table : CatalogQuery.byTable(connection, REDACTING, dialect.schema()).keySet()) {
        found.put(
            table,
            "has redacted columns, whose true values the user may not read. Give it: GRANT EXEMPT REDACTION POLICY");
      }
    }
    if (!privileges.contains("EXEMPT ACCESS POLICY")) {
      for (String table : CatalogQuery.byTable(connection, HIDING, dialect.schema()).keySet()) {
        found.put(
            table,
            "has a security policy, which may hide rows from the user. Give it: GRANT EXEMPT ACCESS POLICY");
      }
    }
    return table -> found.getOrDefault(table, "");
  }
}
