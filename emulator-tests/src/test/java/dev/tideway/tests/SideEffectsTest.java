package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Comparisons;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Scenario;
import java.io.IOException;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a shard's triggers and cascades would do to rows that Spanner has not changed. */
@Order(2)
class SideEffectsTest {
  private static final String ORDERS =
      "CREATE TABLE orders (id INT64, item INT64) PRIMARY KEY (id)";

  /** A trigger for each row that is inserted into a table. */
  private static String afterInsert(Database database, String table, String body) {
    return database
        .pick(
            "CREATE TRIGGER on_%1$s AFTER INSERT ON %1$s FOR EACH ROW BEGIN %2$s; END;",
            "CREATE FUNCTION on_%1$s() RETURNS trigger LANGUAGE plpgsql AS $$BEGIN %2$s; RETURN NEW; END$$; CREATE TRIGGER a AFTER INSERT ON %1$s FOR EACH ROW EXECUTE FUNCTION on_%1$s();")
        .formatted(table, body);
  }

  @ParameterizedTest
  @EnumSource
  void aTriggerChangesOnlyWhatSpannerLacks(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              """
              CREATE TABLE orders (id INT PRIMARY KEY, item INT);
              CREATE TABLE stock (id INT PRIMARY KEY, n INT, touched INT);
              CREATE TABLE wishes (id INT PRIMARY KEY, mine INT);
              CREATE TABLE history (item INT);
              CREATE TABLE audit (item INT);
              INSERT INTO stock VALUES (1, 10, 0), (2, 20, 0);
              INSERT INTO wishes VALUES (1, 7);
              INSERT INTO history VALUES (1);
              """
                  + database.pick(
                      "CREATE PROCEDURE take(which INT) BEGIN UPDATE stock SET n = n - 1, touched = touched + 1 WHERE id = which; END;",
                      "CREATE PROCEDURE take(which INT) LANGUAGE sql AS 'UPDATE stock SET n = n - 1, touched = touched + 1 WHERE id = which';")
                  + afterInsert(
                      database,
                      "orders",
                      "CALL Take(NEW.item); DELETE FROM wishes WHERE id = NEW.item; INSERT INTO audit VALUES (NEW.item)")
                  + afterInsert(database, "audit", "INSERT INTO history VALUES (NEW.item)"))
          .spanner(
              ORDERS
                  + "; CREATE TABLE stock (id INT64, n INT64) PRIMARY KEY (id); CREATE TABLE wishes (id INT64) PRIMARY KEY (id); CREATE TABLE history (item INT64, synth_id STRING(50)) PRIMARY KEY (synth_id)")
          .run("copy")
          .expect(0);

      // For item 2 the application does the triggers' work itself.
      scenario
          .cutOver()
          .transact(
              "INSERT INTO orders (id, item) VALUES (1, 1), (2, 2); UPDATE stock SET n = 19 WHERE id = 2; INSERT INTO history (synth_id, item) VALUES ('x', 2)");

      assertThat(scenario.replicate().expect(0).err())
          .contains("Triggers or rules of orders write to", "Tideway undoes that");
      assertThat(scenario.shard().query("SELECT * FROM stock ORDER BY id"))
          .containsExactly("1,10,1", "2,19,1");
      assertThat(scenario.shard().query("SELECT * FROM wishes")).containsExactly("1,7");
      assertThat(scenario.shard().query("SELECT * FROM history ORDER BY item"))
          .containsExactly("1", "2");
      assertThat(scenario.shard().count("audit")).isEqualTo(2);
      scenario.run("cutback", "--quietSeconds=0").expect(0);

