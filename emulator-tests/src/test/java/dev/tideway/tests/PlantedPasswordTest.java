package dev.tideway.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.copy.CopyControl;
import dev.tideway.copy.CopyPreflight;
import dev.tideway.copy.CopyTask;
import dev.tideway.core.Json;
import dev.tideway.core.OutageException;
import dev.tideway.core.Threads;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.localstack.SqlServer;
import dev.tideway.replicate.Batch;
import dev.tideway.replicate.BatchMessages;
import dev.tideway.replicate.Poller;
import dev.tideway.replicate.ReplicatePreflight;
import dev.tideway.spanner.Migration;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SecretServer;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** A password reaches its database and nothing else, whether a command succeeds or fails. */
class PlantedPasswordTest {
  private static final String WRONG = "hunter2";

  private final StringBuilder seen = new StringBuilder();

  private void see(Result result) {
    seen.append(result.out()).append(result.err());
  }

  @Test
  void itIsInNothingThatTidewayShowsStoresOrSends() throws IOException {
    try (Scenario scenario = new Scenario(Database.POSTGRESQL);
        SecretServer secrets = new SecretServer(scenario)) {
      scenario
          .source(
              "CREATE TABLE t (id INT PRIMARY KEY, v TEXT, n SMALLINT); INSERT INTO t VALUES (1, 'a', 1), (2, 'too long', 2)")
          .spanner("CREATE TABLE t (id INT64, v STRING(2), n INT64) PRIMARY KEY (id)")
          .cutOver();
      scenario.environment().put("TIDEWAY_DEBUG", "1");
      SqlServer server = scenario.shard().server();
      String password = server.password();
      String url =
          "jdbc:postgresql://127.0.0.1:%d/%s".formatted(server.port(), scenario.shard().name());
      String user = "--username=" + server.user();
      String byUrl = "--sourceConfigURL=" + url;

      // In a process of its own, whose debug log can be read.
      see(scenario.launch("copy", byUrl + "?password=" + password, user).await().expect(3));
      scenario.transact("INSERT INTO t (id, n) VALUES (3, 70000)");
      see(scenario.replicate().expect(3));
      scenario.settings.putAll(
          Map.of("sourceConfigURL", url, "username", server.user(), "password", password));
      recordTasksAndMessages(scenario);
      String secret = "--password=" + secrets.put("db", password.getBytes(UTF_8));
      see(scenario.run("verify", secret).expect(3));
      see(scenario.run("replay", secret).expect(3));
      see(
          scenario
              .run("status", "--html=" + scenario.folder.resolve("output/status.html"))
              .expect(0));

      see(scenario.run("check", "--password=" + WRONG).expect(2));
      see(
          scenario
              .run("replicate", "--password=" + secrets.put("old", WRONG.getBytes(UTF_8)))
              .expect(2));
      see(scenario.run("status", "--password=" + WRONG));
      see(scenario.run("copy", "--runner=cloud").expect(2));
      for (String slip :
          List.of(
              byUrl + ";password=" + WRONG,
              byUrl + "?password=" + WRONG + " --sourceType=cassandra",
              byUrl + "?password=" + WRONG + " --sourceType=astra_db",
              "--sourceConfigURL=postgres://u:" + WRONG + "@localhost/d",
              "--parameters numPartitions=4;password=" + WRONG,
              "--username --password=" + WRONG)) {
        see(scenario.run("copy", slip.split(" ", -1)).expect(2));
      }
      see(scenario.execute(List.of("--password=" + WRONG, "copy")).expect(2));
      see(scenario.execute(List.of("cpy", "--password", WRONG)).expect(2));

      seen.append(scenario.metadata());
      for (String file :
          new LocalFileStore().list(scenario.folder.resolve("output").toString(), "")) {
        seen.append(file).append(Files.readString(Path.of(file)));
      }
      assertThat(seen)
          .contains(
              "reports/copy-",
              "severe/copy-",
              "severe/replicate-",
              "<h1>",
              "\"ranges\"",
              "at dev.tideway",
              url)
          .doesNotContain(password, WRONG);
    }
  }

  private void recordTasksAndMessages(Scenario scenario) {
    try (Migration migration = scenario.open()) {
      CopyControl control = new CopyControl(migration.metadata(), migration.files());
      List<CopyTask> tasks = new CopyOnWriteArrayList<>();
      control.advance(control.plan(new CopyPreflight(migration)).run(), tasks::add);
      seen.append(Json.write(tasks));

      BatchMessages messages = new BatchMessages(migration.files(), migration.settings());
      CompletableFuture<Batch> first = new CompletableFuture<>();
      try (Poller _ =
          Poller.start(
              migration,
              new ReplicatePreflight(migration).begin(),
              batch -> {
                first.complete(batch);
                return CompletableFuture.failedFuture(new OutageException("Not delivered.", null));
              })) {
        // The header is plain, and the changes are compressed.
        byte[] message = messages.encode(Threads.join(first));
        seen.append(new String(message, UTF_8));
        messages.deliver(message, seen::append);
      }
    }
  }
}
