package dev.tideway.sources.jdbc;

import dev.tideway.core.source.RowException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.util.HashSet;
import java.util.Set;

/** Turns some of a connection's checks off for a while, and always on again. */
final class Switches {
  private final Connection connection;
  private final SqlDialect dialect;
  private final Set<SqlDialect.Switch> off = new HashSet<>();
  private final Set<SqlDialect.Switch> forbidden = new HashSet<>();

  interface Work {
    void run() throws SQLException, RowException;
  }

  Switches(Connection connection, SqlDialect dialect) {
    this.connection = connection;
    this.dialect = dialect;
  }

  /** If not, the connection must not be used again. */
  boolean areAllOn() {
    return off.isEmpty();
  }

  /** False, with nothing done, when the user may not turn it off. */
  boolean runWithout(SqlDialect.Switch check, Work work) throws SQLException, RowException {
    if (off.contains(check)) {
      work.run();
      return true;
    }
    if (forbidden.contains(check)) {
      return false;
    }
    Savepoint before = connection.setSavepoint();
    try {
      new Sql(check.off()).execute(connection);
    } catch (SQLException refused) {
      connection.rollback(before);
      forbidden.add(check);
      return false;
    }
    off.add(check);
    try {
      work.run();
    } catch (SQLException | RowException e) {
      if (e instanceof SQLException error
          && dialect.classify(error) == SqlDialect.ErrorKind.OUTAGE) {
        throw e;
      }
      // After an error PostgreSQL takes nothing but a rollback.
      connection.rollback(before);
      turnOn(check, before);
      throw e;
    }
    turnOn(check, before);
    return true;
  }

  private void turnOn(SqlDialect.Switch check, Savepoint before) throws SQLException {
    new Sql(check.on()).execute(connection);
    off.remove(check);
    connection.releaseSavepoint(before);
  }
}
