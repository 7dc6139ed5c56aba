package dev.tideway.tests.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.google.cloud.spanner.Mutation;
import com.google.common.collect.Maps;
import dev.tideway.core.Threads;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Shard;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/**
 * Moves money between accounts in Spanner, one numbered transfer per shard in each transaction, and
 * all the while audits the shards. Each reading must be Spanner as of the shard's own checkpoint.
 */
final class Bank implements AutoCloseable {
  private static final int ACCOUNTS = 20;
  private static final long OPENING_BALANCE = 1000;
  private static final int CHANGES_PER_TRANSFER = 3;
  private static final Duration AUDIT_PAUSE = Duration.ofMillis(80);

  /** The emulator's every poll costs in proportion to the stream's whole history. */
  private static final Duration TRADE_PAUSE = Duration.ofMillis(Soak.IS_ON ? 2000 : 250);

  /** One statement, and so one snapshot. */
  private static final String READING =
      """
      SELECT through, applied, (SELECT SUM(balance) FROM accounts), (SELECT SUM(id * balance) FROM accounts),
        (SELECT COUNT(*) FROM transfers), (SELECT COALESCE(MAX(number), 0) FROM transfers)
      FROM (SELECT 1) one LEFT JOIN rev_shadow_checkpoint ON epoch > 0\
      """;

  private record Books(long applied, long total, long weighted, long transfers, long lastNumber) {}

  private final Scenario scenario;
  private final Random random = new Random(Soak.SEED);
  private final Map<String, long[]> balances = new HashMap<>();
  private final NavigableMap<Instant, Map<String, Books>> history = new TreeMap<>();
  private final Map<String, Long> lastAudited = new ConcurrentHashMap<>();
  private final AtomicLong audits = new AtomicLong();
  private final List<CompletableFuture<?>> loops = new ArrayList<>();
  private volatile long number;
  private volatile boolean trading = true;
  private volatile boolean auditing = true;

  /** Opens the accounts on every shard, and migrates them. */
  Bank(Scenario scenario) {
    this.scenario = scenario;
    scenario
        .source(
            """
            CREATE TABLE accounts (id INT PRIMARY KEY, balance BIGINT NOT NULL);
            CREATE TABLE transfers (number INT PRIMARY KEY, payer INT NOT NULL, payee INT NOT NULL, amount INT NOT NULL,
              FOREIGN KEY (payer) REFERENCES accounts (id), FOREIGN KEY (payee) REFERENCES accounts (id));
            INSERT INTO accounts SELECT i - 1, %d FROM %s\
            """
                .formatted(OPENING_BALANCE, scenario.database.numbers(ACCOUNTS)))
        .designSchema();
    scenario.run("copy").expect(0);
    scenario.startNow().replicate().expect(0);
    Soak.flush(scenario.shard());
    for (Shard shard : scenario.shards) {
      balances.put(
          shard.id(), LongStream.generate(() -> OPENING_BALANCE).limit(ACCOUNTS).toArray());
    }
    closeBooks(Instant.MIN);
    loops.add(Threads.start("trade", this::trade));
    scenario.shards.forEach(shard -> loops.add(Threads.start("audit", () -> audit(shard))));
  }

  private long trade() {
    while (trading) {
      transfer();
      Threads.sleep(TRADE_PAUSE);
    }
    return number;
  }

  private synchronized void transfer() {
    List<Mutation> mutations = new ArrayList<>();
    balances.forEach((shard, accounts) -> {
      int payer = random.nextInt(ACCOUNTS);
      int payee = (payer + 1 + random.nextInt(ACCOUNTS - 1)) % ACCOUNTS;
      int amount = 1 + random.nextInt(100);
      accounts[payer] -= amount;
      accounts[payee] += amount;
      mutations.add(
          row(
              "transfers",
              shard,
              Map.of("number", number + 1, "payer", payer, "payee", payee, "amount", amount)));
      IntStream.of(payer, payee)
          .forEach(id ->
              mutations.add(row("accounts", shard, Map.of("id", id, "balance", accounts[id]))));
    });
    Instant committed = scenario.client().writeAtLeastOnce(mutations).toSqlTimestamp().toInstant();
    number = history.size();
    closeBooks(committed);
  }

  private static Mutation row(String table, String shard, Map<String, Number> values) {
    var row = Mutation.newInsertOrUpdateBuilder(table).set("migration_shard_id").to(shard);
    values.forEach((column, value) -> row.set(column).to(value.longValue()));
    return row.build();
  }

  private void closeBooks(Instant at) {
    history.put(
        at,
        Map.copyOf(
            Maps.transformValues(
                balances,
                accounts ->
                    new Books(
                        CHANGES_PER_TRANSFER * number,
                        ACCOUNTS * OPENING_BALANCE,
                        IntStream.range(0, ACCOUNTS).mapToLong(id -> id * accounts[id]).sum(),
                        number,
                        number))));
  }

  private long audit(Shard shard) {
    while (auditing) {
      try (Connection connection = shard.connect();
          PreparedStatement reading = connection.prepareStatement(READING)) {
        while (auditing) {
          try (ResultSet row = reading.executeQuery()) {
            assertThat(row.next()).isTrue();
            judge(
                shard,
                row.getString(1) == null ? Instant.MIN : Instant.parse(row.getString(1)),
                new Books(
                    row.getLong(2),
                    row.getLong(3),
                    row.getLong(4),
                    row.getLong(5),
                    row.getLong(6)));
          }
          Threads.sleep(AUDIT_PAUSE);
        }
      } catch (SQLException serverIsDown) {
        lastAudited.remove(shard.id());
        Threads.sleep(AUDIT_PAUSE);
      }
    }
    return audits.get();
  }

  private synchronized void judge(Shard shard, Instant checkpoint, Books read) {
    assertThat(read)
        .as("shard %s at its checkpoint %s", shard.id(), checkpoint)
        .isEqualTo(history.floorEntry(checkpoint).getValue().get(shard.id()));
    lastAudited.put(shard.id(), read.lastNumber());
    audits.incrementAndGet();
  }

  /** Waits until every shard has been seen with a transfer that is yet to be made. */
  void awaitNextTransfer(Launched replication, String after) {
    awaitTransfer(number + 2, replication, after);
  }

  /** Stops the transfers, and waits for the last. */
  void settle(Launched replication) {
    trading = false;
    Threads.join(loops.getFirst());
    awaitTransfer(number, replication, "the last transfer");
  }

  private void awaitTransfer(long wanted, Launched replication, String after) {
    await()
        .atMost(Soak.PATIENCE)
        .failFast(() -> {
          loops.stream().filter(CompletableFuture::isDone).forEach(CompletableFuture::join);
          replication.assertRunning();
        })
        .untilAsserted(() ->
            assertThat(scenario.shards)
                .as(() -> "after " + after + ", with seed " + Soak.SEED + ":\n" + replication.err())
                .allMatch(shard -> lastAudited.getOrDefault(shard.id(), -1L) >= wanted));
  }

  @Override
  public String toString() {
    return number + " transactions, " + audits + " audits";
  }

  @Override
  public void close() {
    trading = false;
    auditing = false;
    loops.forEach(CompletableFuture::join);
  }
}
