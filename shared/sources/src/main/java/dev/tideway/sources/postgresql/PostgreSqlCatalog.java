package dev.tideway.sources.postgresql;

import dev.tideway.sources.jdbc.SchemaQueries;

/**
 * The queries that describe a PostgreSQL database. Their parameter is the one schema to read; empty
 * for all.
 */
final class PostgreSqlCatalog {
  /**
   * Each table, under the name by which Tideway knows it, and whether it is among those asked for.
   */
  private static final String TABLES =
      """
      WITH RECURSIVE named AS (
        SELECT c.*, c.oid AS id, h.own_schema, s.other_schema, concat_ws('.', NULLIF(s.other_schema, ''), c.relname) AS table_name,
          given.name IN ('', n.nspname) AND n.nspname !~ '^(pg_|information_schema$)' AS wanted
        FROM (SELECT CAST(? AS text) AS name) given, pg_class c
        JOIN pg_namespace n ON n.oid = c.relnamespace,
        LATERAL (SELECT COALESCE(NULLIF(given.name, ''), 'public') AS own_schema) h,
        LATERAL (SELECT CASE WHEN n.nspname = h.own_schema THEN '' ELSE n.nspname::text END AS other_schema) s
        WHERE c.relkind IN ('r', 'p'))
      """;

  static final SchemaQueries QUERIES =
      new SchemaQueries(
          TABLES
              + """
              SELECT c.table_name, c.other_schema,
                c.relkind = 'r' AND c.relhassubclass AS inherited,
                CASE WHEN c.relispartition THEN
                  (SELECT table_name FROM named WHERE id = pg_partition_root(c.id)) END AS partition_of,
                (SELECT sum(CASE WHEN reltuples > 0 THEN reltuples::bigint ELSE pg_relation_size(oid) / 100 END)
                  FROM pg_class WHERE relkind = 'r' AND oid = ANY (
                    ARRAY(SELECT relid::oid FROM pg_partition_tree(c.id)) || c.id)) AS estimated_rows
              FROM named c WHERE c.wanted
              """,
          TABLES
              + """
              , base (oid, base_oid, modifier) AS (
                SELECT oid, oid, -1 FROM pg_type WHERE typtype <> 'd'
                UNION ALL
                SELECT d.oid, b.base_oid, GREATEST(d.typtypmod, b.modifier)
                FROM pg_type d JOIN base b ON b.oid = d.typbasetype),
              resolved AS (
                SELECT b.oid, b.modifier, t.oid AS base_oid, t.typdelim,
                  CASE WHEN t.typlen = -1 THEN t.typelem END AS element,
                  CASE WHEN t.typtype = 'e' THEN 'enum'
                    WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname::text ELSE '' END AS base_type
                FROM base b JOIN pg_type t ON t.oid = b.base_oid)
              SELECT c.table_name, a.attname AS column_name, format_type(a.atttypid, a.atttypmod) AS type_name,
                format_type(t.base_oid, -1) AS cast_name, COALESCE(e.base_type, t.base_type) AS base_type,
                e.typdelim AS delimiter, GREATEST(a.atttypmod, t.modifier, e.modifier) AS modifier,
                NOT a.attnotnull AS nullable, a.attgenerated <> '' AS is_generated,
                a.atthasdef OR a.attidentity <> '' AS has_default, a.attidentity = 'a' AS insert_only,
                COALESCE(l.collisdeterministic, true) AS exact_collation, scale(1::money::numeric) AS money_scale
              FROM named c
              JOIN pg_attribute a ON a.attrelid = c.id AND a.attnum > 0 AND NOT a.attisdropped
              JOIN resolved t ON t.oid = a.atttypid
              LEFT JOIN resolved e ON e.oid = t.element AND t.base_type !~ 'vector$'
              LEFT JOIN pg_collation l ON l.oid = a.attcollation
              WHERE c.wanted ORDER BY a.attnum
              """,
          TABLES
              + """
              SELECT c.table_name, x.relname AS key_name, a.attname AS column_name,
                i.indisprimary AS is_primary, NOT i.indimmediate AS is_deferrable, i.indisunique AS is_unique,
                i.indpred IS NOT NULL OR i.indexprs IS NOT NULL OR NOT i.indisvalid OR m.amname <> 'btree' AS is_partial
              FROM named c
              JOIN pg_index i ON i.indrelid = c.id
                      JOIN pg_class x ON x.oid = i.indexrelid JOIN pg_am m ON m.oid = x.relam
                      JOIN unnest(i.indkey) WITH ORDINALITY k (number, place) ON k.place <= i.indnkeyatts
              LEFT JOIN pg_attribute a ON a.attrelid = c.id AND a.attnum = k.number
              WHERE c.wanted ORDER BY key_name, k.place
              """,
          TABLES
              + """
              SELECT c.table_name, f.conname AS key_name, a.attname AS column_name,
                p.table_name AS parent_table, b.attname AS parent_column,
                CASE WHEN f.confdeltype = 'c' THEN 'CASCADE' WHEN f.confdeltype IN ('n', 'd') THEN 'SET' END AS delete_rule,
                CASE WHEN f.confupdtype IN ('c', 'n', 'd') THEN 'SET' END AS update_rule
              FROM named c
              JOIN pg_constraint f ON f.conrelid = c.id AND f.contype = 'f'
              JOIN named p ON p.id = f.confrelid
              JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k (own, referenced, place) ON true
              JOIN pg_attribute a ON a.attrelid = c.id AND a.attnum = k.own
              JOIN pg_attribute b ON b.attrelid = p.id AND b.attnum = k.referenced
              WHERE c.wanted ORDER BY key_name, k.place
              """,
          TABLES
              +
"""
, code (table_name, routine_name, language, body) AS (
  SELECT c.table_name, ''::name, p.prolang, p.prosrc COLLATE "C" FROM named c
  JOIN pg_trigger g ON g.tgrelid = ANY (ARRAY(SELECT relid::oid FROM pg_partition_tree(c.id)) || c.id)
    AND NOT g.tgisinternal AND g.tgenabled <> 'D'
  JOIN pg_proc p ON p.oid = g.tgfoid WHERE c.wanted
  UNION
  SELECT c.table_name, '', NULL, pg_get_ruledef(r.oid) FROM named c
  JOIN pg_rewrite r ON r.ev_class = c.id AND r.ev_enabled <> 'D' WHERE c.wanted
  UNION
  SELECT c.table_name, p.proname, CASE WHEN p.provolatile = 'v' THEN p.prolang END, pg_get_functiondef(p.oid) COLLATE "C"
  FROM code c CROSS JOIN regexp_matches(c.body, '(\\w+)"{0,1}\\s*\\(', 'g') AS called (name)
  JOIN pg_proc p ON p.proname IN (called.name[1], lower(called.name[1])) AND p.prokind IN ('f', 'p')
    AND p.pronamespace <> 'pg_catalog'::regnamespace)
SELECT table_name, routine_name, body, (SELECT min(own_schema) FROM named) AS own_schema,
  language IN (SELECT oid FROM pg_language WHERE lanname NOT IN ('sql', 'plpgsql', 'internal')) AS is_opaque
FROM code
UNION ALL
SELECT '', relname, NULL, NULL, true FROM pg_class WHERE relkind IN ('v', 'f') AND oid >= 16384
""");

