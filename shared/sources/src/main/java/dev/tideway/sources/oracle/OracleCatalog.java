package dev.tideway.sources.oracle;

import dev.tideway.sources.jdbc.SchemaQueries;

/**
 * The queries that describe an Oracle schema. Their parameter is its name; empty for the user's
 * own. The driver's DatabaseMetaData would take several queries a table, and counts disabled
 * constraints.
 */
final class OracleCatalog {
  /** Oracle reads an empty text as NULL. */
  static final String OWNER = "NVL(?, SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA'))";

  static final SchemaQueries QUERIES =
      new SchemaQueries(
          """
          SELECT t.table_name, t.num_rows AS estimated_rows
          FROM all_tables t
          WHERE t.owner = %s AND t.nested = 'NO' AND t.secondary = 'N' AND t.temporary = 'N'
            AND t.dropped = 'NO' AND NVL(t.iot_type, 'IOT') = 'IOT'
            AND NOT EXISTS (SELECT 1 FROM all_mviews m WHERE m.owner = t.owner AND m.mview_name = t.table_name)
          """
              .formatted(OWNER),
          """
          SELECT c.table_name, c.column_name, c.data_type, c.data_precision, c.data_scale, c.data_length,
            c.char_length, c.char_used, c.collation, i.generation_type,
            c.data_type || CASE WHEN c.char_length > 0 THEN '(' || c.char_length || ')'
              WHEN c.data_type = 'NUMBER' AND c.data_scale IS NOT NULL
              THEN '(' || NVL(c.data_precision, 38) || ',' || c.data_scale || ')' ELSE '' END AS type_name,
            CASE c.nullable WHEN 'Y' THEN 1 ELSE 0 END AS nullable,
            CASE WHEN c.virtual_column = 'YES' AND c.default_length > 0 THEN 1 ELSE 0 END AS is_generated,
            CASE WHEN c.default_length > 0 THEN 1 ELSE 0 END AS has_default,
            (SELECT p.value FROM nls_database_parameters p WHERE p.parameter = 'NLS_CHARACTERSET') AS character_set
          FROM all_tab_cols c
          LEFT JOIN all_tab_identity_cols i
            ON i.owner = c.owner AND i.table_name = c.table_name AND i.column_name = c.column_name
          WHERE c.owner = %s AND c.user_generated = 'YES'
          ORDER BY c.internal_column_id
          """
              .formatted(OWNER),
          // A constraint may rest on an index that is not unique. One that was never validated may
          // not hold.
          """
          SELECT * FROM (
            SELECT k.owner, k.table_name, k.constraint_name AS key_name, c.column_name, c.position AS place, 1 AS is_unique,
              CASE WHEN k.constraint_type = 'P' AND k.validated = 'VALIDATED' THEN 1 ELSE 0 END AS is_primary,
              CASE k.deferrable WHEN 'DEFERRABLE' THEN 1 ELSE 0 END AS is_deferrable,
              CASE k.validated WHEN 'VALIDATED' THEN 0 ELSE 1 END AS is_partial
            FROM all_constraints k
            JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
            WHERE k.constraint_type IN ('P', 'U') AND k.status = 'ENABLED'
            UNION ALL
            SELECT i.table_owner, i.table_name, i.index_name,
              CASE WHEN c.column_name NOT LIKE 'SYS_NC%%$' THEN c.column_name END, c.column_position,
              CASE i.uniqueness WHEN 'UNIQUE' THEN 1 ELSE 0 END, 0, 0,
              CASE WHEN i.index_type IN ('NORMAL', 'NORMAL/REV') AND i.status <> 'UNUSABLE' THEN 0 ELSE 1 END
            FROM all_indexes i
            JOIN all_ind_columns c ON c.index_owner = i.owner AND c.index_name = i.index_name
            WHERE NOT EXISTS (SELECT 1 FROM all_constraints k
              WHERE k.owner = i.table_owner AND k.table_name = i.table_name AND k.index_name = i.index_name
                AND k.constraint_type IN ('P', 'U') AND k.status = 'ENABLED')) parts
          WHERE owner = %s ORDER BY key_name, place
          """
              .formatted(OWNER),
          """
          SELECT k.table_name, k.constraint_name AS key_name, c.column_name, k.delete_rule,
            p.table_name AS parent_table, p.column_name AS parent_column
          FROM all_constraints k
          JOIN all_cons_columns c ON c.owner = k.owner AND c.constraint_name = k.constraint_name
          JOIN all_cons_columns p
            ON p.owner = k.r_owner AND p.constraint_name = k.r_constraint_name AND p.position = c.position
          WHERE k.owner = %s AND k.r_owner = k.owner AND k.constraint_type = 'R' AND k.status = 'ENABLED'
          ORDER BY k.constraint_name, c.position
          """
              .formatted(OWNER),
          "SELECT table_name, table_owner AS own_schema, trigger_body AS body, 1 AS is_opaque FROM all_triggers WHERE table_owner = %s AND status = 'ENABLED'"
              .formatted(OWNER));

  /** The time of the last DDL has only whole seconds, so the columns count too. */
  static final String VERSIONS =
      """
      SELECT o.object_name AS table_name, o.object_id || ' ' || TO_CHAR(o.last_ddl_time, 'YYYYMMDDHH24MISS')
        || ' ' || (SELECT SUM(ORA_HASH(c.column_name || c.data_type || c.data_length || c.nullable))
          FROM all_tab_cols c WHERE c.owner = o.owner AND c.table_name = o.object_name)
        || ' ' || (SELECT COUNT(*) FROM all_triggers g
          WHERE g.table_owner = o.owner AND g.table_name = o.object_name AND g.status = 'ENABLED') AS version
      FROM all_objects o WHERE o.object_type = 'TABLE' AND o.owner = %s
      """
          .formatted(OWNER);

  private OracleCatalog() {}
}
