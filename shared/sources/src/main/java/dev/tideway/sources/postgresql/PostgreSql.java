package dev.tideway.sources.postgresql;

import dev.tideway.sources.jdbc.JdbcDatabase;

/** Registers PostgreSQL. */
public final class PostgreSql extends JdbcDatabase {
  public PostgreSql() {
    super("postgresql", "org.postgresql.Driver", PostgreSqlDialect::new);
  }
}
