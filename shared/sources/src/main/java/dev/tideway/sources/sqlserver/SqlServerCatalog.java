package dev.tideway.sources.sqlserver;

import dev.tideway.sources.jdbc.SchemaQueries;

/**
 * The queries that describe a SQL Server database. Their parameter is the one schema to read; empty
 * for all. DatabaseMetaData would take several queries a table, and shows no collations or
 * triggers.
 */
final class SqlServerCatalog {
  /**
   * Each table, under the name by which Tideway knows it, and whether it is among those asked for.
   */
  private static final String TABLES =
      """
      WITH named AS (
        SELECT t.object_id, t.name AS own_name, t.modify_date, t.is_memory_optimized, g.home,
          CASE WHEN s.name = g.home THEN '' ELSE s.name END AS other_schema,
          CASE WHEN s.name = g.home THEN t.name ELSE CONCAT(s.name, '.', t.name) END AS table_name,
          CASE WHEN g.given IN ('', s.name) THEN 1 ELSE 0 END AS wanted
        FROM sys.tables t
        JOIN sys.schemas s ON s.schema_id = t.schema_id
        CROSS JOIN (SELECT given, CASE given WHEN '' THEN 'dbo' ELSE given END AS home
          FROM (SELECT CAST(? AS nvarchar(128)) AS given) p) g
        WHERE t.is_ms_shipped = 0 AND t.temporal_type <> 1)
      """;

  static final SchemaQueries QUERIES =
      new SchemaQueries(
          TABLES
              + """
              SELECT t.table_name, t.other_schema,
                (SELECT SUM(p.rows) FROM sys.partitions p WHERE p.object_id = t.object_id AND p.index_id < 2) AS estimated_rows
              FROM named t WHERE t.wanted = 1
              """,
          // A user who may read a table need not see its columns' alias types.
          // What is computed from a masked column is masked too.
          TABLES
              + """
              SELECT t.table_name, t.is_memory_optimized, c.name AS column_name,
                COALESCE(y.name, TYPE_NAME(c.system_type_id), 'CLR type') AS type_name,
                CASE WHEN y.is_user_defined = 0 AND y.name <> 'sysname' THEN y.name
                  ELSE COALESCE(TYPE_NAME(c.system_type_id), 'CLR type') END AS base_type,
                c.max_length, c.precision, c.scale, c.collation_name, c.is_ansi_padded,
                CAST(COLLATIONPROPERTY(c.collation_name, 'CodePage') AS int) AS code_page,
                c.is_nullable AS nullable, c.is_identity AS insert_only,
                CASE WHEN c.is_computed = 1 OR c.generated_always_type > 0 OR c.system_type_id = 189
                  THEN 1 ELSE 0 END AS is_generated,
                CASE WHEN c.default_object_id <> 0 OR c.is_identity = 1 THEN 1 ELSE 0 END AS has_default,
                CASE WHEN c.encryption_type > 0 THEN 'encrypted'
                  WHEN (c.is_masked = 1 OR (c.is_computed = 1
                AND EXISTS (SELECT 1 FROM sys.columns m WHERE m.object_id = c.object_id AND m.is_masked = 1)))
              AND ISNULL(HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'UNMASK'), 0) = 0
                  THEN 'masked' END AS disguise
              FROM named t
              JOIN sys.columns c ON c.object_id = t.object_id
              LEFT JOIN sys.types y ON y.user_type_id = c.user_type_id
              WHERE t.wanted = 1 ORDER BY c.column_id
              """,
          TABLES
              + """
              SELECT t.table_name, i.name AS key_name, c.name AS column_name, i.is_primary_key AS is_primary,
                i.is_unique,  i.has_filter AS is_partial
              FROM named t
              JOIN sys.indexes i ON i.object_id = t.object_id
              JOIN sys.index_columns k ON k.object_id = i.object_id AND k.index_id = i.index_id
              JOIN sys.columns c ON c.object_id = k.object_id AND c.column_id = k.column_id
              WHERE t.wanted = 1 AND i.is_disabled = 0 AND i.is_hypothetical = 0 AND k.key_ordinal > 0
              ORDER BY i.name, k.key_ordinal
              """,
          TABLES
              + """
              SELECT t.table_name, f.name AS key_name, c.name AS column_name, p.table_name AS parent_table,
                r.name AS parent_column, f.delete_referential_action_desc AS delete_rule,
                f.update_referential_action_desc AS update_rule
              FROM named t
              JOIN sys.foreign_keys f ON f.parent_object_id = t.object_id
              JOIN named p ON p.object_id = f.referenced_object_id
              JOIN sys.foreign_key_columns k ON k.constraint_object_id = f.object_id
              JOIN sys.columns c ON c.object_id = t.object_id AND c.column_id = k.parent_column_id
              JOIN sys.columns r ON r.object_id = p.object_id AND r.column_id = k.referenced_column_id
              WHERE t.wanted = 1 AND f.is_disabled = 0 ORDER BY f.name, k.constraint_column_id
              """,
          // An index that ignores duplicates drops a row without an error, as only a trigger could
          // otherwise.
          TABLES
              + """
              SELECT t.table_name, t.home AS own_schema, OBJECT_DEFINITION(g.object_id) AS body, 1 AS is_opaque
              FROM named t JOIN sys.triggers g ON g.parent_id = t.object_id
              WHERE t.wanted = 1 AND g.is_disabled = 0
              UNION ALL
              SELECT t.table_name, t.home, 'none', 0 FROM named t JOIN sys.indexes i ON i.object_id = t.object_id
              WHERE t.wanted = 1 AND i.ignore_dup_key = 1
              """);

