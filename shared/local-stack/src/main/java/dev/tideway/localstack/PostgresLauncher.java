package dev.tideway.localstack;

import com.google.common.hash.Hashing;
import com.google.common.io.ByteSource;
import com.google.common.io.Resources;
import dev.tideway.localstack.internal.Unchecked;
import java.io.IOException;
import java.io.InputStream;
import java.net.URL;
import java.nio.file.Files;
import java.nio.file.Path;
import org.tukaani.xz.XZInputStream;

/** Starts PostgreSQL from the binaries on the class path. */
record PostgresLauncher(Supervisor supervisor, Cache cache) {
  private static final SqlServer.Dialect DIALECT =
      new SqlServer.Dialect("postgresql", "sslmode=disable&loginTimeout=60", "\"", "postgres");

  /** PostgreSQL refuses to run as root, so root runs it as "nobody". */
  private static final int NOBODY = 65534;

  SqlServer start(String... flags) {
    SqlServer server = new SqlServer(DIALECT);
    Path home = supervisor.newFolder("postgres");
    Path data = home.resolve("data");
    Path passwordFile = home.resolve("password");
    Unchecked.run(
        "write " + passwordFile, () -> Files.writeString(passwordFile, server.password()));
    Path installation = supervisor.isSuperuser() ? handToNobody(home) : installation();

    supervisor.run(
        unprivileged("initdb", installation.resolve("bin/initdb"))
            .with("--pgdata=" + data, "--username=" + server.user(), "--pwfile=" + passwordFile)
            .with("--auth=md5", "--encoding=UTF8", "--locale=C", "--no-sync"));
    server.runsAs(
        supervisor.start(
            unprivileged("PostgreSQL", installation.resolve("bin/postgres"))
                .with("-D", data, "-h", server.host(), "-p", server.port())
                .with("--unix_socket_directories=", "--dynamic_shared_memory_type=mmap")
                .with("--timezone=Europe/Berlin", "--max_connections=200")
                .with("--fsync=off", "--synchronous_commit=off", "--full_page_writes=off")
                .with((Object[]) flags)
                // SIGTERM would wait for every client, and SIGKILL would leak shared memory.
                .stoppedBy(Command.Signal.QUIT)));
    return server;
  }

  /** Returns a copy of the installation, since root's cache is closed to other users. */
  private Path handToNobody(Path home) {
    Path copy = home.resolve("installation");
    supervisor.run(Command.of("cp", "cp", "-RP", installation(), copy));
    supervisor.run(Command.of("chown", "chown", "-Rh", NOBODY + ":" + NOBODY, home));
    return copy;
  }

  private Command unprivileged(String name, Path program) {
    if (!supervisor.isSuperuser()) {
      return Command.of(name, program);
    }
    Path setpriv =
        supervisor
            .machine()
            .find("setpriv")
            .orElseThrow(() ->
                new LocalStackException(
                    "Starting PostgreSQL as root needs setpriv. Run: apt-get install util-linux"));
    return Command.of(
        name, setpriv, "--reuid=" + NOBODY, "--regid=" + NOBODY, "--clear-groups", program);
  }

  private Path installation() {
    ByteSource archive = Resources.asByteSource(archiveForThisMachine());
    return cache.folder(
        "postgres-"
            + Unchecked.get("read PostgreSQL's archive", () -> archive.hash(Hashing.crc32())),
        folder -> unpack(archive, folder));
  }

  private void unpack(ByteSource archive, Path folder) throws IOException {
    // Not every tar can read xz.
    Path tar = folder.resolve("postgres.tar");
    try (InputStream in = new XZInputStream(archive.openBufferedStream())) {
      Files.copy(in, tar);
    }
    supervisor.run(Command.of("tar", "tar", "--no-same-owner", "-xf", tar, "-C", folder));
    Files.delete(tar);
  }

  private static URL archiveForThisMachine() {
    String system = System.getProperty("os.name");
    String processor = System.getProperty("os.arch");

    if (system.equals("Linux") && processor.equals("amd64")) {
      return Resources.getResource(PostgresLauncher.class, "/postgres-linux-x86_64.txz");
    }
    throw new LocalStackException(
        "PostgreSQL is bundled for x86-64 Linux, not for " + system + " on " + processor);
  }
}
