package dev.tideway.localstack;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import dev.tideway.localstack.internal.Unchecked;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/** Starts MySQL 8.4, installing it first when the machine has none. */
record MySqlLauncher(Supervisor supervisor, Cache cache, Consumer<String> notices) {
  private static final String VERSION = "8.4";
  private static final SqlServer.Dialect DIALECT =
      new SqlServer.Dialect(
          "mysql",
          "allowMultiQueries=true&sslMode=DISABLED&allowPublicKeyRetrieval=true&connectTimeout=60000",
          "`",
          "mysql");

  SqlServer start(String... flags) {
    Path mysqld =
        supervisor
            .machine()
            .find("mysqld")
            .filter(found -> versionOf(found).contains(" Ver " + VERSION + "."))
            .orElseGet(
                () -> cache.folder("mysql-" + VERSION, this::install).resolve("env/bin/mysqld"));
    SqlServer server = new SqlServer(DIALECT);
    Path home = supervisor.newFolder("mysql");
    Path data = home.resolve("data");
    Path script = home.resolve("account.sql");
    supervisor.run(Command.of("cp", "cp", "-R", emptyData(mysqld), data));
    Unchecked.run(
        "write " + script,
        () ->
            Files.writeString(
                script,
                """
                CREATE USER IF NOT EXISTS '%1$s'@'%2$s' IDENTIFIED BY '%3$s';
                GRANT ALL ON *.* TO '%1$s'@'%2$s' WITH GRANT OPTION;
                ALTER USER 'root'@'localhost' ACCOUNT LOCK;
                """
                    .formatted(server.user(), server.host(), server.password())));
    server.runsAs(
        supervisor.start(
            command(mysqld, data)
                .with("--bind-address=" + server.host(), "--port=" + server.port(), "--mysqlx=OFF")
                // Relative to the data folder, because a socket's path may not be long.
                .with("--socket=mysql.sock", "--tmpdir=" + home, "--secure-file-priv=NULL")
                .with("--init-file=" + script, "--skip-name-resolve", "--max-connections=200")
                .with("--default-time-zone=+09:30", "--character-set-server=utf8mb4")
                .with((Object[]) flags)));
    return server;
  }

  private String versionOf(Path mysqld) {
    return supervisor.run(Command.of("mysqld --version", mysqld, "--no-defaults", "--version"));
  }

  /** Initialising takes seconds and copying does not, so each build initialises once. */
  private Path emptyData(Path mysqld) {
    return cache
        .folder(
            "mysql-data-" + Hashing.crc32().hashString(versionOf(mysqld), UTF_8),
            folder ->
                supervisor.run(
                    command(mysqld, folder.resolve("data"))
                        .with("--initialize-insecure", "--innodb-redo-log-capacity=8M")))
        .resolve("data");
  }

  private Command command(Path mysqld, Path data) {
    Command command =
        Command.of("MySQL", mysqld, "--no-defaults", "--datadir=" + data)
            .with("--sync-binlog=0", "--performance-schema=OFF", "--innodb-use-native-aio=OFF")
            .with("--innodb-flush-method=nosync", "--innodb-flush-log-at-trx-commit=0")
            .with("--innodb-doublewrite=OFF")
            .stoppedBy(Command.Signal.KILL);
    return supervisor.isSuperuser() ? command.with("--user=root") : command;
  }

  private void install(Path folder) {
    new Conda(supervisor, notices).install("MySQL " + VERSION, folder, "mysql-server=" + VERSION);
  }
}
