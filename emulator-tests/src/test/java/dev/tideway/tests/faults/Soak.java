package dev.tideway.tests.faults;

import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.SqlServer;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Servers;
import dev.tideway.tests.kit.Shard;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.params.provider.Arguments;

/** How long the fault tests go on: once through each fault, unless tideway.soakMinutes is set. */
final class Soak {
  static final Duration LENGTH = Servers.SOAK_LENGTH;
  static final long SEED = Long.getLong("tideway.seed", 1);
  static final boolean IS_ON = !LENGTH.isZero();

  /** Longer than Tideway, or its server, waits for a connection that says nothing. */
  static final Duration PATIENCE = Duration.ofMinutes(IS_ON ? 12 : 2);

  private Soak() {}

  /** A soak takes each runner on each database; the short form each runner and database once. */
  static Stream<Arguments> setUps(Database underEmulators) {
    return Stream.of(Database.values())
        .flatMap(database ->
            Stream.of("emulators", "process")
                .filter(
                    runner -> IS_ON || runner.equals("emulators") == (database == underEmulators))
                .map(runner -> Arguments.of(database, runner)));
  }

  /** A server that the test may crash. */
  static SqlServer server(LocalStack stack, Database database) {
    return database == Database.MYSQL ? stack.startMySql() : stack.startPostgres();
  }

  /** Makes what the shard has now outlast a crash. */
  static void flush(Shard shard) {
    shard.execute(shard.database().pick("FLUSH ENGINE LOGS", "CHECKPOINT"));
  }
}
