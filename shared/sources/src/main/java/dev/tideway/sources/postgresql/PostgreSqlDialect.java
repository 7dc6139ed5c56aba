package dev.tideway.sources.postgresql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.sources.jdbc.CatalogQuery;
import dev.tideway.sources.jdbc.Sql;
import dev.tideway.sources.jdbc.WritableDialect;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.postgresql.util.PSQLException;

/** How to connect to PostgreSQL, and its SQL. */
record PostgreSqlDialect(ShardConfig shard) implements WritableDialect {
  /** What one fetch may hold. It is above any row that a process with so much memory could copy. */
  private static final long MAX_FETCH_BYTES =
      Math.min(Runtime.getRuntime().maxMemory() / 5, 256 << 20);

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

  /** A replica runs no triggers, and foreign keys are triggers. */
  private static final Switch AS_REPLICA =
      new Switch(
          "SET LOCAL session_replication_role = replica",
          "SET LOCAL session_replication_role = DEFAULT");

  /** Empty when every schema is wanted. */
  private String onlySchema() {
    String current =
        Splitter.on(',')
            .trimResults()
            .splitToList(shard.properties().getOrDefault("currentSchema", ""))
            .getFirst();
    return shard.namespace().isEmpty() ? current : shard.namespace();
  }

  private String schema() {
    return onlySchema().isEmpty() ? "public" : onlySchema();
  }

  @Override
  public String url() {
    return "jdbc:postgresql://" + shard.server() + "/" + URLEncoder.encode(shard.database(), UTF_8);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put("ApplicationName", "tideway");
    properties.put("connectTimeout", String.valueOf(CONNECT_SECONDS));
    properties.put("socketTimeout", String.valueOf(CONNECT_SECONDS));
    properties.put("tcpKeepAlive", "true");
    properties.put("maxResultBuffer", Long.toString(MAX_FETCH_BYTES));
    properties.putAll(shard.properties());
    // Values are read as the server's text, and bound rather than spliced in.
    properties.put("binaryTransfer", "false");
    properties.put("preferQueryMode", "extended");
    properties.put("autosave", "never");
    return properties;
  }

  /** With row security off, a policy that would hide rows is an error. */
  @Override
  public void setUp(Connection connection) throws SQLException {
    Sql.run(
        connection,
        "SET TIME ZONE 'UTC'; SET extra_float_digits = 3; SET intervalstyle = iso_8601; SET bytea_output = hex; SET jit = off; SET row_security = off; SET lock_timeout = '60s'; SET idle_in_transaction_session_timeout = '10min'");
  }

  @Override
  public String table(String name) {
    return quote(schema()) + "." + quote(name);
  }

  @Override
  public String rowsOf(SourceTable table) {
    return (table.has(SourceTable.Trait.INHERITED) ? "ONLY " : "") + table(table);
  }

  @Override
  public List<SourceTable> readSchema(Connection connection) throws SQLException {
    return PostgreSqlCatalog.QUERIES.read(
        connection,
        onlySchema(),
        versions(connection, List.of()),
        PostgreSqlTypes::of,
        concealments(connection));
  }

  private UnaryOperator<String> concealments(Connection connection) throws SQLException {
    Set<String> secured =
        CatalogQuery.byTable(connection, PostgreSqlCatalog.SECURED, onlySchema()).keySet();
    return table ->
        secured.contains(table)
            ? "has row-level security, which may hide rows from the user. Give it BYPASSRLS with ALTER ROLE"
            : "";
  }

  @Override
  public Map<String, String> versions(Connection connection, Collection<SourceTable> tables)
      throws SQLException {
    return CatalogQuery.versions(
        connection,
        PostgreSqlCatalog.VERSIONS,
        onlySchema(),
        "c.relname",
        "CAST(? AS name)",
        tables);
  }

  @Override
  public Optional<String> rowHash(List<SourceColumn> columns, int digits) {
    return Optional.of(
        columns.stream()
            .map(column -> "t." + quote(column.name()))
            .collect(
                joining(
                    ", ",
                    "(left(encode(sha256(convert_to(ROW(",
                    ")::text, 'UTF8')), 'hex'), " + digits + ") COLLATE \"C\")")));
  }

