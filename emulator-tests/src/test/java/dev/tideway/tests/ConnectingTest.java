package dev.tideway.tests;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tideway.localstack.SqlServer;
import dev.tideway.tests.kit.Database;
import dev.tideway.tests.kit.PluginJar;
import dev.tideway.tests.kit.Result;
import dev.tideway.tests.kit.Scenario;
import dev.tideway.tests.kit.SecretServer;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The ways to name a source, and to keep its password. */
class ConnectingTest {
  private static Scenario working(Database database) {
    return new Scenario(database)
        .source("CREATE TABLE t (id INT PRIMARY KEY); INSERT INTO t VALUES (1)")
        .spanner("CREATE TABLE t (id INT64) PRIMARY KEY (id)");
  }

  private static String url(Scenario scenario) {
    return "jdbc:%s://127.0.0.1:%d/%s"
        .formatted(
            scenario.database.pick("mysql", "postgresql"),
            scenario.shard().server().port(),
            scenario.shard().name());
  }

  @Test
  void anOldScriptRunsInTheDeployedShapeAndItsPasswordIsStoredNowhere() {
    try (Scenario scenario = working(Database.POSTGRESQL)) {
      SqlServer server = scenario.shard().server();
      scenario.settings.keySet().removeAll(List.of("sourceConfigURL", "sourceType"));
      Result copied =
          scenario
              .launch(
                  "copy",
                  "--runner=emulators",
                  "--region",
                  "us-east1",
                  "--worker-machine-type=n2-standard-4",
                  "--parameters",
                  "sourceConfigURL=%s?tcpKeepAlive=true,username=%s,password=%s,namespace=public,jdbcDriverClassName=org.postgresql.Driver,uniformizationStageCountHint=-1"
                      .formatted(url(scenario), server.user(), server.password()))
              .await()
              .expect(0);
      assertThat(copied.number("written")).isEqualTo(1);
      assertThat(copied.err())
          .containsOnlyOnce(
              "Ignored, as only Dataflow needs them: uniformizationStageCountHint, worker-machine-type.");
      assertThat(copied.err() + copied.out() + scenario.metadata())
          .contains(url(scenario))
          .doesNotContain(server.password());
    }
  }

  @Test
  void secretManagerAndKms() throws IOException {
    try (Scenario scenario = working(Database.MYSQL)) {
      SqlServer server = scenario.shard().server();
      scenario.connect(
          scenario.shard(),
          Map.of("password", "stale", "secretManagerUri", "projects/test/secrets/db"));
      assertThat(scenario.run("copy").expect(2).err())
          .contains("fetches no secret from Google Cloud");
      try (SecretServer secrets = new SecretServer(scenario)) {
        assertThat(scenario.run("copy").expect(2).err())
            .contains(
                "Cannot read the secret projects/test/secrets/db/versions/latest (NOT_FOUND)");
        assertThat(secrets.put("db", (server.password() + "\n").getBytes(UTF_8)))
            .isEqualTo("projects/test/secrets/db");
        scenario.run("copy").expect(0);

        scenario.settings.putAll(
            Map.of(
                "sourceConfigURL",
                secrets.encrypt(url(scenario)),
                "username",
                secrets.encrypt(server.user()),
                "password",
                secrets.encrypt(server.password())));
        assertThat(
                scenario
                    .run("copy", "--KMSEncryptionKey=" + SecretServer.KEY + "2")
                    .expect(2)
                    .err())
            .contains("Cannot decrypt with");
        assertThat(
                scenario
                    .launch("copy", "--runner=emulators", "--KMSEncryptionKey=" + SecretServer.KEY)
                    .await()
                    .expect(0)
                    .number("written"))
            .isEqualTo(1);
      }
    }
  }

  @Test
  void tlsVerifiesTheServerWithAStagedTrustStoreAndHonoursDisabledAlgorithms()
      throws IOException, GeneralSecurityException {
    try (Scenario scenario = working(Database.MYSQL);
        SecretServer secrets = new SecretServer(scenario)) {
      KeyStore trust = KeyStore.getInstance("PKCS12");
      trust.load(null, null);
      try (InputStream authority =
          Files.newInputStream(
              Path.of(scenario.shard().query("SELECT @@datadir").getFirst(), "ca.pem"))) {
        trust.setCertificateEntry(
            "server", CertificateFactory.getInstance("X.509").generateCertificate(authority));
      }
      ByteArrayOutputStream store = new ByteArrayOutputStream();
      trust.store(store, "changeit".toCharArray());
      scenario
          .shard()
          .execute(
              "CREATE USER careful IDENTIFIED BY 'x' REQUIRE SSL; GRANT SELECT ON *.* TO careful");
      scenario.connect(
          scenario.shard(),
          Map.of("user", "careful", "password", "x", "connectionProperties", "sslMode=VERIFY_CA"));
      assertThat(scenario.run("copy").expect(2).err()).contains("Check the TLS properties");

      scenario.connect(
          scenario.shard(),
          Map.of(
              "connectionProperties",
              "sslMode=VERIFY_CA&trustCertificateKeyStoreUrl=file:/extra_files/trust&trustCertificateKeyStorePassword=changeit"));
      Result copied =
          scenario
              .run(
                  "copy",
                  "--extraFilesToStage="
                      + Files.write(scenario.folder.resolve("trust"), store.toByteArray()))
              .expect(0);
      assertThat(copied.json().at("/sourcePositions//unknown").asString())
          .contains("REPLICATION CLIENT");
      scenario.settings.put("extraFilesToStage", secrets.put("trust", store.toByteArray()));
      scenario.launch("copy", "--disabledAlgorithms=TLSv1.3").await().expect(0);
      assertThat(
              scenario
                  .launch("copy", "--disabledAlgorithms=TLSv1.3, TLSv1.2")
                  .await()
                  .expect(2)
                  .err())
          .contains("disabledAlgorithms");
    }
  }

  @Test
  void theUsersOwnDriverIsLoadedFromItsJar() throws Exception {
    try (Scenario scenario = working(Database.POSTGRESQL)) {
      Path driver =
          Path.of(
              Class.forName("org.postgresql.Driver")
                  .getProtectionDomain()
                  .getCodeSource()
                  .getLocation()
                  .toURI());
      assertThat(scenario.run("copy", "--jdbcDriverJars=" + driver).expect(0).number("written"))
          .isEqualTo(1);
      assertThat(
              scenario
                  .run(
                      "copy",
                      "--jdbcDriverJars=" + PluginJar.build(scenario, "Empty", "Cloneable", ""))
                  .expect(2)
                  .err())
          .contains("Cannot load the JDBC driver org.postgresql.Driver");
    }
  }
}
