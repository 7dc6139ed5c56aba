package dev.tideway.cli.demo;

import com.google.common.collect.ImmutableList;
import dev.tideway.localstack.SqlServer;
import java.math.BigDecimal;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The shop's schema and its made-up data. Both shards use the same ids. */
final class Shop {
  static final ImmutableList<String> SHARDS = ImmutableList.of("eu", "us");
  static final int CUSTOMERS = 200;
  static final int ORDERS = 1000;
  static final int LINES_PER_ORDER = 3;
  static final String STREAM = "everything";

  private static final String SOURCE_TABLES =
      """
      CREATE TABLE customers (id BIGINT PRIMARY KEY, name VARCHAR(80) NOT NULL, referred_by BIGINT,
        joined DATE NOT NULL, FOREIGN KEY (referred_by) REFERENCES customers (id));
      CREATE TABLE orders (id BIGINT PRIMARY KEY, customer_id BIGINT NOT NULL, total DECIMAL(12, 2) NOT NULL,
        paid BOOLEAN NOT NULL, placed_at TIMESTAMP(6) NOT NULL, FOREIGN KEY (customer_id) REFERENCES customers (id));
      CREATE TABLE order_lines (id BIGINT, line INT, product VARCHAR(40) NOT NULL, quantity INT NOT NULL,
        PRIMARY KEY (id, line), FOREIGN KEY (id) REFERENCES orders (id) ON DELETE CASCADE)
      """;

  private static final ImmutableList<String> PRODUCTS =
      ImmutableList.of("anchor", "compass", "café crème", "rope", "潮汐表", "sailor's cap");

  private Shop() {}

  static String product(Random random) {
    return PRODUCTS.get(random.nextInt(PRODUCTS.size()));
  }

  static BigDecimal price(Random random) {
    return BigDecimal.valueOf(100 + random.nextInt(50_000), 2);
  }

  /** Creates and fills one shard. Returns its number of rows. */
  static int create(SqlServer server, String shard) throws SQLException {
    server.createDatabase(shard);
    Random random = new Random(shard.hashCode());
    // Times are whole seconds, as the emulator's change records drop a timestamp's fraction.
    LocalDateTime opening = LocalDateTime.of(2024, 1, 8, 9, 0);
    try (Connection connection = server.connect(shard);
        Statement ddl = connection.createStatement()) {
      ddl.execute(SOURCE_TABLES);
      connection.setAutoCommit(false);
      insert(
          connection,
          "customers",
          CUSTOMERS,
          id ->
              Arrays.asList(
                  id,
                  "Customer " + shard + "-" + id,
                  id > 10 ? 1 + random.nextInt(id - 1) : null,
                  opening.toLocalDate().plusDays(id)));
      insert(
          connection,
          "orders",
          ORDERS,
          id ->
              List.of(
                  id,
                  1 + random.nextInt(CUSTOMERS),
                  price(random),
                  random.nextBoolean(),
                  opening.plusDays(id / 10).plusSeconds(random.nextInt(30_000))));
      insert(
          connection,
          "order_lines",
          ORDERS * LINES_PER_ORDER,
          n ->
              List.of(
                  1 + (n - 1) / LINES_PER_ORDER,
                  1 + (n - 1) % LINES_PER_ORDER,
                  product(random),
                  1 + random.nextInt(5)));
      connection.commit();
    }
    return CUSTOMERS + ORDERS + ORDERS * LINES_PER_ORDER;
  }

  private static void insert(
      Connection connection, String table, int count, IntFunction<List<?>> rows)
      throws SQLException {
    List<List<?>> all = IntStream.rangeClosed(1, count).mapToObj(rows).toList();
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO " + table + " VALUES (?" + ", ?".repeat(all.get(0).size() - 1) + ")")) {
      for (List<?> row : all) {
        for (int i = 0; i < row.size(); i++) {
          insert.setObject(i + 1, row.get(i));
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }
}
