package dev.tideway.tests.spanner;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.cloud.spanner.Mutation;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SpannerProxy;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Keys, indexes and checks in a Spanner target, which judges them only at the commit. */
@Order(2)
class TargetConstraintsTest {
  private static final String SHOP =
      """
      CREATE TABLE shops (id INT64 NOT NULL, name STRING(MAX) NOT NULL) PRIMARY KEY (id);
      CREATE TABLE items (id INT64 NOT NULL, n INT64 NOT NULL, price INT64) PRIMARY KEY (id, n)%s;
      CREATE TABLE sales (id INT64 NOT NULL, shop INT64) PRIMARY KEY (id);
      """;
  private static final String LOOSE = SHOP.formatted("");
  private static final String CONSTRAINTS =
      """
      CREATE UNIQUE INDEX by_name ON shops (name);
      ALTER TABLE items ADD CONSTRAINT priced CHECK (price > 0);
      ALTER TABLE sales ADD CONSTRAINT sold_in FOREIGN KEY (shop) REFERENCES shops (id)\
      """;
  private static final String STRICT =
      SHOP.formatted(", INTERLEAVE IN PARENT shops ON DELETE CASCADE") + CONSTRAINTS;
  private static final String STRICT_POSTGRESQL =
      """
      CREATE TABLE shops (id bigint PRIMARY KEY, name text NOT NULL);
      CREATE TABLE items (id bigint, n bigint, price bigint, PRIMARY KEY (id, n)) INTERLEAVE IN PARENT shops ON DELETE CASCADE;
      CREATE TABLE sales (id bigint PRIMARY KEY, shop bigint);
      """
          + CONSTRAINTS;

  @Test
  void whatTheOriginCommittedAnEqualSchemaTakes() {
    String ddl =
        STRICT
            + """
            ;CREATE TABLE hens (id INT64 NOT NULL, egg INT64 NOT NULL) PRIMARY KEY (id);
            CREATE TABLE eggs (id INT64 NOT NULL, hen INT64 NOT NULL, FOREIGN KEY (hen) REFERENCES hens (id)) PRIMARY KEY (id);
            ALTER TABLE hens ADD FOREIGN KEY (egg) REFERENCES eggs (id);
            CREATE TABLE made (a INT64, part INT64 AS (MOD(a, 2)) STORED, twice INT64 AS (a * 2) STORED, thrice INT64 AS (a * 3)) PRIMARY KEY (part, a DESC);
            CREATE TABLE lone (v INT64) PRIMARY KEY ();
            CREATE SCHEMA other; CREATE TABLE other.names (`select` STRING(9), v INT64) PRIMARY KEY (`select`)\
            """;
    try (Twins twins = new Twins(ddl)) {
      Scenario origin = twins.origin;
      origin.transact(
          """
          INSERT INTO shops (id, name) VALUES (1, 'a'), (2, 'b'), (3, 'c'); INSERT INTO items (id, n, price) VALUES (1, 1, 5), (3, 1, 5), (3, 2, 5);
          INSERT INTO sales (id, shop) VALUES (1, 3); INSERT INTO made (a) VALUES (1), (2), (3); INSERT INTO lone (v) VALUES (1);
          INSERT INTO other.names (`select`, v) VALUES (NULL, 1), ('x', 2)\
          """);
      origin.commit(
          List.of(
              Mutation.newInsertBuilder("hens").set("id").to(1).set("egg").to(1).build(),
              Mutation.newInsertBuilder("eggs").set("id").to(1).set("hen").to(1).build()));
      origin.replicate().expect(0);
      origin.transact(
          """
          UPDATE shops SET name = IF(id = 1, 'b', 'a') WHERE id < 3; UPDATE sales SET shop = 1 WHERE true; DELETE FROM shops WHERE id = 3;
          DELETE FROM made WHERE a = 2; UPDATE lone SET v = 2 WHERE true; DELETE FROM other.names WHERE v = 1\
          """);
      origin.replicate().expect(0);

      twins.assertEqual("shops", "items", "sales", "hens", "eggs", "made", "lone", "other.names");
      origin.run("verify").expect(0);
    }
  }

