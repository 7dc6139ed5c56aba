package dev.tideway.localstack;

import com.google.longrunning.GetOperationRequest;
import com.google.longrunning.Operation;
import com.google.longrunning.OperationsGrpc;
import com.google.spanner.admin.database.v1.CreateDatabaseRequest;
import com.google.spanner.admin.database.v1.DatabaseAdminGrpc;
import com.google.spanner.admin.database.v1.DatabaseDialect;
import com.google.spanner.admin.database.v1.DropDatabaseRequest;
import com.google.spanner.admin.database.v1.UpdateDatabaseDdlRequest;
import com.google.spanner.admin.instance.v1.CreateInstanceRequest;
import com.google.spanner.admin.instance.v1.Instance;
import com.google.spanner.admin.instance.v1.InstanceAdminGrpc;
import dev.tideway.localstack.internal.Loopback;
import io.grpc.Channel;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/** The gcloud SDK's Spanner emulator. */
public final class SpannerEmulator {
  private static final Duration OPERATION_TIMEOUT = Duration.ofMinutes(2);

  private final String host;

  private SpannerEmulator(String host) {
    this.host = host;
  }

  static SpannerEmulator start(Supervisor supervisor, String... flags) {
    Machine machine = supervisor.machine();
    Path program =
        machine
            .cloudSdk()
            .map(sdk -> sdk.resolve("bin/cloud_spanner_emulator/emulator_main"))
            .filter(Files::isExecutable)
            .orElseThrow(() ->
                machine.missingSdkComponent("The Spanner emulator", "cloud-spanner-emulator"));
    int port = Loopback.freePort();
    String host = Loopback.hostAndPort(port);
    supervisor
        .start(
            Command.of("Spanner emulator", program, "--host_port=" + host)
                .with((Object[]) flags)
                .stoppedBy(Command.Signal.KILL))
        .awaitPort(port);
    return new SpannerEmulator(host);
  }

  /** In the form of {@code SPANNER_EMULATOR_HOST}. */
  public String host() {
    return host;
  }

  /** Creates the instance too, when it is missing. */
  public void createDatabase(
      String project, String instance, String database, boolean postgresDialect, List<String> ddl) {
    String quote = postgresDialect ? "\"" : "`";
    CreateDatabaseRequest request =
        CreateDatabaseRequest.newBuilder()
            .setParent(instancePath(project, instance))
            .setCreateStatement("CREATE DATABASE " + quote + database + quote)
            .setDatabaseDialect(
                postgresDialect ? DatabaseDialect.POSTGRESQL : DatabaseDialect.GOOGLE_STANDARD_SQL)
            .build();
    Rpc.call(
        host,
        "create the Spanner database " + database,
        channel -> {
          Rpc.createIfAbsent(() -> createInstance(channel, project, instance));
          await(channel, DatabaseAdminGrpc.newBlockingStub(channel).createDatabase(request));
        });
    // The PostgreSQL dialect takes no statements with CREATE DATABASE.
    updateDdl(project, instance, database, ddl);
  }

  public void updateDdl(String project, String instance, String database, List<String> ddl) {
    if (ddl.isEmpty()) {
      return;
    }
    UpdateDatabaseDdlRequest request =
        UpdateDatabaseDdlRequest.newBuilder()
            .setDatabase(instancePath(project, instance) + "/databases/" + database)
            .addAllStatements(ddl)
            .build();
    Rpc.call(
        host,
        "change the schema of " + database,
        channel ->
            await(channel, DatabaseAdminGrpc.newBlockingStub(channel).updateDatabaseDdl(request)));
  }

  /** A database that does not exist is no error. */
  public void dropDatabase(String project, String instance, String database) {
    DropDatabaseRequest request =
        DropDatabaseRequest.newBuilder()
            .setDatabase(instancePath(project, instance) + "/databases/" + database)
            .build();
    Rpc.call(
        host,
        "drop the Spanner database " + database,
        channel -> DatabaseAdminGrpc.newBlockingStub(channel).dropDatabase(request));
  }

  private static void createInstance(Channel channel, String project, String instance) {
    CreateInstanceRequest request =
        CreateInstanceRequest.newBuilder()
            .setParent("projects/" + project)
            .setInstanceId(instance)
            .setInstance(
                Instance.newBuilder()
                    .setConfig("projects/" + project + "/instanceConfigs/emulator-config")
                    .setNodeCount(1))
            .build();
    await(channel, InstanceAdminGrpc.newBlockingStub(channel).createInstance(request));
  }

  private static String instancePath(String project, String instance) {
    return "projects/" + project + "/instances/" + instance;
  }

  private static void await(Channel channel, Operation operation) {
    GetOperationRequest poll =
        GetOperationRequest.newBuilder().setName(operation.getName()).build();
    if (!succeeded(operation)
        && !Polling.until(
            OPERATION_TIMEOUT,
            () -> succeeded(OperationsGrpc.newBlockingStub(channel).getOperation(poll)))) {
      throw Status.DEADLINE_EXCEEDED.withDescription(operation.getName()).asRuntimeException();
    }
  }

  private static boolean succeeded(Operation operation) {
    if (operation.hasError()) {
      throw StatusProto.toStatusRuntimeException(operation.getError());
    }
    return operation.getDone();
  }
}