  /**
   * A catalog row gets a new xmin whenever it is changed. Foreign keys are triggers, and users'
   * routines are numbered from 16384.
   */
  static final String VERSIONS =
      TABLES
          +
"""
SELECT c.table_name, concat_ws(' ', c.id,
  (SELECT sum(xmin::text::bigint) FROM pg_attribute WHERE attrelid = c.id),
  (SELECT sum(xmin::text::bigint) FROM pg_index WHERE indrelid = c.id),
  (SELECT sum(xmin::text::bigint) FROM pg_trigger WHERE tgrelid = c.id),
  (SELECT sum(xmin::text::bigint) FROM pg_rewrite WHERE ev_class = c.id),
  CASE WHEN EXISTS (SELECT FROM pg_trigger WHERE tgrelid = c.id AND NOT tgisinternal)
    THEN (SELECT sum(xmin::text::bigint) FROM pg_proc WHERE oid >= 16384) END) AS version
FROM named c WHERE c.wanted
""";

  /** The tables whose policies apply to the user. */
  static final String SECURED =
      TABLES + "SELECT c.table_name FROM named c WHERE c.wanted AND row_security_active(c.id)";

  /** The integer columns that draw on a sequence, as an identity or through their default. */
  static final String SEQUENCES =
      TABLES
          +
"""
SELECT c.table_name, a.attname AS column_name, s.seqrelid::regclass::text AS sequence, s.seqincrement > 0 AS rises,
  has_sequence_privilege(s.seqrelid, 'SELECT') AND has_sequence_privilege(s.seqrelid, 'UPDATE') AS may_set
FROM named c JOIN pg_attribute a ON a.attrelid = c.id AND a.atttypid = ANY ('{int2,int4,int8,numeric}'::regtype[])
JOIN pg_sequence s ON s.seqrelid IN (
  SELECT objid FROM pg_depend
  WHERE classid = 'pg_class'::regclass AND refobjid = c.id AND refobjsubid = a.attnum
  UNION SELECT d.refobjid FROM pg_attrdef f
  JOIN pg_depend d ON d.classid = 'pg_attrdef'::regclass AND d.objid = f.oid
  WHERE f.adrelid = c.id AND f.adnum = a.attnum)
WHERE c.wanted
""";

  private PostgreSqlCatalog() {}
}
