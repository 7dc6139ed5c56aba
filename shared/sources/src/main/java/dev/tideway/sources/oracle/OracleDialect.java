package dev.tideway.sources.oracle;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Lists;
import com.google.common.collect.Range;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.sources.jdbc.CatalogQuery;
import dev.tideway.sources.jdbc.JdbcType;
import dev.tideway.sources.jdbc.NestedHash;
import dev.tideway.sources.jdbc.Sequence;
import dev.tideway.sources.jdbc.Sql;
import dev.tideway.sources.jdbc.SqlDialect;
import dev.tideway.sources.jdbc.WritableDialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;

/** How to connect to Oracle, and its SQL. */
record OracleDialect(ShardConfig shard) implements WritableDialect {
  /** Not the driver's: among a connection file's properties it stands for the URL's tcp or tcps. */
  private static final String PROTOCOL = "protocol";

  /**
   * NULL, ROWID, overflow, precision, division, number, date, interval, CHECK, length, partition
   * and JSON errors, and a long text that is bound after a large object.
   */
  private static final ImmutableSet<Integer> BAD_DATA =
      ImmutableSet.of(
          1400, 1401, 1407, 1410, 1426, 1438, 1455, 1461, 1476, 1722, 1839, 1841, 1847, 1867, 1873,
          1874, 2290, 12899, 14300, 14400, 14402, 24816, 40441, 40473, 40587);

  /** Those of RAISE_APPLICATION_ERROR, by which a trigger objects. */
  private static final Range<Integer> RAISED = Range.closed(20_000, 20_999);

  /** Unique and foreign keys. */
  private static final ImmutableSet<Integer> CONFLICT = ImmutableSet.of(1, 2291, 2292);

  private static final ImmutableSet<Integer> LOGIN =
      ImmutableSet.of(1005, 1017, 1045, 17079, 28000, 28001);

  /**
   * Too many sessions, a killed or idle one, a lock wait, a deadlock, no memory or space, a start
   * or a shutdown, lost undo, a broken connection, a trigger's recompiled package, a listener's
   * refusal and a read-only spell.
   */
  private static final ImmutableSet<Integer> OUTAGE =
      ImmutableSet.of(
          18, 20, 28, 54, 60, 257, 1012, 1033, 1034, 1089, 1109, 1555, 1652, 1653, 1654, 1683, 1688,
          1691, 2391, 2396, 3113, 3114, 3135, 4021, 4031, 4068, 12170, 12505, 12514, 12516, 12518,
          12519, 12520, 12528, 12537, 12541, 16000, 17002, 17008, 17410, 30006, 30036);

  /** A table that the user may not see does not exist. */
  private static final ImmutableSet<Integer> DENIED = ImmutableSet.of(942, 1031, 41900);

  /** The name that the catalog has for one in SQL. */
  static String stored(String name) {
    return name.startsWith("\"")
        ? CharMatcher.is('"').trimFrom(name)
        : name.toUpperCase(Locale.ROOT);
  }

  /** Empty for the user's own. */
  String schema() {
    return stored(shard.namespace());
  }

  @Override
  public String url() {
    String protocol = Ascii.toLowerCase(shard.properties().getOrDefault(PROTOCOL, "tcp"));
    if (!protocol.matches("tcps?") || !shard.database().matches("[\\w.$#:-]+")) {
      throw new PreflightException(
          "For "
              + shard
              + ", dbName must be a service name, and the property protocol tcp or tcps.");
    }
    return "jdbc:oracle:thin:@" + protocol + "://" + shard.server() + "/" + shard.database();
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new HashMap<>();
    properties.put("v$session.program", "tideway");
    properties.put("oracle.net.CONNECT_TIMEOUT", CONNECT_SECONDS + "000");
    properties.put("oracle.jdbc.ReadTimeout", CONNECT_SECONDS + "000");
    properties.put("oracle.net.keepAlive", "true");
    properties.put("oracle.net.ssl_server_dn_match", "true");
    // A server that does not know this machine's time zone would refuse the login.
    properties.put("oracle.jdbc.timezoneAsRegion", "false");
    properties.putAll(shard.properties());
    properties.remove(PROTOCOL);
    // Otherwise a float travels as a decimal, which has no NaN and a narrower range.
    properties.put("SetFloatAndDoubleUseBinary", "true");
    properties.put("oracle.jdbc.continueBatchOnError", "false");
    return properties;
  }

  /**
   * The driver derives these from Java's locale. Under a linguistic order, ranges would not follow
   * an index.
   */
  @Override
  public void setUp(Connection connection) throws SQLException {
    Sql.run(connection, "ALTER SESSION SET TIME_ZONE = '+00:00'");
    Sql.run(
        connection,
        "ALTER SESSION SET NLS_SORT = BINARY NLS_COMP = BINARY NLS_CALENDAR = GREGORIAN NLS_NUMERIC_CHARACTERS = '.,'");
  }