  static final String SEES_DEFINITIONS =
      "SELECT HAS_PERMS_BY_NAME(QUOTENAME(DB_NAME()), 'DATABASE', 'VIEW DEFINITION') AS held";

  /** The policies that filter a table's rows. */
  static final String FILTERS =
      TABLES
          + """
          SELECT t.table_name, s.name AS policy_schema, p.name AS policy_name
          FROM named t JOIN sys.security_predicates f ON f.target_object_id = t.object_id
          JOIN sys.security_policies p ON p.object_id = f.object_id
          JOIN sys.schemas s ON s.schema_id = p.schema_id
          WHERE t.wanted = 1 AND f.predicate_type = 0 AND p.is_enabled = 1
          """;

  /** A table's time changes with its columns and its indexes. */
  static final String VERSIONS =
      TABLES
          + """
          SELECT t.table_name, CONCAT(t.object_id, ' ', CONVERT(varchar(27), t.modify_date, 121), ' ',
            (SELECT SUM(CAST(g.object_id AS bigint)) FROM sys.triggers g
              WHERE g.parent_id = t.object_id AND g.is_disabled = 0), ' ',
            (SELECT SUM(CAST(f.object_id AS bigint)) FROM sys.foreign_keys f
              WHERE f.referenced_object_id = t.object_id AND f.is_disabled = 0)) AS version
          FROM named t WHERE t.wanted = 1
          """;

  /**
   * The columns whose default is a sequence's next value, as the server spells it with and without
   * a schema.
   */
  static final String SEQUENCES =
      TABLES
          + """
          SELECT t.table_name, c.name AS column_name, s.name AS sequence_schema, q.name AS sequence_name,
            CAST(q.increment AS decimal(38)) AS step
          FROM named t
          JOIN sys.columns c ON c.object_id = t.object_id
          JOIN sys.default_constraints d ON d.object_id = c.default_object_id
          CROSS JOIN sys.sequences q
          JOIN sys.schemas s ON s.schema_id = q.schema_id
          WHERE t.wanted = 1 AND (
            CHARINDEX(CONCAT('NEXT VALUE FOR ', QUOTENAME(s.name), '.', QUOTENAME(q.name)), d.definition) > 0
            OR CHARINDEX(CONCAT('NEXT VALUE FOR ', QUOTENAME(q.name), ')'), d.definition) > 0)
          """;

  private SqlServerCatalog() {}
}
