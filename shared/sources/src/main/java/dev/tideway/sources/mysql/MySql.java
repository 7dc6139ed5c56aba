package dev.tideway.sources.mysql;

import dev.tideway.sources.jdbc.JdbcDatabase;

/** Registers MySQL. */
public final class MySql extends JdbcDatabase {
  public MySql() {
    super("mysql", "com.mysql.cj.jdbc.Driver", MySqlDialect::new);
  }
}
