package dev.tideway.core.settings;

import com.google.common.base.Ascii;
import com.google.common.collect.ImmutableList;
import java.security.Security;
import java.util.List;

/** The settings that say how to reach the source. */
public final class SourceSettings {
  /** The {@link #SOURCE_TYPE} of a database that is known only through the user's driver. */
  public static final String ANY_DATABASE = "jdbc";

  public static final Setting<String> SOURCE_CONFIG =
      Setting.path("sourceConfigURL", "The connection file, or the jdbc: URL of one database.")
          .passing(text -> JdbcUrl.isOne(text) || Vault.looksEncrypted(text))
          .alias("sourceShardsFilePath", "sourceDbURL");
  public static final Setting<String> SOURCE_TYPE =
      Setting.text(
              "sourceDbDialect",
              "NAME",
              "The kind of source database: mysql, postgresql, oracle, sqlserver, cassandra, astra_db, spanner, or jdbc for any other with a JDBC driver. Default: that of a jdbc: URL, else mysql.")
          .map(Ascii::toLowerCase)
          .alias("sourceType");
  public static final Setting<String> USERNAME =
      Setting.text("username", "NAME", "The user, for a jdbc: URL.");
  public static final Setting<String> PASSWORD =
      Setting.verbatim(
              "password",
              "The password for a jdbc: URL, or Astra's token, or its name in Secret Manager.")
          .alias("astraDBToken");
  public static final Setting<String> ASTRA_DATABASE =
      Setting.text("astraDBDatabaseId", "ID", "The Astra database, in place of a connection file.");
  public static final Setting<String> ASTRA_KEYSPACE =
      Setting.text("astraDBKeySpace", "NAME", "Its keyspace.");
  public static final Setting<String> ASTRA_REGION =
      Setting.text("astraDBRegion", "NAME", "Its region to connect to. Default: its primary one.");
  public static final Setting<String> NAMESPACE =
      Setting.text(
          "namespace",
          "NAME",
          "The one schema to use, for shards that name none. Default: every schema.");
  public static final Setting<String> KMS_KEY =
      Setting.matching(
          "KMSEncryptionKey",
          "projects/[^/]+/locations/[^/]+/keyRings/[^/]+/cryptoKeys/[^/]+",
          "projects/P/locations/L/keyRings/R/cryptoKeys/K, with no version",
          "The Cloud KMS key that decrypts a user, password or URL given in base64.");
  public static final Setting<List<String>> DRIVER_JARS =
      Setting.paths(
          "jdbcDriverJars",
          "JARs with a JDBC driver, for another database or in place of the bundled one.");
  public static final Setting<String> DRIVER_CLASS =
      Setting.text(
          "jdbcDriverClassName",
          "CLASS",
          "The JDBC driver's class. Default: the database's usual one.");
  public static final Setting<List<String>> EXTRA_FILES =
      Setting.paths(
              "extraFilesToStage",
              "Files or secrets that connection properties refer to as /extra_files/NAME.")
          .passing(Vault::isSecretName);
  public static final Setting<String> DISABLED_ALGORITHMS =
      Setting.text(
          "disabledAlgorithms", "A,B", "Replaces jdk.tls.disabledAlgorithms; none empties it.");

  static final ImmutableList<Setting<?>> ALL =
      ImmutableList.of(
          SOURCE_CONFIG,
          SOURCE_TYPE,
          USERNAME,
          PASSWORD,
          ASTRA_DATABASE,
          ASTRA_KEYSPACE,
          ASTRA_REGION,
          NAMESPACE,
          KMS_KEY,
          DRIVER_JARS,
          DRIVER_CLASS,
          EXTRA_FILES,
          DISABLED_ALGORITHMS);

  private SourceSettings() {}

  /** Java reads the property once, so this must come before the process's first use of TLS. */
  public static void configureTls(Settings settings) {
    settings
        .find(DISABLED_ALGORITHMS)
        .ifPresent(list ->
            Security.setProperty(
                "jdk.tls.disabledAlgorithms", list.equalsIgnoreCase("none") ? "" : list));
  }
}
