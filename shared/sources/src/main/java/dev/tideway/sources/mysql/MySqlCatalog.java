package dev.tideway.sources.mysql;

import com.google.common.collect.ImmutableList;
import dev.tideway.sources.jdbc.CatalogQuery;
import dev.tideway.sources.jdbc.SchemaQueries;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;

/** The queries that describe a MySQL database. */
final class MySqlCatalog {
  private static final String HAS_TRIGGER_PRIVILEGE =
      "privilege_type = 'TRIGGER' AND REPLACE(grantee, '''', '') = CURRENT_USER()";

  static final SchemaQueries QUERIES =
      new SchemaQueries(
          """
          SELECT t.table_name AS table_name, NOT e.transactions <=> 'YES' AS no_transactions,
            (t.table_schema, t.table_name) IN (
              SELECT unique_constraint_schema, referenced_table_name
              FROM information_schema.referential_constraints WHERE constraint_schema <> unique_constraint_schema
              UNION SELECT constraint_schema, table_name
              FROM information_schema.referential_constraints WHERE constraint_schema <> unique_constraint_schema
            ) AS outside_keys,
            t.table_rows AS estimated_rows,
            NOT (EXISTS (SELECT 1 FROM information_schema.user_privileges WHERE %1$s)
              OR DATABASE() IN (SELECT REPLACE(table_schema, '\\\\', '')
                FROM information_schema.schema_privileges WHERE %1$s)) AS hidden_triggers
          FROM information_schema.tables t LEFT JOIN information_schema.engines e USING (engine)
          WHERE t.table_schema = ? AND t.table_type = 'BASE TABLE'
          """
              .formatted(HAS_TRIGGER_PRIVILEGE),
          """
          SELECT table_name, column_name, column_type AS type_name, data_type, column_key, character_set_name, collation_name,
            character_maximum_length AS max_length, character_octet_length AS max_bytes,
            numeric_precision, numeric_scale, datetime_precision, is_nullable = 'YES' AS nullable,
            generation_expression <> '' AS is_generated,
            column_default IS NOT NULL OR extra LIKE '%auto_increment%' AS has_default
          FROM information_schema.columns WHERE table_schema = ? ORDER BY ordinal_position
          """,
          """
          SELECT table_name, index_name AS key_name, column_name, index_name = 'PRIMARY' AS is_primary,
            non_unique = 0 AS is_unique,
            sub_part IS NOT NULL OR column_name IS NULL OR index_type NOT IN ('BTREE', 'HASH') AS is_partial
          FROM information_schema.statistics WHERE table_schema = ?
          ORDER BY index_name, seq_in_index
          """,
          """
          SELECT k.table_name AS table_name, k.constraint_name AS key_name, k.column_name AS column_name,
            k.referenced_table_name AS parent_table, k.referenced_column_name AS parent_column,
            r.delete_rule AS delete_rule, r.update_rule AS update_rule
          FROM information_schema.key_column_usage k
          JOIN information_schema.referential_constraints r ON r.constraint_schema = k.constraint_schema
            AND r.constraint_name = k.constraint_name AND r.table_name = k.table_name
          WHERE k.table_schema = ? AND k.referenced_table_schema = k.table_schema
          ORDER BY k.constraint_name, k.ordinal_position
          """,
          """
          SELECT event_object_table AS table_name, '' AS routine_name, DATABASE() AS own_schema, action_statement AS body
          FROM information_schema.triggers WHERE event_object_schema = ?
          UNION ALL SELECT '', routine_name, DATABASE(), routine_definition
          FROM information_schema.routines WHERE routine_schema = DATABASE()
          UNION ALL SELECT '', CONCAT(routine_schema, '.', routine_name), DATABASE(), NULL
          FROM information_schema.routines WHERE routine_schema NOT IN (DATABASE(), 'sys')
            AND EXISTS (SELECT 1 FROM information_schema.triggers WHERE event_object_schema = DATABASE())
          UNION ALL SELECT '', table_name, DATABASE(), NULL
          FROM information_schema.tables WHERE table_schema = DATABASE() AND table_type = 'VIEW'
          """);

  /**
   * A view, its columns for the schema and the table, and what counts towards the table's
   * definition.
   */
  private record Part(String view, String schema, String table, String facts) {}

  private static final ImmutableList<Part> DEFINITION =
      ImmutableList.of(
          new Part(
              "columns",
              "table_schema",
              "table_name",
              "column_name, column_type, is_nullable, collation_name, extra, ISNULL(column_default)"),
          new Part(
              "statistics", "table_schema", "table_name", "index_name, non_unique, seq_in_index"),
          new Part(
              "triggers",
              "event_object_schema",
              "event_object_table",
              "trigger_name, created, (SELECT SUM(CRC32(routine_definition)) FROM information_schema.routines WHERE routine_schema = DATABASE())"),
          new Part(
              "referential_constraints",
              "constraint_schema",
              "referenced_table_name",
              "constraint_name, delete_rule, update_rule"));

  private MySqlCatalog() {}

  static Map<String, String> versions(Connection connection, String schema, List<String> tables)
      throws SQLException {
    List<String> parameters = new ArrayList<>();
    StringJoiner parts = new StringJoiner(" UNION ALL ");
    for (Part part : DEFINITION) {
      String only =
          tables.isEmpty()
              ? ""
              : " AND " + part.table() + " IN (?" + ", ?".repeat(tables.size() - 1) + ")";
      parts.add(
          "SELECT CAST(%s AS BINARY) AS name, CRC32(CONCAT_WS(' ', %s)) AS digest FROM information_schema.%s WHERE %s = ?%s"
              .formatted(part.table(), part.facts(), part.view(), part.schema(), only));
      parameters.add(schema);
      parameters.addAll(tables);
    }
    return CatalogQuery.versions(
        connection,
        "SELECT CONVERT(name USING utf8mb4) AS table_name, SUM(digest) AS version FROM ("
            + parts
            + ") parts GROUP BY name",
        parameters);
  }
}