  @ParameterizedTest(name = "PostgreSQL dialect: {0}")
  @ValueSource(booleans = {false, true})
  void onlyTheRowsThatFailAloneAreRejected(boolean postgres) {
    try (Twins twins = new Twins(false, LOOSE, postgres, postgres ? STRICT_POSTGRESQL : STRICT)) {
      Scenario origin = twins.origin;
      origin.transact(
          "INSERT INTO shops (id, name) VALUES (1, 'a'), (2, 'b'), (3, 'c'); INSERT INTO items (id, n, price) VALUES (3, 1, 1)");
      origin.transact(
          """
          UPDATE shops SET name = IF(id = 1, 'b', 'a') WHERE id < 3; INSERT INTO shops (id, name) VALUES (4, 'c');
          INSERT INTO items (id, n, price) VALUES (1, 1, 5), (1, 2, -5), (9, 1, 5); INSERT INTO sales (id, shop) VALUES (1, 1), (2, 9)\
          """);
      origin.transact("DELETE FROM shops WHERE id = 3");
      origin.transact("INSERT INTO sales (id, shop) VALUES (3, 2)");

      Result result = origin.replicate().expect(3);

      assertThat(List.of(result.number("applied"), result.number("rejected")))
          .containsExactly(9L, 5L);
      assertThat(twins.target.inSpanner("SELECT * FROM shops"))
          .containsExactlyInAnyOrder("1,b", "2,a", "3,c");
      assertThat(twins.target.inSpanner("SELECT * FROM items"))
          .containsExactlyInAnyOrder("1,1,5", "3,1,1");
      assertThat(twins.target.inSpanner("SELECT * FROM sales"))
          .containsExactlyInAnyOrder("1,1", "3,2");
      assertThat(origin.causes("severe")).singleElement().asString().contains("priced");
      assertThat(origin.causes("retry"))
          .hasSize(4)
          .anyMatch(cause -> cause.contains("by_name"))
          .anyMatch(cause -> cause.contains("sold_in"))
          .anyMatch(cause -> cause.contains("would also delete rows of items"));

      origin.transact(
          "DELETE FROM items WHERE id = 3; INSERT INTO shops (id, name) VALUES (9, 'i')");
      origin.replicate();
      origin.run("replay").expect(3);
      assertThat(origin.letters("retry")).isEmpty();
      twins.target.alterSpanner("ALTER TABLE items DROP CONSTRAINT priced");
      origin.run("replay").expect(0);
      twins.assertEqual("shops", "items", "sales");
    }
  }

  @Test
  void aLetterIsStoredOnceThoughItsBatchIsCut() {
    try (Twins twins =
        new Twins(
            "CREATE TABLE t (id INT64, s STRING(MAX), long STRING(MAX)) PRIMARY KEY (id)",
            "CREATE TABLE t (id INT64, s STRING(1), long STRING(MAX)) PRIMARY KEY (id); CREATE INDEX by_long ON t (long)")) {
      twins.origin.transact("INSERT INTO t (id, s) VALUES (1, 'too long')");
      twins.origin.transact("INSERT INTO t (id, long) VALUES (2, REPEAT('x', 9000)), (3, 'x')");
      twins.origin.replicate().expect(3);
      assertThat(twins.origin.causes("severe")).hasSize(2);
      assertThat(twins.target.inSpanner("SELECT id FROM t")).containsExactly("3");
    }
  }

  /**
   * The emulator's change records put such a column in the year 9999, so its true value arrives by
   * replay.
   */
  @ParameterizedTest(name = "PostgreSQL dialect: {0}")
  @ValueSource(booleans = {false, true})
  void aCommitTimestampKeepsTheOriginsValueBesideGeneratedColumns(boolean postgres) {
    String ddl =
        postgres
            ? "CREATE TABLE t (id bigint, part bigint GENERATED ALWAYS AS (id * 2) STORED, seen spanner.commit_timestamp, PRIMARY KEY (id))"
            : "CREATE TABLE t (id INT64, part INT64 AS (id * 2) STORED, seen TIMESTAMP OPTIONS (allow_commit_timestamp = true)) PRIMARY KEY (part, id)";
    try (Twins twins = new Twins(postgres, ddl, postgres, ddl)) {
      twins.origin.transact(
          "INSERT INTO t (id, seen) VALUES (1, '2020-01-01T00:00:00Z'); INSERT INTO t (id, seen) VALUES (2, %spending_commit_timestamp())"
              .formatted(postgres ? "spanner." : ""));
      twins.origin.replicate();
      twins.origin.run("replay").expect(0);
      twins.assertEqual("t");
    }
  }

