package dev.tideway.sources.jdbc;

import com.google.common.base.Strings;
import com.google.common.base.Throwables;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLRecoverableException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Everything in which reading one SQL database differs from the next, for one shard. The defaults
 * are standard SQL.
 */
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

  /** Seconds for each step of connecting, so that a dead or mute host is soon reported. */
  int CONNECT_SECONDS = 5;

  /** For a shard that has none of its own. Holds no secret. */
  String url();

  /** The driver's properties: the user's, with those that exactness depends on in their place. */
  Map<String, String> properties();

  /** Run once on each new connection. */
  void setUp(Connection connection) throws SQLException;

  default String quote(String identifier) {
    return '"' + identifier.replace("\"", "\"\"") + '"';
  }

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
   * does. Empty when the database cannot compute one.
   */
  Optional<String> rowHash(List<SourceColumn> columns, int digits);

  Map<String, String> logPosition(Connection connection) throws SQLException;

  /** Whether the driver gave up a fetch that would not fit in memory. */
  default boolean isFetchTooLarge(SQLException error) {
    return false;
  }

  List<SourceTable> readSchema(Connection connection) throws SQLException;

  /** Whether no two rows can have the key that {@link #readSchema} gives their table. */
  default boolean enforcesKeys() {
    return true;
  }

  ErrorKind classify(SQLException error);

  /** Whether the connection broke or was never made, in the words that all drivers share. */
  static boolean isDisconnection(SQLException error) {
    return Strings.nullToEmpty(error.getSQLState()).startsWith("08")
        || error instanceof SQLRecoverableException
        || Throwables.getRootCause(error) instanceof IOException;
  }

  /** Whether {@code (a, b) > (?, ?)} is answered from an index. */
  default boolean seeksByRowValue() {
    return false;
  }

  /** The fetch size that streams a result, given how many rows would fit the memory budget. */
  default int fetchSize(int rows) {
    return rows;
  }

  /**
   * The right side of {@code (a, b) IN}, from rows such as {@code (?, ?)}. Empty when there is no
   * such comparison.
   */
  default Optional<String> rowList(String rows) {
    return Optional.empty();
  }

  /** How many keys of so many columns one statement may list. */
  default int maxKeys(int columns) {
    return Math.min(1000, 30_000 / columns);
  }

  /**
   * Follows an ORDER BY, and keeps some rows after the skipped ones. Empty when SQL cannot say so.
   */
  default String slice(long skipped, int kept) {
    return " OFFSET " + skipped + " ROWS FETCH NEXT " + kept + " ROWS ONLY";
  }

  /**
   * Whether the user has a privilege on a table. It changes nothing.
   *
   * @param probe a statement that needs the privilege and touches no row
   */
  boolean permits(Connection connection, SourceTable table, String privilege, String probe)
      throws SQLException;

  /**
   * Runs a statement, and says whether it met no error that is a {@code denial}. Any other refusal
   * is about the statement.
   */
  default boolean passes(Connection connection, String sql, Predicate<SQLException> denial)
      throws SQLException {
    try {
      Sql.run(connection, sql);
      return true;
    } catch (SQLException e) {
      if (classify(e) == ErrorKind.OUTAGE) {
        throw e;
      }
      return !denial.test(e);
    }
  }

  /** Whether the server refuses writes. */
  boolean isReadOnly(Connection connection) throws SQLException;

  /** How many more connections the user could open, as far as the server tells. */
  default long freeConnections(Connection connection) throws SQLException {
    int limit = connection.getMetaData().getMaxConnections();
    return limit > 0 ? limit - 1 : Integer.MAX_VALUE;
  }
}
