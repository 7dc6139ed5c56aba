package dev.tideway.sources.sqlserver;

import com.google.common.collect.ImmutableSet;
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
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** How to connect to SQL Server, and its SQL. */
record SqlServerDialect(ShardConfig shard) implements WritableDialect {
  /** A request takes 2,100, some of which are the driver's own. */
  private static final int MAX_PARAMETERS = 2000;

  /** Longer chains of OR take the optimizer longer than they save. */
  private static final int MAX_KEYS = 250;

  private static final String BINARY_COLLATION = " COLLATE Latin1_General_BIN2";

  /** Overflow, row size, rule, NULL, key size, CLR value, division and length errors. */
  private static final ImmutableSet<Integer> BAD_DATA =
      ImmutableSet.of(220, 232, 511, 513, 515, 1946, 2628, 6522, 8115, 8134, 8152);

  /** From here on, numbers are for RAISERROR, by which a trigger objects. */
  private static final int FIRST_RAISED = 50_000;

  /** Stands for both a foreign key and a CHECK constraint. */
  private static final int CONSTRAINT = 547;

  private static final ImmutableSet<Integer> CONFLICT = ImmutableSet.of(CONSTRAINT, 2601, 2627);
  private static final ImmutableSet<Integer> LOGIN =
      ImmutableSet.of(18452, 18456, 18486, 18487, 18488);

  /**
   * A killed session, no memory, locks or space, a replica's refusal, a deadlock, a lock wait, a
   * read-only spell, a shutdown, and what the driver itself holds to be transient.
   */
  private static final ImmutableSet<Integer> OUTAGE =
      ImmutableSet.of(
          596, 701, 976, 983, 1105, 1204, 1205, 1222, 3906, 4060, 4221, 6005, 9002, 10928, 10929,
          40020, 40143, 40166, 40197, 40501, 40540, 40613, 42108, 42109, 49918, 49919, 49920);

  private String schema() {
    return shard.namespace().isEmpty() ? "dbo" : shard.namespace();
  }

  @Override
  public String url() {
    return "jdbc:sqlserver://" + shard.server();
  }

  @Override
  public Map<String, String> properties() {
    Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    properties.put("applicationName", "tideway");
    properties.put("loginTimeout", String.valueOf(CONNECT_SECONDS));
    properties.put("socketTimeout", CONNECT_SECONDS + "000");
    // Drivers before 10.2 would not encrypt unasked.
    properties.put("encrypt", "true");
    properties.putAll(shard.properties());
    properties.put("databaseName", shard.database());
    properties.put("sendStringParametersAsUnicode", "true");
    properties.put("responseBuffering", "adaptive");
    // A bulk copy would pass by constraints and triggers.
    properties.put("useBulkCopyForBatchInsert", "false");
    // A silent reconnect would go on without the transaction.
    properties.put("connectRetryCount", "0");
    return properties;
  }

  /**
   * A server's own defaults could end a transaction at any error, cut text without one, or hide
   * counts. A table with an indexed view or computed column takes writes only under the last
   * settings.
   */
  @Override
  public void setUp(Connection connection) throws SQLException {
    Sql.run(
        connection,
        "SET XACT_ABORT OFF; SET NOCOUNT OFF; SET TEXTSIZE 2147483647; SET LOCK_TIMEOUT 60000;"
            + " SET ANSI_WARNINGS, ANSI_PADDING, ANSI_NULLS, CONCAT_NULL_YIELDS_NULL ON;"
            + " SET QUOTED_IDENTIFIER ON; SET NUMERIC_ROUNDABORT OFF");
  }

  @Override
  public String quote(String identifier) {
    return "[" + identifier.replace("]", "]]") + "]";
  }

  @Override
  public String table(String name) {
    return quote(schema()) + "." + quote(name);
  }

  @Override
  public List<SourceTable> readSchema(Connection connection) throws SQLException {
    return SqlServerCatalog.QUERIES.read(
        connection,
        shard.namespace(),
        versions(connection, List.of()),
        SqlServerTypes::of,
        concealments(connection));
  }

  /**
   * No user is exempt from a filter, and only one who may view definitions sees that there is one.
   */
  private UnaryOperator<String> concealments(Connection connection) throws SQLException {
    if (!CatalogQuery.row(connection, SqlServerCatalog.SEES_DEFINITIONS).flag("held")) {
      return table ->
          "may have a security policy that hides rows, which the user cannot find out. Give it: GRANT VIEW DEFINITION";
    }
    var filters = CatalogQuery.byTable(connection, SqlServerCatalog.FILTERS, shard.namespace());
    return table ->
        filters.getOrDefault(table, List.of()).stream()
            .map(policy ->
                "has a security policy, which may hide rows from the user. Where no application relies on it, as in a restored backup, run: ALTER SECURITY POLICY %s.%s WITH (STATE = OFF)"
                    .formatted(
                        quote(policy.text("policy_schema")), quote(policy.text("policy_name"))))
            .findFirst()
            .orElse("");
  }

  @Override
  public Map<String, String> versions(Connection connection, Collection<SourceTable> tables)
      throws SQLException {
    return CatalogQuery.versions(
        connection, SqlServerCatalog.VERSIONS, shard.namespace(), "t.own_name", "?", tables);
  }

