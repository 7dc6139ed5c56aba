package dev.tideway.sources.mysql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Strings;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.sources.jdbc.CatalogQuery;
import dev.tideway.sources.jdbc.Sql;
import dev.tideway.sources.jdbc.SqlDialect;
import dev.tideway.sources.jdbc.WritableDialect;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** How to connect to MySQL, and its SQL. */
record MySqlDialect(ShardConfig shard) implements WritableDialect {
  private static final int SYNTAX_ERROR = 1064;

  /** Longer values are hashed one by one, as a function's result is limited to a packet. */
  private static final int SHORT_VALUE = 255;

  /**
   * NULL, range, truncation, bad value, character set, length, row size, signal, JSON and CHECK
   * errors.
   */
  private static final ImmutableSet<Integer> BAD_DATA =
      ImmutableSet.of(
          1048, 1118, 1264, 1265, 1267, 1270, 1271, 1292, 1364, 1366, 1367, 1406, 1416, 1526, 1644,
          3037, 3616, 3617, 3643, 3751, 1690, 3140, 3157, 3819, 3854, 3988);

  /** Unique and foreign keys. */
  private static final ImmutableSet<Integer> CONFLICT =
      ImmutableSet.of(1062, 1216, 1217, 1451, 1452, 1586, 1761, 1762);

  /**
   * Too many connections, a shutdown, a lock wait, a deadlock, a read-only spell and a killed
   * query.
   */
  private static final ImmutableSet<Integer> OUTAGE =
      ImmutableSet.of(1040, 1053, 1203, 1205, 1213, 1290, 1317, 1836);

  @Override
  public String url() {
    return "jdbc:mysql://" + shard.server() + "/" + URLEncoder.encode(shard.database(), UTF_8);
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put("connectTimeout", CONNECT_SECONDS + "000");
    properties.put("socketTimeout", CONNECT_SECONDS + "000");
    properties.putAll(shard.properties());
    // The binary protocol binds values, and gives a FLOAT with all of its digits.
    properties.put("useServerPrepStmts", "true");
    properties.put("emulateUnsupportedPstmts", "false");
    // The driver would take braces within a quoted name for JDBC's escapes.
    properties.put("processEscapeCodesForPrepStmts", "false");
    properties.put("enableEscapeProcessing", "false");
    properties.put("characterEncoding", "UTF-8");
    // Java's tables for other character sets lack some of the server's characters.
    properties.put("characterSetResults", "UTF-8");
    properties.put("tinyInt1isBit", "false");
    // A silent reconnect would go on without the transaction or the session's settings.
    properties.put("autoReconnect", "false");
    properties.put("autoReconnectForPools", "false");
    properties
        .keySet()
        .removeAll(
            List.of(
                "connectionCollation",
                "useAffectedRows",
                "maxRows",
                "padCharsWithSpace",
                "useCursorFetch"));
    return properties;
  }

  @Override
  public void setUp(Connection connection) throws SQLException {
    Sql.run(
        connection,
        "SET time_zone = '+00:00', sql_mode = 'STRICT_ALL_TABLES,NO_AUTO_VALUE_ON_ZERO,NO_ENGINE_SUBSTITUTION', sql_select_limit = 18446744073709551615, max_sort_length = 16384, sort_buffer_size = 33554432, lock_wait_timeout = 60, wait_timeout = 600");
  }

  @Override
  public String quote(String identifier) {
    return "`" + identifier.replace("`", "``") + "`";
  }

  @Override
  public List<SourceTable> readSchema(Connection connection) throws SQLException {
    boolean nullsZeroDates =
        shard
            .properties()
            .getOrDefault("zeroDateTimeBehavior", "")
            .replace("_", "")
            .equalsIgnoreCase("convertToNull");
    return MySqlCatalog.QUERIES.read(
        connection,
        shard.database(),
        versions(connection, List.of()),
        column -> MySqlTypes.of(column, nullsZeroDates),
        table -> "");
  }

  @Override
  public Map<String, String> versions(Connection connection, Collection<SourceTable> tables)
      throws SQLException {
    return MySqlCatalog.versions(
        connection, shard.database(), tables.stream().map(SourceTable::name).toList());
  }

  @Override
  public Optional<String> rowHash(List<SourceColumn> columns, int digits) {
    return Optional.of(
        columns.stream()
            .map(this::hashPart)
            .collect(joining(", ", "LEFT(SHA2(CONCAT_WS(',', ", "), 256), " + digits + ")")));
  }

