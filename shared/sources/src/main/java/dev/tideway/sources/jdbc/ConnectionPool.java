package dev.tideway.sources.jdbc;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Throwables;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.pool.HikariPool;
import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.ShardConfig;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A shard's connections, and the meaning of their errors. Nothing connects before the first use.
 */
final class ConnectionPool implements AutoCloseable {
  private static final Duration BORROW_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(30);

  /** A server that says nothing for this long counts as gone. */
  private static final Duration SILENCE_LIMIT = Duration.ofMinutes(5);

  private final ShardConfig shard;
  private final SqlDialect dialect;
  private final int size;
  private @Nullable HikariDataSource pool;

  interface Work<T> {
    T run(Connection connection) throws SQLException;
  }

  ConnectionPool(ShardConfig shard, SqlDialect dialect, int size) {
    this.shard = shard;
    this.dialect = dialect;
    this.size = size;
  }

  Connection borrow() {
    try {
      Connection connection = started().getConnection();
      connection.setNetworkTimeout(Runnable::run, (int) SILENCE_LIMIT.toMillis());
      return connection;
    } catch (SQLException e) {
      throw failure("connect to", e.getCause() instanceof SQLException last ? last : e);
    }
  }

  /** Runs work with auto-commit. The action completes "Cannot ... the shard". */
  @CanIgnoreReturnValue
  <T> T with(String action, Work<T> work) {
    try (Connection connection = borrow()) {
      return work.run(connection);
    } catch (SQLException e) {
      throw failure(action, e);
    }
  }

  /** Drops a connection that is in the middle of something, without waiting for the server. */
  void discard(Connection connection) {
    try (connection) {
      connection.abort(Runnable::run);
      started().evictConnection(connection);
    } catch (SQLException e) {
      // It is broken already, which is all that was wanted.
    }
  }

  private synchronized HikariDataSource started() throws SQLException {
    if (pool == null) {
      HikariConfig config = new HikariConfig();
      config.setDriverClassName(dialect.driverClass());
      config.setJdbcUrl(dialect.url());
      config.setUsername(shard.user());
      config.setPassword(shard.password());
      dialect.properties().forEach(config::addDataSourceProperty);
      config.setConnectionInitSql(dialect.sessionSetup());
      config.setMaximumPoolSize(size);
      config.setMinimumIdle(0);
      config.setIdleTimeout(IDLE_TIMEOUT.toMillis());
      config.setConnectionTimeout(BORROW_TIMEOUT.toMillis());
      try {
        pool = new HikariDataSource(config);
      } catch (HikariPool.PoolInitializationException e) {
        throw e.getCause() instanceof SQLException cause ? cause : new SQLException(e);
      }
    }
    return pool;
  }

  TidewayException failure(String action, SQLException error) {
    String message = "Cannot " + action + " " + shard + ": " + describe(error);
    SqlDialect.ErrorKind kind =
        error instanceof SQLTransientException
            ? SqlDialect.ErrorKind.OUTAGE
            : dialect.classify(error);
    return switch (kind) {
      case OUTAGE ->
          new OutageException(
              message + ". Check the host, the port and that the server is up.", error);
      case LOGIN ->
          new TidewayException(
              message + ". Check the user and password in the connection file.", error);
      case BAD_DATA, CONFLICT, OTHER -> new TidewayException(message + ".", error);
    };
  }

  /** On one line. The root cause says more than a driver's "communications link failure". */
  static String describe(SQLException error) {
    Throwable root = Throwables.getRootCause(error);
    String text =
        root instanceof UnknownHostException
            ? "unknown host"
            : Objects.requireNonNullElse(root.getMessage(), root.getClass().getSimpleName());
    return CharMatcher.is('.')
        .trimTrailingFrom(
            Ascii.truncate(CharMatcher.whitespace().trimAndCollapseFrom(text, ' '), 600, "…"));
  }

  @Override
  public synchronized void close() {
    if (pool != null) {
      pool.close();
    }
  }
}
