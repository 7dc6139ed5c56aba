package dev.tideway.sources.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class WrittenTablesTest {
  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          INSERT INTO stock VALUES (1)                                          | stock
          INSERT /*+ APPEND */ IGNORE stock SELECT * FROM orders                | stock
          INSERT ALL INTO stock VALUES (1) INTO orders VALUES (2) SELECT 1      | stock, orders
          INSERT INTO audit.orders VALUES (1)                                   | audit.orders
          REPLACE INTO `Order Items` SET n = 1                                  | order items
          MERGE INTO "order items" USING orders ON 1 = 1                        | order items
          UPDATE shop.[dbo].[stock] SET n = 1                                   | dbo.stock
          UPDATE TOP (1) shop..stock SET n = 1                                  | stock
          UPDATE ONLY stock SET n = 1 FROM orders WHERE true                    | stock
          UPDATE s SET s.n = 1 FROM stock AS s JOIN orders o ON 1 = 1           | stock
          UPDATE orders o JOIN stock s ON o.id = s.id SET s.n = o.n, s.m = 1    | stock
          UPDATE orders, stock SET n = 1                                        | orders, stock
          DELETE FROM stock WHERE id IN (SELECT id FROM orders)                 | stock
          DELETE s FROM orders o JOIN stock s ON 1 = 1                          | stock
          DELETE orders.*, stock.* FROM orders JOIN stock                       | orders, stock
          TRUNCATE TABLE stock, ONLY orders                                     | stock, orders
          IF @n = 1 UPDATE stock SET n = 1 DELETE orders                        | stock, orders
          EXECUTE 'DELETE FROM stock WHERE id = $1'                             | stock
          SET @a = 'it's'; UPDATE stock SET n = 'x'                             | stock
          SET @a = '--'; UPDATE stock SET n = 1                                 | stock
          INSERT INTO stock VALUES (1) ON DUPLICATE KEY UPDATE orders = 1       | stock
          SELECT 1 WHERE k = @key UPDATE stock SET n = 1                        | stock
          UPDATE stock s, orders o SET o.n = (SELECT 1 FROM t), s.n = 1         | stock, orders
          AFTER UPDATE AS SELECT 1 FROM t JOIN orders UPDATE stock SET n = 1    | stock
          UPDATE t SET n = 1 FROM stock t SELECT 1 FROM orders t                | stock
          UPDATE stock SET n = 1 -- update orders too                           | stock
          /* delete from orders */ DELETE FROM stock                            | stock
          RAISE EXCEPTION 'Cannot delete orders'; DELETE FROM stock             | stock
          """)
  void findsWhatIsWrittenAndNotWhatIsOnlyNamed(String code, String written) {
    Stream<String> found =
        WrittenTables.in(code).stream()
            .filter(name -> name.table().matches("stock|orders|order items"))
            .map(name ->
                name.schema().isEmpty() ? name.table() : name.schema() + "." + name.table());

    assertThat(found).containsExactlyInAnyOrder(written.split(", "));
  }
}
