package dev.tideway.tests.kit;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.cloud.spanner.DatabaseClient;
import com.google.cloud.spanner.DatabaseId;
import com.google.cloud.spanner.Mutation;
import com.google.cloud.spanner.Statement;
import com.google.common.base.Splitter;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import dev.tideway.cli.Console;
import dev.tideway.cli.Tideway;
import dev.tideway.core.Json;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.source.ConnectionLimits;
import dev.tideway.core.store.LocalFileStore;
import dev.tideway.gcp.GoogleCloud;
import dev.tideway.localstack.SqlServer;
import dev.tideway.spanner.Migration;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Fresh shards, a fresh Spanner database and the settings that name them. */
public final class Scenario implements AutoCloseable {
  public static final String STREAM = "changes";

  private static final AtomicInteger COUNTER = new AtomicInteger();

  public final Database database;
  public final String name = "case" + COUNTER.incrementAndGet();
  public final Path folder = Servers.STACK.directory().resolve(name);
  public final List<Shard> shards = new ArrayList<>();
  public final Map<String, String> settings = new TreeMap<>();
  private final Map<String, Map<String, Object>> connections = new TreeMap<>();
  private final Map<String, String> environment =
      new HashMap<>(Map.of("SPANNER_EMULATOR_HOST", Servers.spanner().host()));
  private boolean postgresDialect;
  private boolean inSpanner;
  private Instant lastCommit;

  /** With no ids there is one shard, which has none. */
  public Scenario(Database database, String... shardIds) {
    this(database, Servers.of(database), shardIds);
  }

  /** On a server of the test's own. */
  public Scenario(Database database, SqlServer server, String... shardIds) {
    this(database, server, database.name(), shardIds.length == 0 ? List.of("") : List.of(shardIds));
  }

  /** For a source that is on no SQL server. The test writes shards.json. */
  public static Scenario withoutShards(String sourceType) {
    return new Scenario(null, null, sourceType, List.of());
  }

  /** For a source that these settings name. */
  public static Scenario withSource(Map<String, String> source) {
    Scenario scenario = withoutShards("");
    scenario.settings.remove("sourceType");
    scenario.settings.putAll(source);
    return scenario;
  }

  private Scenario(Database database, SqlServer server, String sourceType, List<String> shardIds) {
    this.database = database;
    for (String id : shardIds) {
      Shard shard = new Shard(database, server, id, name + "_" + shards.size());
      server.createDatabase(shard.name());
      shards.add(shard);
      connect(
          shard,
          Map.of(
              "logicalShardId",
              id,
              "host",
              server.host(),
              "port",
              server.port(),
              "user",
              server.user(),
              "password",
              server.password(),
              "dbName",
              shard.name()));
    }
    settings.putAll(
        Map.of(
            "projectId",
            Servers.PROJECT,
            "instanceId",
            Servers.INSTANCE,
            "databaseId",
            name,
            "metadataDatabase",
            name + "-meta",
            "sourceType",
            sourceType,
            "sourceConfigURL",
            folder.resolve("shards.json").toString(),
            "outputDirectory",
            folder.resolve("output").toString(),
            "changeStreamName",
            STREAM));
  }

  /** Changes members of a shard's entry in the connection file. */
  public void connect(Shard shard, Map<String, Object> members) {
    connections.computeIfAbsent(shard.id(), id -> new TreeMap<>()).putAll(members);
    write("shards.json", Json.write(Map.of("shardConfigs", connections.values())));
  }

