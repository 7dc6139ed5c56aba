package dev.tideway.tests.kit;

import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerOptions;
import com.google.common.base.Suppliers;
import dev.tideway.localstack.CassandraNode;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.SpannerEmulator;
import dev.tideway.localstack.SqlServer;
import java.time.Duration;
import java.util.function.Supplier;

/** The servers that all tests share. Each starts when first needed, and stops with the JVM. */
public final class Servers {
  public static final Duration SOAK_LENGTH =
      Duration.ofMinutes(Long.getLong("tideway.soakMinutes", 0));
  public static final String PROJECT = "test";
  public static final String INSTANCE = "test";
  public static final LocalStack STACK = newStack();

  /**
   * Partitions split, merge or move every four seconds. In a soak it is the usual twenty, as each
   * query of a stream costs the emulator in proportion to all the partitions that it ever had.
   */
  private static final Supplier<SpannerEmulator> EMULATOR =
      Suppliers.memoize(() ->
          !SOAK_LENGTH.isZero()
              ? STACK.startSpanner()
              : STACK.startSpanner("--override_change_stream_partition_token_alive_seconds=2"));

  private static final Supplier<Spanner> CLIENT =
      Suppliers.memoize(() ->
          SpannerOptions.newBuilder()
              .setProjectId(PROJECT)
              .setEmulatorHost(spanner().host())
              .setBuiltInMetricsEnabled(false)
              .build()
              .getService());

  /** A benchmark's servers put each commit on disk, as real ones do. */
  private static final boolean DURABLE = Boolean.getBoolean("tideway.durable");

  private static final Supplier<SqlServer> MYSQL =
      Suppliers.memoize(() ->
          DURABLE
              ? STACK.startMySql(
                  "--sync-binlog=1",
                  "--innodb-flush-log-at-trx-commit=1",
                  "--innodb-flush-method=fsync",
                  "--innodb-buffer-pool-size=2G",
                  "--innodb-redo-log-capacity=1G",
                  "--max-connections=1000")
              : STACK.startMySql());
  private static final Supplier<SqlServer> POSTGRESQL =
      Suppliers.memoize(() ->
          DURABLE
              ? STACK.startPostgres(
                  "--fsync=on",
                  "--synchronous_commit=on",
                  "--shared_buffers=1GB",
                  "--max_wal_size=4GB",
                  "--max_connections=1000")
              : STACK.startPostgres());

  private static final Supplier<CassandraNode> CASSANDRA = Suppliers.memoize(STACK::startCassandra);

  private Servers() {}

  /** For servers that a test stops itself. */
  public static LocalStack newStack() {
    return new LocalStack(System.err::println);
  }

  public static CassandraNode cassandra() {
    return CASSANDRA.get();
  }

  public static SpannerEmulator spanner() {
    return EMULATOR.get();
  }

  /** Google's ordinary client, which shares no code with Tideway's. */
  public static Spanner client() {
    return CLIENT.get();
  }

  public static SqlServer of(Database database) {
    return (database == Database.MYSQL ? MYSQL : POSTGRESQL).get();
  }
}
