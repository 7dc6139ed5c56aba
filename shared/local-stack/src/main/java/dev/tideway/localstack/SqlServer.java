package dev.tideway.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Unchecked;
import java.net.URLEncoder;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** A throw-away PostgreSQL or MySQL server with one superuser, whose password is random. */
public final class SqlServer {
  /** How to talk to one kind of server. */
  record Dialect(String scheme, String urlOptions, String identifierQuote, String systemDatabase) {}

  private final Dialect dialect;
  private final int port = Loopback.freePort();
  private final String password = UUID.randomUUID().toString();

  private @Nullable ChildProcess process;

  SqlServer(Dialect dialect) {
    this.dialect = dialect;
  }

  /** Returns once the process takes logins. */
  synchronized void runsAs(ChildProcess started) {
    process = started;
    started.awaitReady(this::acceptsLogin);
  }

  /** Stops it with no shutdown, which loses its latest commits, and waits while it recovers. */
  public synchronized void crashAndRecover() {
    runsAs(requireNonNull(process).startAgain());
  }

  /** The address alone, without the port. */
  public String host() {
    return Loopback.HOST;
  }

  public int port() {
    return port;
  }

  public String user() {
    return "tideway";
  }

  public String password() {
    return password;
  }

  public void createDatabase(String name) {
    String quote = dialect.identifierQuote();
    Unchecked.run(
        "create the database " + name,
        () -> {
          try (Connection connection = connect(dialect.systemDatabase());
              Statement statement = connection.createStatement()) {
            statement.execute(
                "CREATE DATABASE " + quote + name.replace(quote, quote + quote) + quote);
          }
        });
  }

  /** One {@code execute} on this connection may hold several statements. */
  public Connection connect(String database) throws SQLException {
    String url =
        "jdbc:%s://%s/%s?%s"
            .formatted(
                dialect.scheme(),
                Loopback.hostAndPort(port),
                URLEncoder.encode(database, UTF_8).replace("+", "%20"),
                dialect.urlOptions());
    return DriverManager.getConnection(url, user(), password);
  }

  private boolean acceptsLogin() {
    if (!Loopback.accepts(port)) {
      return false;
    }
    try {
      connect(dialect.systemDatabase()).close();
      return true;
    } catch (SQLException stillStarting) {
      return false;
    }
  }
}
