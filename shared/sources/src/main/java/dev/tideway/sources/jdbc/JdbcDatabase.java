package dev.tideway.sources.jdbc;

import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceAccess;
import dev.tideway.core.source.SourceDatabase;
import java.sql.Driver;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/** A kind of SQL database. */
public abstract class JdbcDatabase implements SourceDatabase {
  /** The copy template's default for every database, so scripts carry it without meaning it. */
  private static final String TEMPLATE_DRIVER = "com.mysql.jdbc.Driver";

  private final String name;
  private final String driverClass;
  private final Function<ShardConfig, SqlDialect> dialects;

  /** With an empty {@code driverClass}, the user must name one. */
  protected JdbcDatabase(
      String name, String driverClass, Function<ShardConfig, SqlDialect> dialects) {
    this.name = name;
    this.driverClass = driverClass;
    this.dialects = dialects;
  }

  @Override
  public final String name() {
    return name;
  }

  @Override
  public final List<Source> open(SourceAccess access) {
    List<ShardConfig> shards = access.shards();
    Driver driver = loadDriver(access);
    int fetchRows = access.settings().get(CopySettings.FETCH_SIZE);
    Map<String, ServerConnections> servers = new HashMap<>();
    List<Source> sources = new ArrayList<>();
    for (ShardConfig shard : shards) {
      SqlDialect dialect = dialects.apply(shard);
      ServerConnections server =
          servers.computeIfAbsent(shard.server(), _ -> new ServerConnections(access.limits()));
      sources.add(
          new JdbcSource(
              shard, dialect, new ShardConnections(shard, dialect, driver, server), fetchRows));
    }
    return sources;
  }

  private Driver loadDriver(SourceAccess access) {
    // The user's JARs do not see Tideway's, or the bundled driver of the same name would win.
    ClassLoader loader =
        access
            .settings()
            .find(SourceSettings.DRIVER_JARS)
            .map(jars -> access.staged().classLoader(jars, ClassLoader.getPlatformClassLoader()))
            .orElse(JdbcDatabase.class.getClassLoader());
    String className =
        access
            .settings()
            .find(SourceSettings.DRIVER_CLASS)
            .filter(given -> !given.equals(TEMPLATE_DRIVER))
            .orElse(driverClass);
    if (className.isEmpty()) {
      throw new PreflightException(
          "Tideway has no driver for this database. Give jdbcDriverJars and jdbcDriverClassName.");
    }
    try {
      return Class.forName(className, true, loader)
          .asSubclass(Driver.class)
          .getConstructor()
          .newInstance();
    } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
      throw new PreflightException(
          "Cannot load the JDBC driver %s (%s). Check jdbcDriverClassName and jdbcDriverJars."
              .formatted(className, e.getClass().getSimpleName()));
    }
  }
}
