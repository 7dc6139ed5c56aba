package dev.tideway.cli.demo;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.spanner.DatabaseId;
import com.google.common.base.Stopwatch;
import com.google.common.collect.ImmutableMap;
import dev.tideway.cli.CheckCommand;
import dev.tideway.cli.Console;
import dev.tideway.cli.CopyCommand;
import dev.tideway.cli.CutbackCommand;
import dev.tideway.cli.ExitStatus;
import dev.tideway.cli.Invocation;
import dev.tideway.cli.Outcome;
import dev.tideway.cli.ReplicateCommand;
import dev.tideway.cli.SchemaCommand;
import dev.tideway.cli.VerifyCommand;
import dev.tideway.core.Json;
import dev.tideway.core.PreflightException;
import dev.tideway.core.TidewayException;
import dev.tideway.core.settings.Catalog;
import dev.tideway.core.settings.CopySettings;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.gcp.PubSubPublisher;
import dev.tideway.localstack.LocalStack;
import dev.tideway.localstack.SpannerEmulator;
import dev.tideway.localstack.storage.StorageStandIn;
import dev.tideway.spanner.ddl.Ddl;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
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

  private record Database(String title, Function<LocalStack, ShopServer> start) {}

  private static final ImmutableMap<String, Database> DATABASES =
      ImmutableMap.of(
          "postgresql",
          new Database("PostgreSQL", stack -> ShopServer.of(stack.startPostgres())),
          "mysql",
          new Database("MySQL", stack -> ShopServer.of(stack.startMySql())),
          "cassandra",
          new Database("Cassandra", stack -> ShopServer.of(stack.startCassandra())));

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
    // The emulator's work grows with the square of a commit's rows.
    demo.settings.put(CopySettings.COMMIT_BYTES.name(), "10000");
    try (LocalStack stack = new LocalStack(demo.console::say)) {
      demo.tell(stack, database);
      return new Outcome(ExitStatus.CLEAN, demo.summary);
    } catch (SQLException e) {
      throw new TidewayException("Cannot set up the demo's database: " + e.getMessage(), e);
    }
  }

  private void tell(LocalStack stack, Database database) throws SQLException {
    Stopwatch elapsed = Stopwatch.createStarted();
    boolean deployed = "emulators".equalsIgnoreCase(settings.get("runner"));
    SpannerEmulator spanner = stack.startSpanner();

    environment.put("SPANNER_EMULATOR_HOST", spanner.host());
    environment.remove(PubSubPublisher.EMULATOR_VARIABLE);
    int rows = openShop(stack, database.start().apply(stack));
    console.say(
        "1. A shop runs on two %s shards, %s, with %s."
            .formatted(
                database.title(), String.join(" and ", Shop.SHARDS), Console.count(rows, "row")));

    console.say("2. Design its Spanner schema, and check both directions.");
    Ddl ddl = (Ddl) SchemaCommand.run(inner()).summary();
    spanner.createDatabase(
        PROJECT,
        INSTANCE,
        DATABASE,
        false,
        ddl.statements().stream().map(Ddl.Statement::sql).filter(sql -> !sql.isEmpty()).toList());
    step("check", CheckCommand::run);
    console.say(
        "3. Copy it into Spanner" + (deployed ? ": workflow, task queue, copy function." : "."));
    step("copy", CopyCommand::run);
    ShopApplication.Span traded =
        ShopApplication.trade(spanner.host(), DatabaseId.of(PROJECT, INSTANCE, DATABASE));
    console.say(
        "4. Cut over. The shop runs %s on Spanner: new orders, payments, cancellations."
            .formatted(Console.count(ShopApplication.TRANSACTIONS, "transaction")));
    console.say("5. Replicate back" + (deployed ? ": poller, Pub/Sub, writer function." : "."));
    settings.putAll(
        Map.of(
            "startTimestamp", traded.first().toString(), "endTimestamp", traded.last().toString()));
    step("replicate", ReplicateCommand::run);
    settings.putAll(Map.of("runner", "process", "seal", "true", "quietSeconds", "1"));
    console.say("6. Verify every row.");
    step("verify", VerifyCommand::run);
    console.say("7. Cut back.");
    step("cutback", CutbackCommand::run);
    console.say(
        "Both sides are equal, and the shop is back on its shards. That took "
            + Console.span(elapsed.elapsed())
            + ".");
  }

  private int openShop(LocalStack stack, ShopServer server) throws SQLException {
    int rows = 0;
    List<Object> shards = new ArrayList<>();
    for (String shard : Shop.SHARDS) {
      List<Shop.Table> tables = Shop.tables(shard);
      rows += tables.stream().mapToInt(table -> table.rows().size()).sum();
      shards.add(server.open(shard, tables));
    }
    StorageStandIn storage = stack.startStorage();
    storage.createBucket(BUCKET);
    storage.put(
        BUCKET, CONNECTION_FILE, Json.write(Map.of("shardConfigs", shards)).getBytes(UTF_8));
    environment.put("STORAGE_EMULATOR_HOST", storage.host());
    return rows;
  }

  private void step(String name, Function<Invocation, Outcome> command) {
    Outcome outcome = command.apply(inner());
    summary.put(name, outcome.summary());
    if (outcome.status() != ExitStatus.CLEAN) {
      throw new TidewayException("The demo stops, as " + name + " did not end clean.");
    }
  }

  private Invocation inner() {
    return new Invocation(
        Settings.parse(settings), environment, console.indented(), invocation.stop());
  }
}
