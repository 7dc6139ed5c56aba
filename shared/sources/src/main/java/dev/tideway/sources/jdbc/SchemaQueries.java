package dev.tideway.sources.jdbc;

import dev.tideway.core.schema.SourceTable;
import dev.tideway.sources.jdbc.CatalogQuery.CatalogRow;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The queries that describe a schema. Each takes the schema's name and gives {@code table_name}.
 * The labels in brackets may be left out.
 *
 * @param tables gives estimated_rows (other_schema, partition_of, no_transactions, inherited,
 *     hidden_triggers, outside_keys)
 * @param columns gives column_name, type_name, nullable, is_generated, has_default (insert_only),
 *     in order
 * @param indexes gives key_name, column_name, is_primary, is_unique, is_partial (is_deferrable), a
 *     row a column; a key is partial when it is not simply over whole columns of all rows
 * @param foreignKeys gives key_name, column_name, parent_table, parent_column and delete_rule
 *     (update_rule), a row a column
 * @param triggers gives body and own_schema (routine_name, is_opaque), a row for each trigger or
 *     rule, and for each routine that they are known to call; a routine that any may call has no
 *     table, and a view, or a routine of another schema under its full name, counts as one without
 *     a body
 */
public record SchemaQueries(
    String tables, String columns, String indexes, String foreignKeys, String triggers) {
  /**
   * Runs them.
   *
   * @param versions were read first, so that a table that changes meanwhile counts as outdated
   * @param concealments by a table's name, its {@link SourceTable#concealment}
   */
  public List<SourceTable> read(
      Connection connection,
      String schema,
      Map<String, String> versions,
      Function<CatalogRow, JdbcType> types,
      UnaryOperator<String> concealments)
      throws SQLException {
    return new SchemaRows(
            CatalogQuery.rows(connection, tables, schema),
            CatalogQuery.rows(connection, columns, schema),
            CatalogQuery.rows(connection, indexes, schema),
            CatalogQuery.rows(connection, foreignKeys, schema),
            CatalogQuery.rows(connection, triggers, schema))
        .describe(versions, types, concealments);
  }
}