  private String hashPart(SourceColumn column) {
    String name = "t." + quote(column.name());
    String text =
        switch (column.type().kind()) {
          // As text a FLOAT has only six digits.
          case FLOAT32, FLOAT64 -> "HEX(CAST(" + name + " + 0E0 AS BINARY))";
          case TEXT, JSON, BYTES ->
              column.type().capacity().size() > SHORT_VALUE
                  ? "SHA2(" + name + ", 256)"
                  : "HEX(CAST(" + name + " AS BINARY))";
          case INTEGER, DECIMAL, BOOLEAN, BITS, DATE, TIMESTAMP ->
              "HEX(CAST(" + name + " AS BINARY))";
        };
    return "IFNULL(" + text + ", '-')";
  }

  @Override
  public Map<String, String> logPosition(Connection connection) throws SQLException {
    List<CatalogQuery.CatalogRow> status;
    try {
      status = CatalogQuery.rows(connection, "SHOW BINARY LOG STATUS");
    } catch (SQLException e) {
      if (e.getErrorCode() != SYNTAX_ERROR) {
        throw e;
      }
      // Its name before 8.2.
      status = CatalogQuery.rows(connection, "SHOW MASTER STATUS");
    }
    if (status.isEmpty()) {
      throw new TidewayException("The server of " + shard + " keeps no binary log.");
    }
    Map<String, String> row = status.getFirst().fields();
    return Maps.filterKeys(row, Set.of("file", "position", "executed_gtid_set")::contains);
  }

  @Override
  public ErrorKind classify(SQLException error) {
    int code = error.getErrorCode();
    String state = Strings.nullToEmpty(error.getSQLState());
    // Data exceptions, and a trigger's SIGNAL with a number of its own.
    if (BAD_DATA.contains(code)
        || state.startsWith("22")
        || state.startsWith("45")
        || error.getClass().getSimpleName().equals("PacketTooBigException")) {
      return ErrorKind.BAD_DATA;
    }
    if (CONFLICT.contains(code)) {
      return ErrorKind.CONFLICT;
    }
    if (state.startsWith("28")) {
      return ErrorKind.LOGIN;
    }
    return OUTAGE.contains(code) || SqlDialect.isDisconnection(error)
        ? ErrorKind.OUTAGE
        : ErrorKind.OTHER;
  }

  /** The driver's signal to stream row by row. */
  @Override
  public int fetchSize(int rows) {
    return Integer.MIN_VALUE;
  }

  @Override
  public Optional<String> rowList(String rows) {
    return Optional.of("(" + rows + ")");
  }

  @Override
  public String slice(long skipped, int kept) {
    return " LIMIT " + kept + " OFFSET " + skipped;
  }

  @Override
  public Upsert upsert() {
    return new Upsert.Clause(MySqlDialect::onExistingKey, true);
  }

  private static String onExistingKey(List<String> key, List<String> columns) {
    return " ON DUPLICATE KEY UPDATE "
        + (columns.isEmpty()
            ? key.getFirst() + " = " + key.getFirst()
            : columns.stream()
                .map(column -> column + " = VALUES(" + column + ")")
                .collect(joining(", ")));
  }

  @Override
  public Optional<Switch> foreignKeyChecks() {
    return Optional.of(new Switch("SET foreign_key_checks = 0", "SET foreign_key_checks = 1"));
  }

  @Override
  public String whereOne(SourceTable table, String condition) {
    return " WHERE " + condition + " LIMIT 1";
  }

  @Override
  public boolean hasBackslashEscapes() {
    return true;
  }

  @Override
  public boolean isReadOnly(Connection connection) throws SQLException {
    return CatalogQuery.row(connection, "SELECT @@read_only AS refuses").flag("refuses");
  }

  @Override
  public long freeConnections(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection,
            "SELECT IF(@@max_user_connections > 0, @@max_user_connections, @@max_connections) - COUNT(*) AS free FROM information_schema.processlist WHERE @@max_user_connections = 0 OR user = SUBSTRING_INDEX(USER(), '@', 1)")
        .number("free");
  }

  /** AUTO_INCREMENT keeps ahead of every value that is written. */
  @Override
  public List<String> advanceSequences(Connection connection, List<SourceTable> tables) {
    return List.of();
  }

  @Override
  public boolean hasTable(Connection connection, String name) throws SQLException {
    return CatalogQuery.findsAny(
        connection,
        "SELECT 1 FROM information_schema.tables WHERE table_schema = ? AND table_name = ?",
        shard.database(),
        name);
  }

  @Override
  public CheckpointTypes checkpointTypes() {
    return new CheckpointTypes(
        "VARCHAR(%d)",
        "BIGINT", "BOOLEAN", " ENGINE=InnoDB DEFAULT CHARSET=utf8mb4 COLLATE=utf8mb4_bin", "");
  }

  /** LOCK TABLES would commit. */
  @Override
  public String lockTable(SourceTable table) {
    return "SELECT COUNT(*) FROM " + rowsOf(table) + " FOR UPDATE";
  }
}
