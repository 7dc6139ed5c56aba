package dev.tideway.sources.cassandra;

import com.typesafe.config.ConfigObject;
import dev.tideway.core.PreflightException;
import dev.tideway.core.settings.HoconFile;
import dev.tideway.core.settings.Settings;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.settings.SourceSettings;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceAccess;
import dev.tideway.core.source.SourceDatabase;
import java.io.ByteArrayInputStream;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Astra: Cassandra behind a secure connect bundle, named by the template's file or its parameters.
 */
public final class Astra implements SourceDatabase {
  private record Login(String database, String token, String keyspace, String region) {}

  @Override
  public String name() {
    return "astra_db";
  }

  @Override
  public List<Source> open(SourceAccess access) {
    Settings settings = access.settings();
    Login login =
        settings.find(SourceSettings.ASTRA_DATABASE).isPresent()
            ? fromSettings(settings)
            : fromFile(access);
    if (!login.database().matches("[\\w-]+")) {
      throw new PreflightException(
          "Astra's database id must be the one that its portal shows, with only letters, digits and hyphens.");
    }
    ShardConfig shard =
        new ShardConfig(
            "",
            "astra:" + login.database(),
            login.keyspace(),
            "",
            Optional.empty(),
            () -> "token",
            access.vault().reveal(login.token()),
            Map.of());
    // A client reaches one of Astra's regions.
    DriverOptions options =
        DriverOptions.of(
            "Astra",
            Map.of(
                "basic.session-keyspace",
                login.keyspace(),
                "basic.request.consistency",
                "LOCAL_QUORUM"),
            access);
    Cluster cluster =
        new Cluster(
            shard,
            () ->
                options
                    .builder(shard)
                    .withCloudSecureConnectBundle(
                        new ByteArrayInputStream(
                            AstraBundle.download(
                                access.environment(),
                                login.database(),
                                login.region(),
                                shard.password().get()))));
    return List.of(new CassandraSource(cluster, options.pageRows(settings)));
  }

  private static Login fromSettings(Settings settings) {
    settings.require(SourceSettings.PASSWORD, SourceSettings.ASTRA_KEYSPACE);
    return new Login(
        settings.get(SourceSettings.ASTRA_DATABASE),
        settings.get(SourceSettings.PASSWORD).strip(),
        settings.get(SourceSettings.ASTRA_KEYSPACE),
        settings.find(SourceSettings.ASTRA_REGION).orElse(""));
  }

  private static Login fromFile(SourceAccess access) {
    String path = access.settings().get(SourceSettings.SOURCE_CONFIG);
    ConfigObject file = HoconFile.read(access.files(), path);
    UnaryOperator<String> text = name -> HoconFile.textOf(path, file, name).strip();
    List<String> missing =
        Stream.of("databaseId", "astraToken", "keySpace")
            .filter(name -> text.apply(name).isEmpty())
            .map(name -> path + ", line 1: " + name + " is missing. Add it.")
            .toList();
    if (!missing.isEmpty()) {
      throw new PreflightException(missing);
    }
    return new Login(
        text.apply("databaseId"),
        text.apply("astraToken"),
        text.apply("keySpace"),
        text.apply("astraDbRegion"));
  }
}
