package dev.tideway.cli.demo;

import com.datastax.oss.driver.api.core.CqlSession;
import dev.tideway.core.Json;
import dev.tideway.localstack.CassandraNode;
import dev.tideway.localstack.SqlServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** The server that the shop runs on before the migration. */
interface ShopServer {
  String SQL_TABLES =
      """
      CREATE TABLE customers (id BIGINT PRIMARY KEY, name VARCHAR(80) NOT NULL, referred_by BIGINT,
        joined DATE NOT NULL, FOREIGN KEY (referred_by) REFERENCES customers (id));
      CREATE TABLE orders (id BIGINT PRIMARY KEY, customer_id BIGINT NOT NULL, total DECIMAL(12, 2) NOT NULL,
        paid BOOLEAN NOT NULL, placed_at TIMESTAMP(6) NOT NULL, FOREIGN KEY (customer_id) REFERENCES customers (id));
      CREATE TABLE order_lines (id BIGINT, line INT, product VARCHAR(40) NOT NULL, quantity INT NOT NULL,
        PRIMARY KEY (id, line), FOREIGN KEY (id) REFERENCES orders (id) ON DELETE CASCADE)
      """;

  String CQL_TABLES =
      """
      CREATE TABLE customers (id bigint PRIMARY KEY, name text, referred_by bigint, joined date)
      CREATE TABLE orders (id bigint PRIMARY KEY, customer_id bigint, total decimal, paid boolean, placed_at timestamp)
      CREATE TABLE order_lines (id bigint, line int, product text, quantity int, PRIMARY KEY (id, line))
      """;

  /** Creates and fills a shard. Returns its entry in the connection file. */
  Map<String, Object> open(String shard, List<Shop.Table> tables) throws SQLException;

  static ShopServer of(SqlServer server) {
    return (shard, tables) -> {
      server.createDatabase(shard);
      try (Connection connection = server.connect(shard);
          Statement ddl = connection.createStatement()) {
        ddl.execute(SQL_TABLES);
        connection.setAutoCommit(false);
        for (Shop.Table table : tables) {
          fill(connection, table);
        }
        connection.commit();
      }
      return entry(shard, server.host(), server.port(), server.user(), server.password());
    };
  }

  static ShopServer of(CassandraNode node) {
    return (shard, tables) -> {
      try (CqlSession session = node.connect(shard)) {
        CQL_TABLES.lines().forEach(session::execute);
        for (Shop.Table table : tables) {
          var insert = session.prepare(insert(table, "fromJson(?)"));
          table
              .rows()
              .forEach(row ->
                  session.execute(
                      insert.bind(
                          row.stream()
                              .map(value ->
                                  value == null
                                      ? "null"
                                      : Json.write(
                                          value instanceof LocalDateTime time
                                              ? time.toInstant(ZoneOffset.UTC)
                                              : value))
                              .toArray())));
        }
      }
      return entry(shard, node.host(), node.port(), node.user(), node.password());
    };
  }

  private static void fill(Connection connection, Shop.Table table) throws SQLException {
    try (PreparedStatement insert = connection.prepareStatement(insert(table, "?"))) {
      for (List<?> row : table.rows()) {
        for (int i = 0; i < row.size(); i++) {
          insert.setObject(i + 1, row.get(i));
        }
        insert.addBatch();
      }
      insert.executeBatch();
    }
  }

  private static String insert(Shop.Table table, String marker) {
    return "INSERT INTO %s (%s) VALUES (%s)"
        .formatted(
            table.name(),
            String.join(", ", table.columns()),
            String.join(", ", Collections.nCopies(table.columns().size(), marker)));
  }

  private static Map<String, Object> entry(
      String shard, String host, int port, String user, String password) {
    return Map.of(
        "logicalShardId",
        shard,
        "host",
        host,
        "port",
        port,
        "user",
        user,
        "password",
        password,
        "dbName",
        shard);
  }
}
