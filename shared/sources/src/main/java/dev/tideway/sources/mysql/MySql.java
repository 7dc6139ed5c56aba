package dev.tideway.sources.mysql;

import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceDatabase;
import dev.tideway.sources.jdbc.JdbcSource;

/** Registers MySQL. */
public final class MySql implements SourceDatabase {
  @Override
  public String name() {
    return "mysql";
  }

  @Override
  public Source open(ShardConfig shard, int maxConnections) {
    return new JdbcSource(shard, new MySqlDialect(shard), maxConnections);
  }
}