  @Override
  public String table(String name) {
    return (schema().isEmpty() ? "" : quote(schema()) + ".") + quote(name);
  }

  @Override
  public List<SourceTable> readSchema(Connection connection) throws SQLException {
    return OracleCatalog.QUERIES.read(
        connection,
        schema(),
        versions(connection, List.of()),
        column -> OracleTypes.of(column, this),
        OraclePolicies.concealments(connection, this));
  }

  @Override
  public Map<String, String> versions(Connection connection, Collection<SourceTable> tables)
      throws SQLException {
    return CatalogQuery.versions(
        connection, OracleCatalog.VERSIONS, schema(), "o.object_name", "?", tables);
  }

  /** STANDARD_HASH takes any value but a large one. */
  @Override
  public Optional<String> rowHash(List<SourceColumn> columns, int digits) {
    String hex = "RAWTOHEX(STANDARD_HASH(%s, 'SHA256'))";
    List<String> parts =
        columns.stream()
            .map(column -> "t." + quote(column.name()))
            .map(name -> "NVL2(" + name + ", " + hex.formatted(name) + ", '-')")
            .toList();
    String all = NestedHash.of(parts, some -> hex.formatted(String.join(" || ", some)));
    return Optional.of("LOWER(SUBSTR(" + all + ", 1, " + digits + "))")
        .filter(_ -> JdbcType.areSmall(columns));
  }

  @Override
  public Map<String, String> logPosition(Connection connection) throws SQLException {
    String query = "SELECT current_scn AS scn FROM v$database";
    if (!passes(connection, query, OracleDialect::isDenial)) {
      throw new TidewayException(
          "The user of "
              + shard
              + " may not read the SCN. Give it: GRANT SELECT ON SYS.V_$DATABASE");
    }
    return CatalogQuery.row(connection, query).fields();
  }

  @Override
  public ErrorKind classify(SQLException error) {
    int code = error.getErrorCode();
    if (BAD_DATA.contains(code) || RAISED.contains(code)) {
      return ErrorKind.BAD_DATA;
    }
    if (CONFLICT.contains(code) || LOGIN.contains(code)) {
      return CONFLICT.contains(code) ? ErrorKind.CONFLICT : ErrorKind.LOGIN;
    }
    return OUTAGE.contains(code) || SqlDialect.isDisconnection(error)
        ? ErrorKind.OUTAGE
        : ErrorKind.OTHER;
  }

  static boolean isDenial(SQLException error) {
    return DENIED.contains(error.getErrorCode());
  }

  /** A standby cannot store a plan, and a query for no rows is as harmless. */
  @Override
  public boolean permits(Connection connection, SourceTable table, String privilege, String probe)
      throws SQLException {
    return passes(
        connection,
        (privilege.equals("SELECT") ? "" : "EXPLAIN PLAN FOR ") + probe,
        OracleDialect::isDenial);
  }

  @Override
  public Optional<String> rowList(String rows) {
    return Optional.of("(" + rows + ")");
  }

  @Override
  public Upsert upsert() {
    return new Upsert.Merge("SELECT 1 AS one FROM dual", "");
  }

  /** Oracle has no time limit for locks but this. */
  @Override
  public Locking locking() {
    return new Locking("", " FOR UPDATE WAIT 60");
  }

  @Override
  public boolean releasesSavepoints() {
    return false;
  }

  @Override
  public Optional<Switch> deferrableChecks() {
    return Optional.of(Switch.DEFERRAL);
  }

  @Override
  public String whereOne(SourceTable table, String condition) {
    return " WHERE " + condition + " AND ROWNUM = 1";
  }

  @Override
  public boolean isReadOnly(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection, "SELECT SYS_CONTEXT('USERENV', 'DATABASE_ROLE') AS database_role FROM dual")
        .text("database_role")
        .equals("PHYSICAL STANDBY");
  }

  @Override
  public List<String> advanceSequences(Connection connection, List<SourceTable> tables)
      throws SQLException {
    return Sequence.advance(connection, this, new OracleSequences(connection, this, tables).found);
  }

  @Override
  public List<String> missingSequenceGrants(Connection connection, List<SourceTable> tables)
      throws SQLException {
    return Lists.transform(
        new OracleSequences(connection, this, tables).hidden,
        name -> "GRANT SELECT, ALTER ON " + name);
  }

  @Override
  public boolean hasTable(Connection connection, String name) throws SQLException {
    return CatalogQuery.findsAny(
        connection,
        "SELECT 1 FROM all_tables WHERE owner = " + OracleCatalog.OWNER + " AND table_name = ?",
        schema(),
        name);
  }

  /** An empty id would be NULL. Ids are stripped, so none is a space. */
  @Override
  public CheckpointTypes checkpointTypes() {
    return new CheckpointTypes("VARCHAR2(%d CHAR)", "NUMBER(19)", "NUMBER(1)", "", " ");
  }
}
