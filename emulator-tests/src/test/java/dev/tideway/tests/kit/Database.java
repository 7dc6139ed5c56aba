package dev.tideway.tests.kit;

/** The source databases that the tests run on. */
public enum Database {
  MYSQL,
  POSTGRESQL;

  /** Tests write identifiers in double quotes. */
  public String sql(String text) {
    return this == MYSQL ? text.replaceAll("\"(\\w+)\"(?!:)", "`$1`") : text;
  }

  public <T> T pick(T forMySql, T forPostgreSql) {
    return this == MYSQL ? forMySql : forPostgreSql;
  }

  /** A table n(i) of the numbers from 1 on, for a FROM clause. */
  public String numbers(int count) {
    return pick(
        "(WITH RECURSIVE r (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM r WHERE i < "
            + count
            + ") SELECT i FROM r) n",
        "generate_series(1, " + count + ") n (i)");
  }
}