  @CanIgnoreReturnValue
  public Path write(String file, String content) {
    try {
      Files.createDirectories(folder.resolve(file).getParent());
      return Files.writeString(folder.resolve(file), content);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public Shard shard() {
    return shards.getFirst();
  }

  @CanIgnoreReturnValue
  public Scenario source(String sql) {
    shards.forEach(shard -> shard.execute(sql));
    return this;
  }

  @CanIgnoreReturnValue
  public Scenario postgresDialect() {
    postgresDialect = true;
    return this;
  }

  /** Creates the Spanner database from statements separated by semicolons. */
  @CanIgnoreReturnValue
  public Scenario spanner(String ddl) {
    inSpanner = true;
    Servers.spanner()
        .createDatabase(Servers.PROJECT, Servers.INSTANCE, name, postgresDialect, statements(ddl));
    return this;
  }

  /**
   * Where a change stream watches, the emulator's work grows with the square of a commit's rows.
   */
  public void copyInSmallCommits() {
    settings.put("batchSizeForSpannerMutations", "10000");
  }

  public void alterSpanner(String ddl) {
    Servers.spanner().updateDdl(Servers.PROJECT, Servers.INSTANCE, name, statements(ddl));
  }

  private static List<String> statements(String text) {
    return Splitter.on(';').trimResults().omitEmptyStrings().splitToList(text);
  }

  /** Creates the change stream, and sets the start of replication to now. */
  @CanIgnoreReturnValue
  public Scenario cutOver(String captureType) {
    alterSpanner(
        "CREATE CHANGE STREAM "
            + STREAM
            + " FOR ALL "
            + (postgresDialect ? "WITH" : "OPTIONS")
            + " (value_capture_type = '"
            + captureType
            + "')");
    return startNow();
  }

  @CanIgnoreReturnValue
  public Scenario cutOver() {
    return cutOver("NEW_ROW");
  }

  public DatabaseClient client() {
    return Servers.client()
        .getDatabaseClient(DatabaseId.of(Servers.PROJECT, Servers.INSTANCE, name));
  }

  /** One transaction of DML statements, separated by semicolons. */
  public void transact(String dml) {
    var runner = client().readWriteTransaction();
    runner.run(transaction ->
        transaction.batchUpdate(statements(dml).stream().map(Statement::of).toList()));
    lastCommit = runner.getCommitTimestamp().toSqlTimestamp().toInstant();
  }

  public void commit(List<Mutation> mutations) {
    lastCommit = client().writeAtLeastOnce(mutations).toSqlTimestamp().toInstant();
  }

  public String untilNow() {
    return "--endTimestamp=" + lastCommit;
  }

  public List<String> inSpanner(String query) {
    return Comparisons.rows(client(), query);
  }

  /** That of the commands. It may be changed. */
  public Map<String, String> environment() {
    return environment;
  }

  public List<String> arguments(String command, String... more) {
    Path config = write("settings.json", Json.write(settings));
    return Stream.concat(
            Stream.of(command, "--json", "--config", config.toString()), Stream.of(more))
        .toList();
  }

  /** Runs a command in the test's own JVM. */
  public Result run(String command, String... more) {
    return execute(arguments(command, more));
  }

  /** The same, with only these arguments. */
  public Result execute(List<String> arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int status =
        new Tideway(
                environment(),
                new PrintStream(out, true, UTF_8),
                new Console(new PrintStream(err, true, UTF_8), () -> false))
            .run(arguments.toArray(String[]::new));
    return new Result(status, out.toString(UTF_8), err.toString(UTF_8));
  }

  public Launched launch(String command, String... more) {
    return new Launched(folder, ClassArchive.addTo(environment()), arguments(command, more));
  }

  public Result replicate() {
    return run("replicate", untilNow());
  }

  public Migration open() {
    return new Migration(
        Settings.parse(settings),
        GoogleCloud.surroundings(environment()),
        new ConnectionLimits(8, 8));
  }

  /** The dead letters in "severe" or "retry". */
  public List<JsonNode> letters(String kind) {
    return lines("output/dlq/" + kind);
  }

  /** The JSON lines of the files in one of the scenario's folders. */
  public List<JsonNode> lines(String directory) {
    LocalFileStore files = new LocalFileStore();
    return files.list(folder.resolve(directory).toString(), "").stream()
        .flatMap(
            file -> new String(files.read(file, Integer.MAX_VALUE).orElseThrow(), UTF_8).lines())
        .map(line -> Json.read(line, JsonNode.class))
        .toList();
  }

  public List<String> causes(String kind) {
    return letters(kind).stream().map(letter -> letter.path("error_message").asString()).toList();
  }

  /** The emulator keeps churning the partitions of every database that it has. */
  @Override
  public void close() {
    shards.forEach(Shard::drop);
    Stream.of(name, name + "-meta")
        .filter(_ -> inSpanner)
        .forEach(id -> Servers.spanner().dropDatabase(Servers.PROJECT, Servers.INSTANCE, id));
  }

  /** Everything in Tideway's own database. */
  public List<String> metadata() {
    return Comparisons.rows(
        Servers.client()
            .getDatabaseClient(DatabaseId.of(Servers.PROJECT, Servers.INSTANCE, name + "-meta")),
        "SELECT * FROM tideway_metadata");
  }

  /** Creates the Spanner database from what tideway schema prints, unedited. Returns that. */
  @CanIgnoreReturnValue
  public String designSchema() {
    Path config = write("settings.json", Json.write(settings));
    String ddl =
        execute(
                List.of(
                    "schema",
                    "--config",
                    config.toString(),
                    "--spannerDialect=" + (postgresDialect ? "postgresql" : "googlesql")))
            .expect(0)
            .out();
    spanner(ddl.replaceAll("(?m)^-- .*", ""));
    return ddl;
  }

  /** Sets the start of replication to now. */
  @CanIgnoreReturnValue
  public Scenario startNow() {
    lastCommit = Instant.now();
    settings.put("startTimestamp", lastCommit.toString());
    return this;
  }
}
