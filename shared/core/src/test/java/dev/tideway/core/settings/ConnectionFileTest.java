package dev.tideway.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.base.Strings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.LocalFileStore;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ConnectionFileTest {
  @TempDir Path folder;

  private static final String KEY = "projects/p/locations/l/keyRings/r/cryptoKeys/k";

  /** A secret holds its own name, and a ciphertext its plain text and some padding. */
  static final Secrets SECRETS =
      new Secrets() {
        @Override
        public byte[] read(String version) {
          return (version + "\n").getBytes(UTF_8);
        }

        @Override
        public byte[] decrypt(String key, byte[] ciphertext) {
          return new String(ciphertext, UTF_8).strip().getBytes(UTF_8);
        }
      };

  private static String encrypted(String text) {
    return Base64.getMimeEncoder().encodeToString(Strings.padEnd(text, 90, ' ').getBytes(UTF_8));
  }

  private static List<String> read(Map<String, String> given) {
    Settings settings = Settings.parse(given);
    return ConnectionFile.read(settings, new LocalFileStore(), new Vault(SECRETS, settings))
        .stream()
        .map(shard ->
            String.join(
                "|",
                shard.id(),
                shard.server(),
                shard.database(),
                shard.namespace(),
                shard.user().get(),
                shard.password().get(),
                shard.properties().toString()))
        .toList();
  }

  private List<String> read(String text) throws IOException {
    return read(
        Map.of(
            "sourceConfigURL", Files.writeString(folder.resolve("shards.json"), text).toString()));
  }

  @Test
  void readsHoconWithSharedPartsInTheOrderOfTheIds() throws IOException {
    assertThat(
            read(
                """
                base { user = loader, port = "3306", password = 007 }
                ShardConfigs = [
                  ${base} { logicalShardId = us, host = "::1", dbName = shop, connectionProperties = "a=1&2\\nb=x=y%20" }
                  ${base} { logicalShardId = eu, HOST = " db.example ", dbname = shop, port = 3307, streamId = null, connectionProperties = "a=1+1&b=%2Fx" }
                ]
                """))
        .containsExactly(
            "eu|db.example:3307|shop||loader|007|{a=1+1, b=/x}",
            "us|[::1]:3306|shop||loader|007|{a=1&2, b=x=y%20}");
  }

  @Test
  void readsABareListAndEveryFormOfASecretsName() throws IOException {
    assertThat(
            read(
                """
                \uFEFF// the shards\r
                [{logicalShardId: a, host: h, user: u, dbName: d, password: x, secretManagerUri: "projects/p/secrets/s/"},
                 {logicalShardId: b, host: h, user: u, dbName: d, secretManagerUri: "projects/p/locations/eu/secrets/s/versions/3"}]
                """))
        .containsExactly(
            "a|h|d||u|projects/p/secrets/s/versions/latest|{}",
            "b|h|d||u|projects/p/locations/eu/secrets/s/versions/3|{}");
  }

  @Test
  void readsDataShardsWithAndWithoutDatabases() throws IOException {
    assertThat(
            read(
                """
                shardConfigurationBulk.dataShards = [
                  {dataShardId: x, host: h1, user: u, password: p, namespace: n, dbName: "", databases: [{dbName: d1, databaseId: b}, {dbName: d2, databaseId: a}]},
                  {dataShardId: y, host: h2, user: u, password: p, dbName: d3}]
                """))
        .containsExactly("a|h1|d2|n|u|p|{}", "b|h1|d1|n|u|p|{}", "y|h2|d3||u|p|{}");
  }

  @Test
  void aUrlIsOneShardAndMayBeEncrypted() {
    assertThat(
            read(
                Map.of(
                    "sourceDbURL",
                    "jdbc:postgresql://h:1/my%20db?ssl=true&password=a%26b",
                    "username",
                    "u",
                    "namespace",
                    "n")))
        .containsExactly("|h:1|my db|n|u|a&b|{ssl=true}");
    assertThat(
            read(
                Map.of(
                    "sourceConfigURL",
                    encrypted("jdbc:mysql://h/d"),
                    "username",
                    encrypted("u"),
                    "password",
                    encrypted("p"),
                    "KMSEncryptionKey",
                    KEY)))
        .containsExactly("|h|d||u|p|{}");
  }

  @Test
  void onlyReferencesToPasswordsMayBeStored() {
    assertThat(
            Settings.parse(
                    Map.of("sourceConfigURL", "jdbc:mysql://h/d?password=x", "password", "x"))
                .withoutSecrets()
                .asMap())
        .isEmpty();
    assertThat(
            Settings.parse(
                    Map.of(
                        "sourceConfigURL", "jdbc:mysql://h/d", "password", "projects/p/secrets/s"))
                .withoutSecrets()
                .asMap())
        .hasSize(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '~',
      textBlock =
          """
          {"shardConfigs": [{"password": "hunter2"                                  | line 1: malformed JSON or HOCON: the file ends
          {"shardConfigs": [{"password" "hunter2" "x"}]}                            | line 1: malformed JSON
          {"shardConfigs": [{password = ${hunter2}}]}                               | line 1: a ${...} names neither
          {"shardConfigs": []}                                                      | there is no shardConfigs list
          {"shardConfigs": ["hunter2"]}                                             | must be an object
          {"shardConfigs": [{user: u, dbName: d}]}                                  | line 1: host is missing
          {"shardConfigs": [{host: "h/?hunter2", user: u, dbName: d}]}              | host must be a host name
          {"shardConfigs": [{host: h, port: 0, user: u, dbName: d}]}                | port must be a number
          a {host: h, user: u, dbName: d}, shardConfigs: [${a}, ${a}]               | logicalShardId is missing
          a {logicalShardId: x, host: h, user: u, dbName: d}, shardConfigs: [${a}, ${a}] | x is used twice
          include file("other.conf")                                                | uses include
              include url("file:///other.conf")                                         | uses include
              a { include required(classpath("other.conf")) }                           | uses include
              include "other.conf"                                                      | uses include
              [{host: h, user: u, dbName: d, conectionProperties: "ssl=true"}]          | Did you mean connectionProperties?
              [{host: h, user: u, dbName: d, prot: 1}]                                  | Did you mean port?
              [{host: h, user: u, dbName: d, url: "jdbc:mysql://h/d;password=hunter2"}] | url seems to hold a password
          """)
  void namesTheFileAndTheCauseButNoSecret(String text, String expected) {
    assertThatThrownBy(() -> read(text))
        .isInstanceOf(PreflightException.class)
        .hasMessageContainingAll("shards.json", expected)
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          jdbc:oracle:thin:@//h:1521/pdb.example |h:1521|pdb.example||||{} false
          jdbc:oracle:thin:scott/"t@ger"@tcps://h/pdb?wallet_location=/w |h|pdb||scott|t@ger|{wallet_location=/w} true
          jdbc:oracle:thin:scott/tiger@//h/pdb |h|pdb||scott|tiger|{} true
          jdbc:oracle:thin:@h:1521:SID |h:1521|SID||||{} false
          jdbc:oracle:thin:@(DESCRIPTION=(ADDRESS=(HOST=h)(PORT=1))(CONNECT_DATA=(SERVICE_NAME=s))) |h|s||||{} false
          jdbc:oracle:thin:@alias |alias|||||{} false
          jdbc:sqlserver://h\\one:1433;DatabaseName=shop;User=u;PASSWORD={a;}}b};trustStore=/x/y; |h\\one:1433|shop||u|a;}b|{trustStore=/x/y} true
          jdbc:sqlserver://h;database=shop |h|shop||||{} false
          jdbc:mysql://secrets/tokens?allowPublicKeyRetrieval=true |secrets|tokens||||{allowPublicKeyRetrieval=true} false
          jdbc:mysql://h/d?passwd=x |h|d||||{passwd=x} true
          jdbc:mysql://h/d?password=projects/p/secrets/s |h|d|||projects/p/secrets/s/versions/latest|{} false
          """)
  void readsEachFormOfUrl(String url, String expected, boolean secret) {
    assertThat(read(Map.of("sourceConfigURL", url))).containsExactly(expected);
    assertThat(JdbcUrl.holdsSecret(url)).isEqualTo(secret);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "jdbc:sqlserver://h;password=hunter2",
        "jdbc:sqlserver://h;databaseName=d;password={hunter2",
        "jdbc:mysql://h/d;password=hunter2",
        "jdbc:mysql://h/d&password=hunter2",
        "jdbc:mysql://u:x/hunter2@h/d",
        "jdbc:oracle:thin:@//h/d;password=hunter2",
        "jdbc:sqlserver://h;databaseName=d,password=hunter2",
        "jdbc:oracle:thin:u/hunter2"
      })
  void refusesAMalformedUrlWithoutQuotingIt(String url) {
    assertThatThrownBy(() -> read(Map.of("sourceConfigURL", url)))
        .hasMessageContaining("must look like")
        .hasMessageNotContaining("hunter2");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = ' ',
      textBlock =
          """
          jdbc:db2://h:50000/shop:password=x; |db2|h:50000/shop||||{}
          jdbc:teradata://h/DATABASE=d,PASSWORD=x |teradata|h||||{}
          jdbc:mariadb://u:x;y@h/shop |mariadb|||||{}
          """)
  void showsNoSecretOfAnotherDatabasesUrl(String url, String expected) {
    assertThat(read(Map.of("sourceConfigURL", url, "sourceDbDialect", "JDBC")))
        .containsExactly(expected);
  }

  @Test
  void anEntrysUrlGivesUpItsPropertiesAndTheirPasswordsMayBeSecrets() throws IOException {
    assertThat(
            read(
                """
                [{host: h, user: u, dbName: d, url: "jdbc:mysql://a,b/d?password=x&maxRows=1",
                  connectionProperties: "trustCertificateKeyStorePassword=projects/p/secrets/s"}]
                """))
        .containsExactly(
            "|h|d||u|x|{maxRows=1, trustCertificateKeyStorePassword=projects/p/secrets/s/versions/latest}");
  }
}
