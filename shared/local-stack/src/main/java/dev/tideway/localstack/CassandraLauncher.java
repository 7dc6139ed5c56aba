package dev.tideway.localstack;

import com.google.common.base.Splitter;
import dev.tideway.localstack.internal.Loopback;
import dev.tideway.localstack.internal.Unchecked;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Starts Cassandra from its makers' JARs, which Maven fetches into the user's cache. */
record CassandraLauncher(Supervisor supervisor, Cache cache, Consumer<String> notices) {
  private static final String VERSION = "5.0.9";
  private static final int JDK = 17;

  private static final String POM =
      """
      <project>
        <modelVersion>4.0.0</modelVersion>
        <groupId>dev.tideway</groupId><artifactId>cassandra-node</artifactId><version>1</version>
        <dependencies><dependency>
          <groupId>org.apache.cassandra</groupId><artifactId>cassandra-all</artifactId><version>%s</version>
        </dependency></dependencies>
      </project>
      """
          .formatted(VERSION);

  private static final String LOGGING =
      """
      <configuration>
        <appender name="out" class="ch.qos.logback.core.ConsoleAppender"><encoder><pattern>%level %msg%n</pattern></encoder></appender>
        <root level="WARN"><appender-ref ref="out"/></root>
      </configuration>
      """;

  private static final String OPENED =
      """
      java.base/jdk.internal.misc java.base/jdk.internal.ref java.base/sun.nio.ch java.base/java.io
      java.base/java.nio java.base/java.lang java.base/java.lang.reflect java.base/java.util
      java.base/java.util.concurrent java.base/java.util.concurrent.atomic java.rmi/sun.rmi.registry
      jdk.management/com.sun.management.internal
      """;

  CassandraNode start() {
    CassandraNode node = new CassandraNode();
    Path jars = cache.folder("cassandra-" + VERSION, this::fetch).resolve("lib");
    Path home = supervisor.newFolder("cassandra");
    Path yaml = home.resolve("cassandra.yaml");
    Path logging = home.resolve("logback.xml");
    Unchecked.run(
        "write " + yaml,
        () -> {
          Files.writeString(
              yaml,
              """
              num_tokens: 4
              partitioner: org.apache.cassandra.dht.Murmur3Partitioner
              endpoint_snitch: SimpleSnitch
              commitlog_sync: periodic
              commitlog_sync_period: 10s
              listen_address: %1$s
              rpc_address: %1$s
              storage_port: %2$d
              native_transport_port: %3$d
              seed_provider:
                - class_name: org.apache.cassandra.locator.SimpleSeedProvider
                  parameters: [{seeds: "%1$s:%2$d"}]
              authenticator: PasswordAuthenticator
              authorizer: CassandraAuthorizer
              credentials_validity: 0ms
              dynamic_data_masking_enabled: true
              auto_snapshot: false
              read_request_timeout: 30s
              write_request_timeout: 30s
              range_request_timeout: 30s
              """
                  .formatted(node.host(), Loopback.freePort(), node.port()));
          Files.writeString(logging, LOGGING);
        });
    supervisor
        .start(
            Command.java("Cassandra", javaHome(), home)
                .unverified()
                .with("-Xmx1g", "-javaagent:" + jars.resolve("jamm.jar"), "-cp", jars.resolve("*"))
                .with(
                    OPENED
                        .lines()
                        .flatMap(Splitter.on(' ')::splitToStream)
                        .map(name -> "--add-opens=" + name + "=ALL-UNNAMED")
                        .toArray())
                .with(
                    "-Dcassandra.config=" + yaml.toUri(), "-Dlogback.configurationFile=" + logging)
                .with(
                    "-Dcassandra.storagedir=" + home,
                    "-Dcassandra.triggers_dir=" + home,
                    "-Dcassandra-foreground=yes")
                .with(
                    "-Dcassandra.skip_wait_for_gossip_to_settle=0",
                    "-Dcassandra.ring_delay_ms=0",
                    "-Dcassandra.superuser_setup_delay_ms=0")
                // By default an idle node wakes every 2 ms to read the clock.
                .with("-Dcassandra.approximate_time_precision_ms=100")
                .with(
                    "-Dcassandra.auth_bcrypt_gensalt_log2_rounds=4",
                    "-Dcassandra.unsafesystem=true",
                    "-Dcassandra.test.flush_local_schema_changes=false")
                .with("org.apache.cassandra.service.CassandraDaemon")
                .stoppedBy(Command.Signal.KILL))
        .awaitReady(node::takesPassword);
    return node;
  }

  /** Cassandra 5.0 runs on no later Java. */
  private Path javaHome() {
    return cache
        .folder(
            "openjdk-" + JDK,
            folder ->
                new Conda(supervisor, notices).install("Java " + JDK, folder, "openjdk=" + JDK))
        .resolve("env");
  }

  private void fetch(Path folder) throws IOException {
    Path maven =
        supervisor
            .machine()
            .find("mvn")
            .orElseThrow(() ->
                new LocalStackException(
                    "Fetching Cassandra needs Maven. Install it from https://maven.apache.org"));
    notices.accept("Installing Cassandra " + VERSION + " into " + folder + ", once");
    supervisor.run(
        Command.of(
                "Maven",
                maven,
                "--batch-mode",
                "--quiet",
                "--file",
                Files.writeString(folder.resolve("pom.xml"), POM))
            .with(
                "org.apache.maven.plugins:maven-dependency-plugin:3.11.0:copy-dependencies",
                "-DincludeScope=runtime",
                "-Dmdep.stripVersion",
                "-DoutputDirectory=lib")
            .stoppedBy(Command.Signal.KILL));
  }
}
