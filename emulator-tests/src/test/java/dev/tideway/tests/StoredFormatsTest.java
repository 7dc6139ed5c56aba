package dev.tideway.tests;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tideway.core.Json;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.core.source.ShardLock;
import dev.tideway.core.source.Source;
import dev.tideway.core.store.LastCopy;
import dev.tideway.core.store.MetadataStore;
import dev.tideway.replicate.StreamState;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.FormatSamples;
import dev.tideway.tests.kit.Keyspace;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.Servers;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What lies in a database: an earlier build's is read, and a later one's refused. */
class StoredFormatsTest {
  private static final CheckpointId ID =
      new CheckpointId(
          "rev_shadow_checkpoint", "projects/p/instances/in/databases/db", "changes", "");
  private static final Checkpoint SAMPLE =
      new Checkpoint(
          1_933_539_300_000_000L, Instant.parse("2031-04-09T22:15:00.123456789Z"), 5, 1, 2, true);
  private static final String UPGRADE =
      "UPDATE rev_shadow_checkpoint SET through = 'v2:2031-04-09T22:15:00Z' WHERE spanner_database = '"
          + ID.spannerDatabase()
          + "'";

  private static List<String> sample(String name) {
    return FormatSamples.text("1/checkpoint-" + name).lines().toList();
  }

  private static void readsTheSampleButNotItsUpgrade(Migration migration, Runnable upgrade) {
    Source shard = migration.shards().get("");
    assertThat(shard.readCheckpoint(ID)).contains(SAMPLE);
    assertThat(shard.transact(ID, false, ShardLock::checkpoint)).contains(SAMPLE);

    upgrade.run();

    assertThatThrownBy(() -> shard.lockCheckpoint(ID).close())
        .hasMessage(
            "The shard's checkpoint has format version 2, and this Tideway reads up to 1. Upgrade Tideway.");
  }

  @ParameterizedTest
  @CsvSource({"MYSQL, mysql.sql", "POSTGRESQL, postgresql.sql"})
  void aCheckpointInSql(Database database, String sample) {
    try (Scenario scenario = new Scenario(database);
        Migration migration = scenario.open()) {
      sample(sample).forEach(scenario.shard()::executeVerbatim);

      readsTheSampleButNotItsUpgrade(migration, () -> scenario.shard().executeVerbatim(UPGRADE));
    }
  }

  @Test
  void aCheckpointInCassandra() {
    try (Keyspace keyspace = new Keyspace(String.join(";\n", sample("cassandra.cql")));
        Migration migration = keyspace.scenario.open()) {
      readsTheSampleButNotItsUpgrade(
          migration,
          () ->
              keyspace.execute(
                  UPGRADE + " AND stream = 'changes' AND shard = '' AND subject = ''"));
    }
  }

  @Test
  void aCheckpointAndMetadataInSpanner() {
    try (Scenario scenario = Scenario.withoutShards("spanner")) {
      scenario.spanner(sample("spanner.sql").getFirst()).transact(sample("spanner.sql").get(1));
      scenario.settings.putAll(Map.of("databaseId", "origin", "metadataDatabase", scenario.name));
      scenario.write(
          "shards.json",
          Json.write(
              List.of(
                  Map.of(
                      "projectId",
                      Servers.PROJECT,
                      "instanceId",
                      Servers.INSTANCE,
                      "databaseId",
                      scenario.name))));
      try (Migration migration = scenario.open()) {
        readsTheSampleButNotItsUpgrade(migration, () -> scenario.transact(UPGRADE));

        MetadataStore store = migration.metadata();
        store.update(transaction -> LastCopy.endsNow(transaction, migration.settings()));
        scenario.transact(
            "INSERT INTO tideway_metadata (scope, name, json) VALUES ('formats', 'replicate', '2'), ('formats', 'copy', '1')");

        assertThat(LastCopy.end(store, migration.settings())).isPresent();
        assertThatThrownBy(new StreamState(store, migration.settings())::epoch)
            .hasMessage(
                "The state of replicate in the metadata database has format version 2, and this Tideway reads up to 1. Upgrade Tideway.");
      }
    }
  }
}
