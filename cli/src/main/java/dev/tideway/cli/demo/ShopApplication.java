package dev.tideway.cli.demo;

import com.google.cloud.Timestamp;
import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Key;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.Spanner;
import com.google.cloud.spanner.SpannerOptions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * The shop's application after the cutover. It uses Spanner's ordinary client, and knows nothing of
 * Tideway.
 */
final class ShopApplication {
  static final int TRANSACTIONS = 300;

  private static final String SHARD = "migration_shard_id";

  /** The times of its first and last commits. */
  record Span(Instant first, Instant last) {}

  private ShopApplication() {}

  static Span trade(String emulatorHost, DatabaseId database) {
    Random random = new Random(1);
    List<Instant> commits = new ArrayList<>();
    try (Spanner spanner =
        SpannerOptions.newBuilder()
            .setProjectId(database.getInstanceId().getProject())
            .setEmulatorHost(emulatorHost)
            .setBuiltInMetricsEnabled(false)
            .build()
            .getService()) {
      DatabaseClient client = spanner.getDatabaseClient(database);
      for (int number = 1; number <= TRANSACTIONS; number++) {
        commits.add(
            client.writeAtLeastOnce(transaction(number, random)).toSqlTimestamp().toInstant());
      }
    }
    return new Span(commits.getFirst(), commits.get(TRANSACTIONS - 1));
  }

  private static List<Mutation> transaction(int number, Random random) {
    String shard = Shop.SHARDS.get(random.nextInt(Shop.SHARDS.size()));
    return switch (number % 4) {
      case 0 -> List.of(Mutation.delete("orders", Key.of(shard, number)));
      case 1 ->
          List.of(
              Mutation.newUpdateBuilder("orders")
                  .set(SHARD)
                  .to(shard)
                  .set("id")
                  .to(number)
                  .set("paid")
                  .to(true)
                  .set("total")
                  .to(Shop.price(random))
                  .build());
      default -> newOrder(shard, Shop.ORDERS + number, random);
    };
  }

  private static List<Mutation> newOrder(String shard, int id, Random random) {
    List<Mutation> order = new ArrayList<>();

    Timestamp now = Timestamp.ofTimeSecondsAndNanos(Instant.now().getEpochSecond(), 0);
    order.add(
        Mutation.newInsertOrUpdateBuilder("orders")
            .set(SHARD)
            .to(shard)
            .set("id")
            .to(id)
            .set("customer_id")
            .to(1 + random.nextInt(Shop.CUSTOMERS))
            .set("total")
            .to(Shop.price(random))
            .set("paid")
            .to(false)
            .set("placed_at")
            .to(now)
            .build());
    for (int line = 1; line <= Shop.LINES_PER_ORDER; line++) {
      order.add(
          Mutation.newInsertOrUpdateBuilder("order_lines")
              .set(SHARD)
              .to(shard)
              .set("id")
              .to(id)
              .set("line")
              .to(line)
              .set("product")
              .to(Shop.product(random))
              .set("quantity")
              .to(1 + random.nextInt(5))
              .build());
    }
    return order;
  }
}
