package dev.tideway.sources.jdbc;

import dev.tideway.core.source.ConnectionLimits;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import org.apache.commons.pool2.BaseKeyedPooledObjectFactory;
import org.apache.commons.pool2.PooledObject;
import org.apache.commons.pool2.impl.DefaultPooledObject;
import org.apache.commons.pool2.impl.GenericKeyedObjectPool;
import org.apache.commons.pool2.impl.GenericKeyedObjectPoolConfig;

/**
 * The connections to one server, under one cap for all of its shards. At the cap, an idle one of
 * another shard makes way.
 */
final class ServerConnections extends GenericKeyedObjectPool<ShardConnections, Connection> {
  private static final Duration IDLE_TIMEOUT = Duration.ofSeconds(10);
  private static final Duration TRUSTED_WHILE = Duration.ofSeconds(1);
  private static final Duration WAIT_SLICE = Duration.ofMillis(50);

  ServerConnections(ConnectionLimits limits) {
    super(new Factory(), config(limits));
  }

  private static GenericKeyedObjectPoolConfig<Connection> config(ConnectionLimits limits) {
    var config = new GenericKeyedObjectPoolConfig<Connection>();
    config.setMaxTotal(limits.perServer());
    config.setMaxTotalPerKey(limits.perShard());
    config.setMaxIdlePerKey(limits.perShard());
    // A waiter is woken only for its own shard, so it looks again often.
    config.setMaxWait(WAIT_SLICE);
    config.setReuseCapacityOnReturn(false);
    config.setTestOnBorrow(true);
    config.setMinEvictableIdleDuration(IDLE_TIMEOUT);
    config.setTimeBetweenEvictionRuns(IDLE_TIMEOUT.dividedBy(5));
    config.setNumTestsPerEvictionRun(-1);
    config.setJmxEnabled(false);
    return config;
  }

  private static final class Factory
      extends BaseKeyedPooledObjectFactory<ShardConnections, Connection> {
    @Override
    public Connection create(ShardConnections shard) throws SQLException {
      return shard.connect();
    }

    @Override
    public PooledObject<Connection> wrap(Connection connection) {
      return new DefaultPooledObject<>(connection);
    }

    @Override
    public boolean validateObject(ShardConnections shard, PooledObject<Connection> pooled) {
      try {
        return pooled.getIdleDuration().compareTo(TRUSTED_WHILE) < 0
            || pooled.getObject().isValid(SqlDialect.CONNECT_SECONDS);
      } catch (SQLException e) {
        return false;
      }
    }

    @Override
    public void destroyObject(ShardConnections shard, PooledObject<Connection> pooled)
        throws SQLException {
      pooled.getObject().close();
    }
  }
}
