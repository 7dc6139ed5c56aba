package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * The statements that some work has prepared lately. Preparing one for a thousand rows costs as
 * much as running it.
 */
final class StatementCache implements AutoCloseable {
  private static final int MAX_OPEN = 6;

  private final Connection connection;
  private final Map<String, PreparedStatement> open = new LinkedHashMap<>(MAX_OPEN, 1, true);

  StatementCache(Connection connection) {
    this.connection = connection;
  }

  Connection connection() {
    return connection;
  }

  PreparedStatement statement(String sql) throws SQLException {
    PreparedStatement statement = open.get(sql);
    if (statement == null) {
      keepAtMost(MAX_OPEN - 1);
      statement = connection.prepareStatement(sql);
      open.put(sql, statement);
    }
    return statement;
  }

  private void keepAtMost(int count) throws SQLException {
    while (open.size() > count) {
      requireNonNull(open.remove(open.keySet().iterator().next())).close();
    }
  }

  @Override
  public void close() throws SQLException {
    keepAtMost(0);
  }
}