  /** Some collations sort aa after z. */
  @Override
  public Optional<String> rowHash(List<SourceColumn> columns, int digits) {
    String hex = "CONVERT(varchar(64), HASHBYTES('SHA2_256', %s), 2)";
    List<String> parts =
        columns.stream()
            .map(column ->
                "ISNULL("
                    + hex.formatted("CAST(t." + quote(column.name()) + " AS varbinary(max))")
                    + ", '-')")
            .toList();
    String all =
        NestedHash.of(parts, some -> hex.formatted("CONCAT('', " + String.join(", ", some) + ")"));
    return Optional.of("LOWER(LEFT(" + all + ", " + digits + "))" + BINARY_COLLATION)
        .filter(_ -> JdbcType.areSmall(columns));
  }

  @Override
  public Map<String, String> logPosition(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection, "SELECT log_end_lsn AS lsn FROM sys.dm_db_log_stats(DB_ID())")
        .fields();
  }

  @Override
  public ErrorKind classify(SQLException error) {
    int code = error.getErrorCode();
    // The keyword is the same in every language.
    boolean check =
        code == CONSTRAINT && String.valueOf(error.getMessage()).matches("(?s).*\\bCHECK\\b.*");
    if (check || BAD_DATA.contains(code) || code >= FIRST_RAISED) {
      return ErrorKind.BAD_DATA;
    }
    if (CONFLICT.contains(code)) {
      return ErrorKind.CONFLICT;
    }
    if (OUTAGE.contains(code) || SqlDialect.isDisconnection(error)) {
      return ErrorKind.OUTAGE;
    }
    return LOGIN.contains(code) ? ErrorKind.LOGIN : ErrorKind.OTHER;
  }

  @Override
  public boolean permits(Connection connection, SourceTable table, String privilege, String probe)
      throws SQLException {
    return has(connection, table(table), privilege);
  }

  private static boolean has(Connection connection, String object, String privilege)
      throws SQLException {
    return CatalogQuery.row(
            connection, "SELECT HAS_PERMS_BY_NAME(?, 'OBJECT', ?) AS held", object, privilege)
        .flag("held");
  }

  @Override
  public int maxKeys(int columns) {
    return Math.min(MAX_KEYS, MAX_PARAMETERS / columns);
  }

  @Override
  public Upsert upsert() {
    return new Upsert.Merge("SELECT 1 AS one", ";");
  }

  @Override
  public Locking locking() {
    return new Locking(" WITH (UPDLOCK, ROWLOCK)", "");
  }

  @Override
  public String lockTable(SourceTable table) {
    return "SELECT COUNT(*) FROM " + rowsOf(table) + " WITH (TABLOCK, UPDLOCK, HOLDLOCK)";
  }

  @Override
  public boolean releasesSavepoints() {
    return false;
  }

  /** It can be on for only one table at a time. */
  @Override
  public Optional<Switch> numbering(SourceTable table) {
    String set = "SET IDENTITY_INSERT " + table(table);
    return Optional.of(new Switch(set + " ON", set + " OFF"));
  }

  @Override
  public String onlyOne() {
    return "TOP (1) ";
  }

  @Override
  public String whereOne(SourceTable table, String condition) {
    return " WHERE " + condition;
  }

  @Override
  public boolean isReadOnly(Connection connection) throws SQLException {
    return CatalogQuery.row(
            connection,
            "SELECT CAST(DATABASEPROPERTYEX(DB_NAME(), 'Updateability') AS nvarchar(128)) AS mode")
        .text("mode")
        .equals("READ_ONLY");
  }

  /** An identity keeps ahead of every value that is written. */
  @Override
  public List<String> advanceSequences(Connection connection, List<SourceTable> tables)
      throws SQLException {
    return Sequence.advance(connection, this, sequences(connection, tables));
  }

  private List<Sequence> sequences(Connection connection, List<SourceTable> tables)
      throws SQLException {
    var uses = CatalogQuery.byTable(connection, SqlServerCatalog.SEQUENCES, shard.namespace());
    List<Sequence> sequences = new ArrayList<>();
    for (SourceTable table : tables) {
      for (CatalogQuery.CatalogRow use : uses.getOrDefault(table.name(), List.of())) {
        String name = quote(use.text("sequence_schema")) + "." + quote(use.text("sequence_name"));
        sequences.add(
            new Sequence(
                name,
                new BigDecimal(use.text("step")),
                table,
                use.text("column_name"),
                "SELECT NEXT VALUE FOR " + name + " AS drawn",
                next -> "ALTER SEQUENCE " + name + " RESTART WITH " + next));
      }
    }
    return sequences;
  }

  @Override
  public List<String> missingSequenceGrants(Connection connection, List<SourceTable> tables)
      throws SQLException {
    List<String> missing = new ArrayList<>();
    for (SourceTable table : tables) {
      if (table.columns().stream().anyMatch(SourceColumn::insertOnly)
          && !has(connection, table(table), "ALTER")) {
        missing.add("GRANT ALTER ON " + table(table));
      }
    }
    for (Sequence sequence : sequences(connection, tables)) {
      if (!has(connection, sequence.name(), "ALTER")
          || !has(connection, sequence.name(), "UPDATE")) {
        missing.add("GRANT ALTER, UPDATE ON " + sequence.name());
      }
    }
    return missing;
  }

  @Override
  public boolean hasTable(Connection connection, String name) throws SQLException {
    return CatalogQuery.findsAny(
        connection,
        "SELECT 1 FROM sys.tables t JOIN sys.schemas s ON s.schema_id = t.schema_id WHERE s.name = ? AND t.name = ?",
        schema(),
        name);
  }

  @Override
  public CheckpointTypes checkpointTypes() {
    return new CheckpointTypes("nvarchar(%d)" + BINARY_COLLATION, "bigint", "bit", "", "");
  }
}
