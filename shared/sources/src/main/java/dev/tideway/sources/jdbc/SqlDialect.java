package dev.tideway.sources.jdbc;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Everything in which one SQL database differs from the next, for one shard. */
public interface SqlDialect {
  /** What an error means for the work that met it. */
  enum ErrorKind {
    /** A row's own values are at fault. */
    BAD_DATA,
    /** A row conflicts with other rows, which may yet change. */
    CONFLICT,
    /** Time may cure it. */
    OUTAGE,
    /** The user or the password is wrong. */
    LOGIN,
    /** Anything else. It stops the work and rejects no row. */
    OTHER
  }

  /** A query with text parameters. */
  record Lookup(String sql, List<String> parameters) {}

  /** Seconds for each step of connecting, so that a dead or mute host is soon reported. */
  int CONNECT_SECONDS = 5;

  /** Holds no secret. */
  String url();

  /** The driver's properties: the user's, with those that exactness depends on in their place. */
  Map<String, String> properties();

  /** Run once on each new connection. */
  String sessionSetup();

  String quote(String identifier);

  /** The name in SQL of a table in the shard's own schema. */
  default String table(String name) {
    return quote(name);
  }

  default String table(SourceTable table) {
    return table.schema().isEmpty()
        ? table(table.name())
        : quote(table.schema()) + "." + quote(table.nameInSchema());
  }

  /** The table as the subject of a SELECT, an UPDATE or a DELETE. */
  default String rowsOf(SourceTable table) {
    return table(table);
  }

  /**
   * So many lower-case hex digits of a hash of these columns of t, which differs whenever a value
   * does.
   */
  String rowHash(List<SourceColumn> columns, int digits);

  Map<String, String> logPosition(Connection connection) throws SQLException;

  /** Whether the driver gave up a fetch that would not fit in memory. */
  default boolean isFetchTooLarge(SQLException error) {
    return false;
  }

  List<SourceTable> readSchema(Connection connection) throws SQLException;

  /**
   * By table, text that changes whenever its definition does. It covers at least these tables, or
   * all when none is given.
   */
  Map<String, String> versions(Connection connection, Collection<SourceTable> tables)
      throws SQLException;

  ErrorKind classify(SQLException error);

  /** Whether {@code (a, b) > (?, ?)} is answered from an index. */
  boolean seeksByRowValue();

  /** The fetch size that streams a result, given how many rows would fit the memory budget. */
  int fetchSize(int rows);

  /** The right side of {@code (a, b) IN}, from rows such as {@code (?, ?)}. */
  String rowList(String rows);

  /** An INSERT of rows such as {@code (?, ?), (?, ?)}. All names are quoted. */
  String insert(String table, List<String> columns, String rows);

  /** Follows an INSERT, and updates {@code columns} where the key exists. */
  String onExistingKey(List<String> key, List<String> columns);

  /** Whether {@link #onExistingKey} also fires on a table's other unique indexes. */
  boolean upsertFiresOnAnyUniqueKey();

  /** Statements that turn a behaviour off, and on again. */
  record Switch(String off, String on) {}

  /** For the immediate checking of constraints that can be deferred. */
  Optional<Switch> deferrableChecks();

  Switch foreignKeyChecks();

  Optional<Switch> triggers();

  /**
   * Follows the table in an UPDATE or a DELETE, and its SET, so that one row that meets the
   * condition is changed.
   */
  String whereOne(SourceTable table, String condition);

  /** Whether a backslash escapes within a plain string literal, and double quotes make one too. */
  boolean hasBackslashEscapes();

  /** A query for one boolean: whether the server refuses writes. */
  String readOnlyQuery();

  /** A query for {@code free}: how many more connections the user could open. */
  String freeConnectionsQuery();

  /** Returns a line for each sequence that it moved. */
  List<String> advanceSequences(Connection connection, List<SourceTable> tables)
      throws SQLException;

  /** The GRANT statements that {@link #advanceSequences} lacks. */
  default List<String> missingSequenceGrants(Connection connection, List<SourceTable> tables)
      throws SQLException {
    return List.of();
  }

  /** A query that gives a row when the table exists. */
  Lookup tableExists(String name);

  /** Follows a CREATE TABLE, so that the table has transactions and compares its text exactly. */
  String tableOptions();
}
