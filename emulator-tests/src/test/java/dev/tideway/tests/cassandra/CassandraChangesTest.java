package dev.tideway.tests.cassandra;

import static dev.tideway.tests.kit.Waits.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.tests.kit.Keyspace;
import dev.tideway.tests.kit.Launched;
import dev.tideway.tests.kit.Scenario;
import org.junit.jupiter.api.Test;

/** Replication to a keyspace with odd names, and to one that changes meanwhile. */
class CassandraChangesTest {
  @Test
  void aColumnAndAFieldAddedWhileReplicatingArrive() {
    try (Keyspace keyspace =
        new Keyspace(
            """
            CREATE TYPE "Place" ("Zip Code" text);
            CREATE TABLE "Order" ("Select" text, "a""b" int, at frozen<"Place">, PRIMARY KEY ("Select", "a""b")) WITH CLUSTERING ORDER BY ("a""b" DESC);
            """)) {
      Scenario scenario =
          keyspace
              .scenario
              .spanner(
                  "CREATE TABLE `Order` (`Select` STRING(MAX), ab INT64, `at` JSON) PRIMARY KEY (`Select`, ab)")
              .cutOver();
      // The driver then never hears of a change, where otherwise it is only a second late.
      keyspace.connect(keyspace.node.port(), "advanced.metadata.schema.enabled = false");
      scenario.settings.put(
          "schemaOverridesFilePath",
          scenario
              .write("names.json", "{\"renamedColumns\": {\"Order\": {\"a\\\"b\": \"ab\"}}}")
              .toString());
      try (Launched following = scenario.launch("replicate")) {
        scenario.transact(
            "INSERT INTO `Order` (`Select`, ab, `at`) VALUES ('x', 1, JSON '{\"Zip Code\": \"1\"}'), ('', 1, NULL)");
        await().until(() -> keyspace.query("SELECT \"Select\" FROM \"Order\"").size() == 1);
        keyspace.execute("ALTER TYPE \"Place\" ADD city text");
        scenario.transact(
            "UPDATE `Order` SET `at` = JSON '{\"Zip Code\": \"2\", \"city\": \"c\"}' WHERE `Select` = 'x'");
        await().until(() -> keyspace.query("SELECT at.city FROM \"Order\"").contains("'c'"));
        keyspace.execute("ALTER TABLE \"Order\" ADD note text");
        scenario.alterSpanner("ALTER TABLE `Order` ADD COLUMN note STRING(MAX)");
        scenario.transact("UPDATE `Order` SET note = 'n' WHERE `Select` = 'x'");
        await().until(() -> keyspace.query("SELECT note FROM \"Order\"").contains("'n'"));
        following.stop();
      }
      assertThat(scenario.causes("severe"))
          .singleElement()
          .asString()
          .contains("Key may not be empty");
    }
  }

  @Test
  void aRowKeepsItsOldKeyUntilItHasTheNewOne() {
    try (Keyspace keyspace =
        new Keyspace(
            "CREATE TABLE t (k text PRIMARY KEY, id int, mine text);\nINSERT INTO t (k, id, mine) VALUES ('a', 1, 'kept');")) {
      Scenario scenario =
          keyspace.scenario.spanner("CREATE TABLE t (id INT64, k STRING(MAX)) PRIMARY KEY (id)");
      scenario.run("copy").expect(0);

      scenario.cutOver("NEW_ROW_AND_OLD_VALUES").transact("UPDATE t SET k = '' WHERE true");
      scenario.replicate().expect(3);
      assertThat(keyspace.query("SELECT k, mine FROM t")).containsExactly("'a','kept'");

      scenario.transact("UPDATE t SET k = 'b' WHERE true");
      scenario.replicate();
      scenario.run("replay").expect(0);
      assertThat(keyspace.query("SELECT k, mine FROM t")).containsExactly("'b','kept'");
    }
  }
}