      scenario.source("DELETE FROM orders WHERE id = 1").run("verify", "--repair=source").expect(0);
      Comparisons.assertSame(scenario, "SELECT id, n FROM stock");
      Comparisons.assertSame(scenario, "SELECT item FROM history");
    }
  }

  @ParameterizedTest
  @EnumSource
  void aTriggerThatCannotBeUndoneGetsItsRowRejected(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              """
              CREATE TABLE orders (id INT PRIMARY KEY, item INT);
              CREATE TABLE wishes (id INT PRIMARY KEY);
              CREATE TABLE notes (wish INT, FOREIGN KEY (wish) REFERENCES wishes (id) ON DELETE CASCADE);
              INSERT INTO wishes VALUES (1); INSERT INTO notes VALUES (1);
              """
                  + afterInsert(database, "orders", "DELETE FROM wishes WHERE id = NEW.item"))
          .spanner(ORDERS + "; CREATE TABLE wishes (id INT64) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);

      scenario.cutOver().transact("INSERT INTO orders (id, item) VALUES (1, 1), (2, 2)");

      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);
      assertThat(scenario.causes("retry")).singleElement().asString().contains("cannot be undone");
      assertThat(scenario.shard().query("SELECT id FROM orders")).containsExactly("2");
      assertThat(scenario.shard().count("notes")).isEqualTo(1);
    }
  }

  @Test
  void aTriggerThatWritesToItsOwnTableLeavesTheOtherRows() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); INSERT INTO orders VALUES (1, 1);"
                  + afterInsert(Database.POSTGRESQL, "orders", "UPDATE orders SET item = 0"))
          .spanner(ORDERS)
          .run("copy")
          .expect(0);

      scenario.cutOver().transact("INSERT INTO orders (id, item) VALUES (2, 2), (3, 3)");

      scenario.replicate().expect(0);
      Comparisons.assertEqual(scenario, "orders");
    }
  }

  @Test
  void aTriggerThatWritesToALargeTableIsRefused() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); CREATE TABLE stock (id INT PRIMARY KEY); INSERT INTO stock SELECT generate_series(1, 100001); ANALYZE stock;"
                  + afterInsert(
                      Database.POSTGRESQL, "orders", "DELETE FROM stock WHERE id = NEW.item"))
          .spanner(ORDERS + "; CREATE TABLE stock (id INT64) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO orders (id, item) VALUES (1, 1)");

      assertThat(scenario.replicate().expect(2).err())
          .contains("Triggers or rules of orders write to stock", "Drop them at the cutover");
    }
  }

  @ParameterizedTest
  @EnumSource
  void anUpdateCascadesOnlyOntoRowsThatSpannerChangedToo(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              """
              CREATE TABLE items (id INT PRIMARY KEY, code INT UNIQUE);
              CREATE TABLE orders (id INT PRIMARY KEY, item INT, FOREIGN KEY (item) REFERENCES items (code) ON UPDATE CASCADE);
              INSERT INTO items VALUES (1, 10), (2, 20), (3, 30); INSERT INTO orders VALUES (1, 10), (2, 20)\
              """)
          .spanner(ORDERS + "; CREATE TABLE items (id INT64, code INT64) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);

      scenario
          .cutOver()
          .transact(
              "UPDATE items SET code = code + 1 WHERE true; UPDATE orders SET item = 11 WHERE id = 1");

      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);
      Comparisons.assertEqual(scenario, "orders");
      assertThat(scenario.shard().query("SELECT code FROM items ORDER BY id"))
          .containsExactly("11", "20", "31");

      scenario.transact("UPDATE orders SET item = 31 WHERE id = 2");
      scenario.replicate();
      scenario.run("replay").expect(0);
      Comparisons.assertEqual(scenario, "orders", "items");
    }
  }

  @Test
  void tablesThatATriggerOnlyNamesAreLeftAlone() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); CREATE SCHEMA audit; CREATE TABLE audit.orders (id INT);"
                  + afterInsert(
                      Database.POSTGRESQL,
                      "orders",
                      "/* update orders */ RAISE DEBUG 'Never delete orders'; INSERT INTO audit.orders VALUES (NEW.id)"))
          .spanner(ORDERS)
          .cutOver()
          .transact("INSERT INTO orders (id, item) VALUES (1, 1)");

      assertThat(scenario.replicate().expect(0).err()).doesNotContain("Triggers or rules");
      assertThat(scenario.shard().query("SELECT id FROM audit.orders")).containsExactly("1");
    }
  }

  @ParameterizedTest
  @EnumSource
  void addedRowsGoInTheOrderThatTheirKeysAllow(Database database) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); CREATE TABLE bills (id INT PRIMARY KEY); CREATE TABLE parts (id INT PRIMARY KEY, FOREIGN KEY (id) REFERENCES bills (id));"
                  + afterInsert(
                      database,
                      "orders",
                      "INSERT INTO bills VALUES (NEW.id); INSERT INTO parts VALUES (NEW.id)"))
          .spanner(
              ORDERS
                  + "; CREATE TABLE bills (id INT64) PRIMARY KEY (id); CREATE TABLE parts (id INT64) PRIMARY KEY (id)")
          .cutOver()
          .transact("INSERT INTO orders (id, item) VALUES (1, 1)");

      scenario.replicate().expect(0);

      Comparisons.assertEqual(scenario, "orders", "bills", "parts");
    }
  }

  @Test
  void aLaterChunksTriggerSpoilsNoRowOfAnEarlierOne() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT, text TEXT, mine INT);"
                  + afterInsert(
                      Database.POSTGRESQL,
                      "orders",
                      "UPDATE orders SET item = 0 WHERE id = 1 AND NEW.id = 3; UPDATE orders SET mine = 0 WHERE id = 2 AND NEW.id = 3"))
          .spanner("CREATE TABLE orders (id INT64, item INT64, text STRING(MAX)) PRIMARY KEY (id)")
          .cutOver()
          .transact(
              "INSERT INTO orders (id, item, text) SELECT n, n, REPEAT('x', 600000) FROM UNNEST([1, 2, 3]) n");
      PluginJar.transformer(
          scenario,
          "public MigrationTransformationResponse toSourceRow(MigrationTransformationRequest request) { return new MigrationTransformationResponse(Map.of(\"mine\", \"7\"), false); }");

      scenario.replicate().expect(0);

      assertThat(scenario.shard().query("SELECT id, item, mine FROM orders ORDER BY id"))
          .containsExactly("1,1,7", "2,2,7", "3,3,7");
    }
  }

  @Test
  void aCascadeIsJudgedAsItsKeyCompares() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      scenario
          .source(
"""
CREATE TABLE items (id INT PRIMARY KEY, code VARCHAR(9) UNIQUE);
CREATE TABLE orders (id INT PRIMARY KEY, code VARCHAR(9), mine VARCHAR(9),
  FOREIGN KEY (code) REFERENCES items (code) ON UPDATE CASCADE, FOREIGN KEY (mine) REFERENCES items (code) ON UPDATE CASCADE);
INSERT INTO items VALUES (1, 'a'), (2, 'b'); INSERT INTO orders VALUES (1, 'A', 'b')\
""")
          .spanner(
              "CREATE TABLE items (id INT64, code STRING(9)) PRIMARY KEY (id); CREATE TABLE orders (id INT64, code STRING(9)) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);
      scenario.cutOver().transact("UPDATE items SET code = CONCAT(code, '2') WHERE true");

      assertThat(scenario.replicate().expect(3).number("rejected")).isEqualTo(1);

      assertThat(scenario.shard().query("SELECT * FROM orders")).containsExactly("1,A,b2");
    }
  }

  @Test
  void undoingAnInsertCascadesOntoNoRow() {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); CREATE TABLE bills (id INT PRIMARY KEY); CREATE TABLE buyers (id INT PRIMARY KEY, bill INT REFERENCES bills ON DELETE CASCADE, mine INT); INSERT INTO buyers VALUES (1, NULL, 7);"
                  + afterInsert(
                      Database.POSTGRESQL,
                      "orders",
                      "INSERT INTO bills VALUES (NEW.id); UPDATE buyers SET bill = NEW.id"))
          .spanner(
              ORDERS
                  + "; CREATE TABLE bills (id INT64) PRIMARY KEY (id); CREATE TABLE buyers (id INT64, bill INT64) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);
      scenario.cutOver().transact("INSERT INTO orders (id, item) VALUES (1, 1)");

      scenario.replicate().expect(0);

      assertThat(scenario.shard().query("SELECT id, mine FROM buyers WHERE bill IS NULL"))
          .containsExactly("1,7");
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
"""
POSTGRESQL | EXECUTE 'UPDATE sto' %1$s 'ck SET n = 0' | false | orders
POSTGRESQL | UPDATE shelf SET n = 0                   | false | orders
MYSQL      | UPDATE shelf SET n = 0                   | false | orders
MYSQL      | UPDATE stock SET n = 0                   | true  | orders, stock
MYSQL      | INSERT INTO audit VALUES (1)             | false | audit
""")
  void cutbackWantsAComparisonAfterTriggersThatCannotBeRead(
      Database database, String body, boolean hidden, String unreadable) {
    try (Scenario scenario = new Scenario(database)) {
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); CREATE TABLE stock (id INT PRIMARY KEY, n INT); INSERT INTO stock VALUES (1, 9); CREATE VIEW shelf AS SELECT * FROM stock; CREATE TABLE audit (n INT);"
                  + afterInsert(database, "audit", "UPDATE shelf SET n = 0")
                  + afterInsert(database, "orders", body.formatted("||")))
          .spanner(ORDERS + "; CREATE TABLE stock (id INT64, n INT64) PRIMARY KEY (id)")
          .run("copy")
          .expect(0);
      if (hidden) {
        scenario.source(
            "CREATE USER unseeing; GRANT SELECT, INSERT, UPDATE, DELETE, CREATE ON *.* TO unseeing");
        scenario.connect(scenario.shard(), Map.of("user", "unseeing", "password", ""));
      }
      scenario.cutOver().transact("INSERT INTO orders (id, item) VALUES (1, 1)");
      scenario.replicate().expect(0);

      assertThat(scenario.run("cutback", "--quietSeconds=0").expect(3).err())
          .contains("cannot read all that triggers of " + unreadable + " do");
      scenario.run("cutback", "--quietSeconds=0", "--trustTriggers").expect(0);
      scenario.source(database.pick("DROP TRIGGER on_orders", "DROP TRIGGER a ON orders"));
      scenario.run("cutback", "--quietSeconds=0").expect(3);

      assertThat(scenario.run("verify", "--repair=source").expect(0).number("repaired")).isOne();
      scenario.run("cutback", "--quietSeconds=0").expect(0);
      Comparisons.assertEqual(scenario, "orders", "stock");
    }
  }

  @Test
  void aFunctionOfAnotherDatabaseCannotBeRead() {
    try (Scenario scenario = new Scenario(Database.MYSQL)) {
      String other = "`" + scenario.name + "-tools`";
      scenario
          .source(
              "CREATE TABLE orders (id INT PRIMARY KEY, item INT); CREATE DATABASE %1$s; CREATE FUNCTION %1$s.bump() RETURNS INT DETERMINISTIC RETURN 1;"
                      .formatted(other)
                  + afterInsert(Database.MYSQL, "orders", "SET @n = " + other + ".`bump`()"))
          .spanner(ORDERS)
          .cutOver();

      assertThat(scenario.run("check").err())
          .contains("cannot read all that triggers of orders do");
    }
  }
}