  @Override
  public Map<String, String> logPosition(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection,
            "SELECT CASE WHEN pg_is_in_recovery() THEN pg_last_wal_replay_lsn() ELSE pg_current_wal_lsn() END AS lsn")
        .fields();
  }

  @Override
  public boolean isFetchTooLarge(SQLException error) {
    return Strings.nullToEmpty(error.getMessage()).contains("maxResultBuffer");
  }

  @Override
  public ErrorKind classify(SQLException error) {
    String state = Strings.nullToEmpty(error.getSQLState());
    if (isFetchTooLarge(error)) {
      return ErrorKind.OTHER;
    }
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
    if (OUTAGE.stream().anyMatch(state::startsWith)) {
      return ErrorKind.OUTAGE;
    }
    // A trigger may RAISE any code.
    boolean raised =
        error instanceof PSQLException server
            && server.getServerErrorMessage() != null
            && "exec_stmt_raise".equals(server.getServerErrorMessage().getRoutine());
    return raised ? ErrorKind.BAD_DATA : ErrorKind.OTHER;
  }

  @Override
  public boolean seeksByRowValue() {
    return true;
  }

  @Override
  public Optional<String> rowList(String rows) {
    return Optional.of("(VALUES " + rows + ")");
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
  public Upsert upsert() {
    return new Upsert.Clause(PostgreSqlDialect::onExistingKey, false);
  }

  private static String onExistingKey(List<String> key, List<String> columns) {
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
  public Optional<Switch> deferrableChecks() {
    return Optional.of(Switch.DEFERRAL);
  }

  @Override
  public Optional<Switch> foreignKeyChecks() {
    return Optional.of(AS_REPLICA);
  }

  @Override
  public Optional<Switch> triggers() {
    return Optional.of(AS_REPLICA);
  }

  /** A ctid is unique only within a partition. */
  @Override
  public String whereOne(SourceTable table, String condition) {
    return " WHERE (tableoid, ctid) IN (SELECT tableoid, ctid FROM "
        + rowsOf(table)
        + " WHERE "
        + condition
        + " LIMIT 1)";
  }

  @Override
  public boolean isReadOnly(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection, "SELECT current_setting('transaction_read_only') = 'on' AS refuses")
        .flag("refuses");
  }

  @Override
  public long freeConnections(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection,
            """
            SELECT LEAST(current_setting('max_connections')::int - current_setting('superuser_reserved_connections')::int - count(*),
              (SELECT NULLIF(rolconnlimit, -1) FROM pg_roles WHERE rolname = current_user) - count(*) FILTER (WHERE usename = current_user)) AS free
            FROM pg_stat_activity WHERE datname IS NOT NULL
            """)
        .number("free");
  }

  @Override
  public List<String> advanceSequences(Connection connection, List<SourceTable> tables)
      throws SQLException {
    var uses = CatalogQuery.byTable(connection, PostgreSqlCatalog.SEQUENCES, onlySchema());
    List<String> moved = new ArrayList<>();
    for (SourceTable table : tables) {
      for (CatalogQuery.CatalogRow use : uses.getOrDefault(table.name(), List.of())) {
        // The catalog gave the sequence's name quoted. One that was never called is about to give
        // its last value.
        String sql =
            "SELECT setval(CAST(? AS regclass), used) AS value FROM (SELECT %s(%s)::bigint AS used FROM %s) t, %s s WHERE used %s s.last_value OR (used = s.last_value AND NOT s.is_called)"
                .formatted(
                    use.flag("rises") ? "max" : "min",
                    quote(use.text("column_name")),
                    table(table),
                    use.text("sequence"),
                    use.flag("rises") ? ">" : "<");
        CatalogQuery.rows(connection, sql, use.text("sequence"))
            .forEach(row -> moved.add(use.text("sequence") + " to " + row.text("value")));
      }
    }
    return moved;
  }

  @Override
  public boolean hasTable(Connection connection, String name) throws SQLException {
    return CatalogQuery.findsAny(
        connection,
        "SELECT true FROM pg_tables WHERE schemaname = ? AND tablename = ?",
        schema(),
        name);
  }

  @Override
  public CheckpointTypes checkpointTypes() {
    return new CheckpointTypes("VARCHAR(%d)", "BIGINT", "BOOLEAN", "", "");
  }

  @Override
  public List<String> missingSequenceGrants(Connection connection, List<SourceTable> tables)
      throws SQLException {
    var uses = CatalogQuery.byTable(connection, PostgreSqlCatalog.SEQUENCES, onlySchema());
    return tables.stream()
        .flatMap(table -> uses.getOrDefault(table.name(), List.of()).stream())
        .filter(use -> !use.flag("may_set"))
        .map(use -> "GRANT SELECT, UPDATE ON SEQUENCE " + use.text("sequence"))
        .toList();
  }
}
