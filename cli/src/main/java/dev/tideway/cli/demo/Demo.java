package dev.tideway.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.spanner.DatabaseId;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import dev.tideway.cli.Console;
import dev.tideway.cli.CopyCommand;
import dev.tideway.cli.ExitStatus;
import dev.tideway.cli.Invocation;
import dev.tideway.cli.Outcome;
import dev.tideway.cli.ReplicateCommand;
import dev.tideway.core.Json;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.gcp.PubSubPublisher;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.SpannerEmulator;
import dev.tideway.localstack.SqlServer;
import dev.tideway.localstack.storage.StorageStandIn;
import dev.tideway.spanner.Migration;
import dev.tideway.verify.Comparison;
import dev.tideway.verify.Differences;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/**
 * {@code tideway demo}: the round trip, through the deployed shape, on servers that it starts and
 * stops itself.
 */
public final class Demo {
  private static final String PROJECT = "demo";
  private static final String INSTANCE = "demo";
  private static final String DATABASE = "shop";
  private static final String BUCKET = "tideway-demo";
  private static final String CONNECTION_FILE = "shards.json";

  private record Database(String title, Function<LocalStack, SqlServer> start) {}

  private static final ImmutableMap<String, Database> DATABASES =
      ImmutableMap.of(
          "postgresql", new Database("PostgreSQL", LocalStack::startPostgres),
          "mysql", new Database("MySQL", LocalStack::startMySql));

  private final Invocation invocation;
  private final Console console;
  private final Map<String, String> environment;
  private final Map<String, String> settings = new HashMap<>();
  private final Map<String, Object> summary = new LinkedHashMap<>();

  private Demo(Invocation invocation) {
    this.invocation = invocation;
    this.console = invocation.console();
    this.environment = new HashMap<>(invocation.environment());
  }

  public static Outcome run(Invocation invocation) {
    Map<String, String> given = invocation.settings().asMap();
    String type =
        given.containsKey(SourceSettings.SOURCE_TYPE.name())
            ? invocation.settings().get(SourceSettings.SOURCE_TYPE)
            : "postgresql";
    Database database = DATABASES.get(type);
    if (database == null) {
      throw new PreflightException(
          "The demo's sourceType must be one of " + String.join(", ", DATABASES.keySet()) + ".");
    }
    Demo demo = new Demo(invocation);
    // Nothing else that the user gave is used, so the demo cannot touch a real database.
    demo.settings.putAll(
        Map.of(
            "sourceType",
            type,
            "runner",
            given.getOrDefault(Catalog.RUNNER.name(), "emulators"),
            "projectId",
            PROJECT,
            "instanceId",
            INSTANCE,
            "databaseId",
            DATABASE,
            "sourceConfigURL",
            "gs://" + BUCKET + "/" + CONNECTION_FILE,
            "outputDirectory",
            "gs://" + BUCKET + "/output",
            "changeStreamName",
            Shop.STREAM));
    try (LocalStack stack = new LocalStack(demo.console::say)) {
      return new Outcome(demo.tell(stack, database), demo.summary);
    } catch (SQLException e) {
      throw new TidewayException("Cannot set up the demo's database: " + e.getMessage(), e);
    }
  }

  private ExitStatus tell(LocalStack stack, Database database) throws SQLException {
    Stopwatch elapsed = Stopwatch.createStarted();
    boolean deployed = "emulators".equalsIgnoreCase(settings.get("runner"));
    SpannerEmulator spanner = stack.startSpanner();
    spanner.createDatabase(PROJECT, INSTANCE, DATABASE, false, Shop.SPANNER_TABLES);
    environment.put("SPANNER_EMULATOR_HOST", spanner.host());
    environment.remove(PubSubPublisher.EMULATOR_VARIABLE);
    int rows = openShop(stack, database.start().apply(stack));
    console.say(
        "1. A shop runs on two %s shards, %s, with %s."
            .formatted(
                database.title(), String.join(" and ", Shop.SHARDS), Console.count(rows, "row")));

    console.say(
        "2. Copy it into Spanner" + (deployed ? ": workflow, task queue, copy function." : "."));
    ExitStatus copied = step("copy", CopyCommand::run);
    if (copied != ExitStatus.CLEAN) {
      return copied;
    }

    spanner.updateDdl(PROJECT, INSTANCE, DATABASE, List.of(Shop.SPANNER_STREAM));
    ShopApplication.Span traded =
        ShopApplication.trade(spanner.host(), DatabaseId.of(PROJECT, INSTANCE, DATABASE));
    console.say(
        "3. Cut over. The shop runs %s on Spanner: new orders, payments, cancellations."
            .formatted(Console.count(ShopApplication.TRANSACTIONS, "transaction")));
    console.say("   The shards have fallen behind: " + describe(compare()));

    console.say("4. Replicate back" + (deployed ? ": poller, Pub/Sub, writer function." : "."));
    settings.putAll(
        Map.of(
            "startTimestamp", traded.first().toString(), "endTimestamp", traded.last().toString()));
    ExitStatus replicated = step("replicate", ReplicateCommand::run);

    Differences differences = compare();
    summary.put("comparison", differences);
    console.say("5. Compare again: " + describe(differences));
    if (replicated == ExitStatus.CLEAN && differences.isClean()) {
      console.say(
          "Both sides are equal, so the way back is open. That took "
              + Console.span(elapsed.elapsed())
              + ".");
      return ExitStatus.CLEAN;
    }
    return replicated == ExitStatus.CLEAN ? ExitStatus.FLAWED : replicated;
  }

  private int openShop(LocalStack stack, SqlServer server) throws SQLException {
    int rows = 0;
    List<Object> shards = new ArrayList<>();
    for (String shard : Shop.SHARDS) {
      rows += Shop.create(server, shard);
      shards.add(
          Map.of(
              "logicalShardId",
              shard,
              "host",
              server.host(),
              "port",
              server.port(),
              "user",
              server.user(),
              "password",
              server.password(),
              "dbName",
              shard));
    }
    StorageStandIn storage = stack.startStorage();
    storage.createBucket(BUCKET);
    storage.put(
        BUCKET, CONNECTION_FILE, Json.write(Map.of("shardConfigs", shards)).getBytes(UTF_8));
    environment.put("STORAGE_EMULATOR_HOST", storage.host());
    return rows;
  }

  private ExitStatus step(String name, Function<Invocation, Outcome> command) {
    Outcome outcome = command.apply(inner());
    summary.put(name, outcome.summary());
    return outcome.status();
  }

  private Differences compare() {
    try (Migration migration = inner().open(new ConnectionLimits(1, 1))) {
      return Comparison.run(migration);
    }
  }

  private Invocation inner() {
    return new Invocation(
        Settings.parse(settings), environment, console.indented(), invocation.stop());
  }

  private static String describe(Differences found) {
    return String.format(
        Locale.ROOT,
        "%,d rows equal, %,d different, %,d only in Spanner, %,d only in the shards.",
        found.equal(),
        found.different(),
        found.extra(),
        found.missing());
  }
}
