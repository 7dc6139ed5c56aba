package dev.tideway.sources.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.sources.jdbc.SchemaQueries;
import dev.tideway.sources.jdbc.SqlDialect;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** How to connect to PostgreSQL, and its SQL. */
record PostgreSqlDialect(ShardConfig shard) implements SqlDialect {
  private static final int DEFAULT_PORT = 5432;

  /** Foreign key, unique, exclusion and restrict violations. */
  private static final ImmutableSet<String> CONFLICT =
      ImmutableSet.of("23503", "23505", "23P01", "23001");

  /** Data exceptions, other constraints, a trigger's RAISE, and a value too large to index. */
  private static final ImmutableList<String> BAD_DATA =
      ImmutableList.of("22", "23", "P0001", "54000");

  /**
   * Connection, rollback, resources, intervention, lock timeout, a read-only spell and an idle
   * timeout.
   */
  private static final ImmutableList<String> OUTAGE =
      ImmutableList.of("08", "40", "53", "57", "55P03", "25006", "25P03");

  private static final String OF_SCHEMA =
      " JOIN pg_namespace n ON n.oid = c.relnamespace AND n.nspname = ? ";

  private static final SchemaQueries SCHEMA =
      new SchemaQueries(
          """
      SELECT c.relname AS table_name, true AS transactional,
        c.relkind = 'r' AND c.relhassubclass AS inherited,
        CASE WHEN c.reltuples > 0 THEN c.reltuples::bigint
          ELSE pg_relation_size(c.oid) / 100 END AS estimated_rows
      FROM pg_class c"""
              + OF_SCHEMA
              + "WHERE c.relkind IN ('r', 'p')",
          """
      WITH RECURSIVE base (oid, base_oid, modifier) AS (
        SELECT oid, oid, -1 FROM pg_type WHERE typtype <> 'd'
        UNION ALL
        SELECT d.oid, b.base_oid, GREATEST(d.typtypmod, b.modifier)
        FROM pg_type d JOIN base b ON b.oid = d.typbasetype)
      SELECT c.relname AS table_name, a.attname AS column_name,
        format_type(a.atttypid, a.atttypmod) AS type_name, format_type(t.oid, -1) AS cast_name,
        CASE WHEN t.typtype = 'e' THEN 'enum'
          WHEN t.typnamespace = 'pg_catalog'::regnamespace THEN t.typname ELSE '' END AS base_type,
        GREATEST(a.atttypmod, b.modifier) AS modifier, NOT a.attnotnull AS nullable,
        a.attgenerated <> '' AS is_generated, a.atthasdef OR a.attidentity <> '' AS has_default,
        COALESCE(l.collisdeterministic, true) AS exact_collation
      FROM pg_class c"""
              + OF_SCHEMA
              + """
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
      JOIN base b ON b.oid = a.atttypid JOIN pg_type t ON t.oid = b.base_oid
      LEFT JOIN pg_collation l ON l.oid = a.attcollation
      WHERE c.relkind IN ('r', 'p') ORDER BY a.attnum
      """,
          """
      SELECT c.relname AS table_name, i.indexrelid::regclass::text AS key_name,
        a.attname AS column_name, i.indisprimary AS is_primary,
        i.indpred IS NOT NULL OR i.indexprs IS NOT NULL OR NOT i.indisvalid AS is_partial
      FROM pg_class c"""
              + OF_SCHEMA
              + """
      JOIN pg_index i ON i.indrelid = c.oid AND i.indisunique
      JOIN unnest(i.indkey) WITH ORDINALITY k (number, place) ON k.place <= i.indnkeyatts
      LEFT JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.number
      ORDER BY key_name, k.place
      """,
          """
      SELECT c.relname AS table_name, f.conname AS key_name, a.attname AS column_name,
        p.relname AS parent_table, b.attname AS parent_column,
        f.confdeltype NOT IN ('a', 'r') AS cascades
      FROM pg_class c"""
              + OF_SCHEMA
              + """
      JOIN pg_constraint f ON f.conrelid = c.oid AND f.contype = 'f'
      JOIN pg_class p ON p.oid = f.confrelid AND p.relnamespace = n.oid
      JOIN unnest(f.conkey, f.confkey) WITH ORDINALITY k (own, referenced, place) ON true
      JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum = k.own
      JOIN pg_attribute b ON b.attrelid = p.oid AND b.attnum = k.referenced
      ORDER BY key_name, k.place
      """);