  @Test
  void aTargetMayHaveAnotherKeyAndColumnsOfItsOwn() {
    try (Twins twins =
        new Twins(
            "CREATE TABLE t (id INT64 NOT NULL, code STRING(9) NOT NULL, v INT64) PRIMARY KEY (id)",
            "CREATE TABLE t (id INT64 NOT NULL, code STRING(9) NOT NULL, v INT64, own INT64 NOT NULL DEFAULT (7)) PRIMARY KEY (code)")) {
      twins.seed("INSERT INTO t (id, code, v) VALUES (1, 'a', 0), (2, 'b', 0)");
      twins.target.transact("UPDATE t SET own = 8 WHERE id = 2");
      twins.origin.transact(
          "UPDATE t SET code = 'c' WHERE id = 1; UPDATE t SET v = 1 WHERE id = 2");
      twins.origin.transact("INSERT INTO t (id, code, v) VALUES (3, 'b', 0)");
      twins.origin.replicate().expect(3);
      assertThat(twins.target.inSpanner("SELECT * FROM t"))
          .containsExactlyInAnyOrder("1,c,0,7", "2,b,1,8");
    }
  }

  @Test
  void manyBadRowsDoNotEachCostARehearsalOfTheGoodOnes() throws IOException {
    try (Twins twins = new Twins(LOOSE, STRICT);
        SpannerProxy proxy = twins.watch(commit -> false)) {
      twins.origin.transact(
          """
          INSERT INTO shops (id, name) SELECT n, CAST(IF(MOD(n, 10) = 0, n - 1, n) AS STRING) FROM UNNEST(GENERATE_ARRAY(1, 10)) n;
          INSERT INTO items (id, n, price) SELECT 1, n, MOD(n, 5) FROM UNNEST(GENERATE_ARRAY(1, 40)) n;
          INSERT INTO sales (id, shop) SELECT n, IF(MOD(n, 5) = 0, 999, 1) FROM UNNEST(GENERATE_ARRAY(1, 10)) n\
          """);

      Result result = twins.origin.replicate().expect(3);

      assertThat(List.of(result.number("applied"), result.number("rejected")))
          .containsExactly(49L, 11L);
      assertThat(proxy.boundValues()).isLessThan(3000);
    }
  }

  @Test
  void refusedDeletesAndUpdatesAreRehearsedOnlyWithTheirNeighbours() throws IOException {
    try (Twins twins = new Twins(LOOSE, STRICT);
        SpannerProxy proxy = twins.watch(commit -> false)) {
      twins.seed(
          """
          INSERT INTO shops (id, name) SELECT n, CAST(n AS STRING) FROM UNNEST(GENERATE_ARRAY(1, 12)) n;
          INSERT INTO sales (id, shop) SELECT n, n FROM UNNEST(GENERATE_ARRAY(1, 4)) n;
          INSERT INTO items (id, n, price) VALUES (5, 1, 1), (6, 1, 1)\
          """);
      // Shops 1 and 5 lose their children, and 8 takes the name that 7 gives up.
      twins.origin.transact(
          """
          INSERT INTO items (id, n, price) SELECT 12, n, 1 FROM UNNEST(GENERATE_ARRAY(1, 60)) n;
          UPDATE sales SET shop = 12 WHERE id = 1; DELETE FROM items WHERE id = 5; DELETE FROM shops WHERE id <= 6;
          UPDATE shops SET name = CASE id WHEN 7 THEN 'new' WHEN 8 THEN '7' ELSE '12' END WHERE id BETWEEN 7 AND 10\
          """);
      assertThat(twins.origin.replicate().expect(3).number("rejected")).isEqualTo(6);
      assertThat(twins.target.inSpanner("SELECT * FROM shops"))
          .containsExactlyInAnyOrder(
              "2,2", "3,3", "4,4", "6,6", "7,new", "8,7", "9,9", "10,10", "11,11", "12,12");
      assertThat(proxy.boundValues()).isLessThan(2000);
    }
  }

  @Test
  void aRowThatPassesOnlyWithoutAnEarlierOneIsRejected() {
    String ddl =
        "CREATE TABLE codes (id INT64, code INT64) PRIMARY KEY (id); CREATE TABLE uses (id INT64, code INT64) PRIMARY KEY (id)";
    try (Twins twins =
        new Twins(ddl, ddl + "; ALTER TABLE uses ADD FOREIGN KEY (code) REFERENCES codes (code)")) {
      twins.seed(
          "INSERT INTO codes (id, code) VALUES (1, 7), (2, 5); INSERT INTO uses (id, code) VALUES (2, 5)");
      twins.origin.transact(
          "UPDATE codes SET code = code + 1 WHERE true; INSERT INTO uses (id, code) VALUES (1, 7); UPDATE uses SET code = NULL WHERE id = 2");
      assertThat(twins.origin.replicate().expect(3).number("rejected")).isEqualTo(1);
      assertThat(twins.target.inSpanner("SELECT * FROM codes"))
          .containsExactlyInAnyOrder("1,8", "2,6");
    }
  }
}
