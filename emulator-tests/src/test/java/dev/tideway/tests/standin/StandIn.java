package dev.tideway.tests.standin;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.io.Resources;
import com.google.common.reflect.Reflection;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.reflect.InvocationTargetException;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.DriverPropertyInfo;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.sql.Types;
import java.util.Locale;
import java.util.Properties;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A driver that answers a vendor's URLs from H2 in this JVM. It adds the vendor's catalog views,
 * error numbers and limits, and respells the few constructs that H2's mode lacks. It shows that
 * Tideway agrees with our reading of the vendor's manuals, not that the server does.
 */
public abstract class StandIn implements Driver {
  /** A column's name, and then its type. */
  private final String mode;

  private final String catalog;
  private final Pattern column;

  /** One connection's view of the vendor. */
  protected interface Session {
    /** H2's words for a statement. */
    String translate(String sql, boolean prepared) throws SQLException;
  }

  /**
   * @param catalog the resource that defines the vendor's views and functions
   * @param types a pattern for the vendor's types
   */
  protected StandIn(String mode, String catalog, String types) {
    this.mode = mode;
    this.catalog = catalog;
    this.column =
        Pattern.compile(
            "(?i)((?:[(,]|\\bADD)\\s*(?:\"[^\"]+\"|\\[[^]]+]|\\w+)\\s+)(%s)(?=[\\s,)]|$)"
                .formatted(types));
  }

  /** Null when the URL is not the vendor's. */
  protected abstract String database(String url, Properties properties);

  protected abstract Session session(Connection h2);

  /** H2's type for one of the vendor's. */
  protected abstract String storage(String declared);

  /** The error as the vendor would report it. */
  protected abstract SQLException error(SQLException h2);

  @Override
  public Connection connect(String url, Properties properties) throws SQLException {
    String database = database(url, properties);
    if (database == null) {
      return null;
    }
    Connection h2 = open(database);
    Session session = session(h2);
    return wrap(
        Connection.class, h2, (sql, prepared) -> session.translate(withDomains(h2, sql), prepared));
  }

  /** A database lasts for as long as a connection to it is open. */
  private Connection open(String database) throws SQLException {
    synchronized (StandIn.class) {
      Connection h2 =
          DriverManager.getConnection(
              "jdbc:h2:mem:%s;MODE=%s;NON_KEYWORDS=VALUE;LOCK_TIMEOUT=30000;OPTIMIZE_REUSE_RESULTS=FALSE"
                  .formatted(database, mode));
      try (Statement statement = h2.createStatement();
          ResultSet views = h2.getMetaData().getTables(null, null, "%", new String[] {"VIEW"})) {
        boolean isNew = true;
        while (views.next()) {
          isNew &= views.getString("TABLE_SCHEM").equalsIgnoreCase("INFORMATION_SCHEMA");
        }
        if (isNew) {
          statement.execute(
              Resources.toString(Resources.getResource(catalog), UTF_8)
                  .replace("@class", getClass().getName()));
        }
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
      return h2;
    }
  }

  /** Each declared type becomes a domain of that name, from which the views read it back. */
  private String withDomains(Connection h2, String sql) throws SQLException {
    if (!sql.matches("(?is)\\s*(CREATE|ALTER) TABLE.*")) {
      return sql;
    }
    StringBuilder changed = new StringBuilder();
    Matcher found = column.matcher(sql);
    while (found.find()) {
      String declared = found.group(2).toUpperCase(Locale.ROOT).replace(", ", ",");
      try (Statement statement = h2.createStatement()) {
        statement.execute(
            "CREATE DOMAIN IF NOT EXISTS PUBLIC.\":%s\" AS %s"
                .formatted(declared, storage(declared)));
      }
      found.appendReplacement(changed, "$1PUBLIC.\":" + declared + '"');
    }
    return found.appendTail(changed).toString();
  }

  private <T> T wrap(Class<T> type, Object real, Session session) {
    return Reflection.newProxy(
        type,
        (proxy, method, arguments) -> {
          String name = method.getName();
          if (name.equals("releaseSavepoint")) {
            throw new SQLFeatureNotSupportedException(name);
          }
          if (name.equals("equals")) {
            return System.identityHashCode(proxy) == System.identityHashCode(arguments[0]);
          }
          if (name.equals("setNull") && arguments[1].equals(Types.NULL)) {
            throw new SQLException("A NULL needs its type");
          }
          if (name.matches("prepareStatement|execute") && arguments != null) {
            arguments[0] = session.translate((String) arguments[0], type == Connection.class);
          }
          try {
            Object result = method.invoke(real, arguments);
            return result instanceof Statement
                ? wrap(method.getReturnType(), result, session)
                : result;
          } catch (InvocationTargetException e) {
            throw e.getCause() instanceof SQLException error
                ? error(requireNonNullElse(error.getNextException(), error))
                : e.getCause();
          }
        });
  }

  /** Applies pairs of a pattern and its replacement, in order. */
  protected static String respell(String sql, String... pairs) {
    String result = sql;
    for (int i = 0; i < pairs.length; i += 2) {
      result = result.replaceAll(pairs[i], pairs[i + 1]);
    }
    return result;
  }

  /** H2 would take it, and the vendor would not. */
  protected static void refuse(String sql, String pattern) throws SQLException {
    if (Pattern.compile(pattern).matcher(sql).find()) {
      throw new SQLException(
          "Not in this dialect: " + pattern + " in " + Ascii.truncate(sql, 300, "..."));
    }
  }

  @Override
  public boolean acceptsURL(String url) {
    return database(url, new Properties()) != null;
  }

  @Override
  public DriverPropertyInfo[] getPropertyInfo(String url, Properties properties) {
    return new DriverPropertyInfo[0];
  }

  @Override
  public int getMajorVersion() {
    return 1;
  }

  @Override
  public int getMinorVersion() {
    return 0;
  }

  @Override
  public boolean jdbcCompliant() {
    return false;
  }

  @Override
  public Logger getParentLogger() {
    return Logger.getGlobal();
  }
}