  private String schema() {
    return shard.namespace().isEmpty()
        ? shard.properties().getOrDefault("currentSchema", "public")
        : shard.namespace();
  }

  @Override
  public String driverClass() {
    return "org.postgresql.Driver";
  }

  @Override
  public String url() {
    return "jdbc:postgresql://"
        + shard.host()
        + ":"
        + shard.port().orElse(DEFAULT_PORT)
        + "/"
        + URLEncoder.encode(shard.database(), UTF_8);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put("ApplicationName", "tideway");
    properties.put("connectTimeout", String.valueOf(CONNECT_SECONDS));
    properties.put("socketTimeout", String.valueOf(CONNECT_SECONDS));
    properties.put("tcpKeepAlive", "true");
    properties.putAll(shard.properties());
    // Values are read as the server's text, and bound rather than spliced in.
    properties.put("binaryTransfer", "false");
    properties.put("preferQueryMode", "extended");
    properties.put("autosave", "never");
    return properties;
  }

  /** With row security off, a policy that would hide rows is an error. */
  @Override
  public String sessionSetup() {
    return "SET TIME ZONE 'UTC'; SET extra_float_digits = 3; SET row_security = off; SET lock_timeout = '60s'; SET idle_in_transaction_session_timeout = '10min'";
  }

  @Override
  public String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

  @Override
  public String table(String name) {
    return quote(schema()) + "." + quote(name);
  }

  @Override
  public String rowsOf(SourceTable table) {
    return (table.inherited() ? "ONLY " : "") + table(table.name());
  }

  @Override
  public List<SourceTable> readSchema(Connection connection) throws SQLException {
    return SCHEMA.read(connection, schema(), PostgreSqlTypes::of);
  }

  @Override
  public ErrorKind classify(SQLException error) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (CONFLICT.contains(state)) {
      return ErrorKind.CONFLICT;
    }
    if (BAD_DATA.stream().anyMatch(state::startsWith)) {
      return ErrorKind.BAD_DATA;
    }
    // The driver gives 08004 when the server wants a password and there is none.
    if (state.startsWith("28") || state.equals("08004")) {
      return ErrorKind.LOGIN;
    }
    return OUTAGE.stream().anyMatch(state::startsWith) ? ErrorKind.OUTAGE : ErrorKind.OTHER;
  }

  @Override
  public boolean seeksByRowValue() {
    return true;
  }

  @Override
  public int fetchSize(int rows) {
    return rows;
  }

  @Override
  public String rowList(String rows) {
    return "(VALUES " + rows + ")";
  }

  @Override
  public String insert(String table, List<String> columns, String rows) {
    return "INSERT INTO "
        + table
        + " ("
        + String.join(", ", columns)
        + ") OVERRIDING SYSTEM VALUE VALUES "
        + rows;
  }

  @Override
  public String onExistingKey(List<String> key, List<String> columns) {
    return " ON CONFLICT ("
        + String.join(", ", key)
        + ") DO "
        + (columns.isEmpty()
            ? "NOTHING"
            : columns.stream()
                .map(column -> column + " = EXCLUDED." + column)
                .collect(joining(", ", "UPDATE SET ", "")));
  }

  @Override
  public boolean upsertFiresOnAnyUniqueKey() {
    return false;
  }

  /** A constraint that objected only at commit could not name the row. */
  @Override
  public List<String> transactionSetup() {
    return List.of("SET CONSTRAINTS ALL IMMEDIATE");
  }

  @Override
  public String readOnlyQuery() {
    return "SELECT current_setting('transaction_read_only') = 'on'";
  }

  @Override
  public Lookup tableExists(String name) {
    return new Lookup(
        "SELECT true FROM pg_tables WHERE schemaname = ? AND tablename = ?",
        List.of(schema(), name));
  }

  @Override
  public String tableOptions() {
    return "";
  }
}
