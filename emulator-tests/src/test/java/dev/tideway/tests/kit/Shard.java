package dev.tideway.tests.kit;

import dev.tideway.localstack.SqlServer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;

/** One source database of a test, through plain JDBC. */
public record Shard(Database database, SqlServer server, String id, String name) {

  public Connection connect() throws SQLException {
    Connection connection = server.connect(name);
    try (Statement setup = connection.createStatement()) {
      setup.execute(
          database.pick(
              "SET time_zone = '+00:00', cte_max_recursion_depth = 100000000",
              "SET TIME ZONE 'UTC'"));
    }
    return connection;
  }

  public void execute(String sql) {
    executeVerbatim(database.sql(sql));
  }

  public void executeVerbatim(String sql) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement()) {
      statement.setEscapeProcessing(false);
      statement.execute(sql);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  /** Each row as its values' text, joined by commas. */
  public List<String> query(String sql) {
    return query(sql, ResultSet::getString);
  }

  public interface Cell {
    String text(ResultSet row, int column) throws SQLException;
  }

  public List<String> query(String sql, Cell cell) {
    try (Connection connection = connect();
        Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(database.sql(sql))) {
      return rows(result, cell);
    } catch (SQLException e) {
      throw new AssertionError(e);
    }
  }

  public static List<String> rows(ResultSet result, Cell cell) throws SQLException {
    List<String> rows = new ArrayList<>();
    while (result.next()) {
      StringJoiner row = new StringJoiner(",");
      for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
        row.add(cell.text(result, column));
      }
      rows.add(row.toString());
    }
    return rows;
  }

  public long count(String table) {
    return Long.parseLong(query("SELECT COUNT(*) FROM " + table).getFirst());
  }

  /** Large tables would otherwise fill the disk until the last test has ended. */
  void drop() {
    if (database == Database.MYSQL) {
      execute("SET lock_wait_timeout = 30; DROP DATABASE " + name);
    } else {
      new Shard(database, server, id, "postgres")
          .execute("DROP DATABASE " + name + " WITH (FORCE)");
    }
  }
}
