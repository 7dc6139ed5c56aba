package dev.tideway.sources.postgresql;

import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceDatabase;
import dev.tideway.sources.jdbc.JdbcSource;

/** Registers PostgreSQL. */
public final class PostgreSql implements SourceDatabase {
  @Override
  public String name() {
    return "postgresql";
  }

  @Override
  public Source open(ShardConfig shard, int maxConnections) {
    return new JdbcSource(shard, new PostgreSqlDialect(shard), maxConnections);
  }
}
