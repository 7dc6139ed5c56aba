package dev.tideway.core.settings;

import com.google.common.collect.ImmutableList;
import com.google.common.net.InetAddresses;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What {@code sourceConfigURL} names: a file in any of the templates' shapes, or one database. */
public final class ConnectionFile {
  private static final int MAX_ID_LENGTH = 255;

  /** Their absence is no error, so a misspelt one would go unnoticed. */
  private static final ImmutableList<String> OPTIONAL_MEMBERS =
      ImmutableList.of(
          "logicalShardId",
          "port",
          "password",
          "secretManagerUri",
          "namespace",
          "url",
          "connectionProperties");

  private final String path;
  private final Settings settings;
  private final Vault vault;
  private final Findings findings = new Findings();
  private final Map<String, ShardConfig> shards = new TreeMap<>();

  private ConnectionFile(String path, Settings settings, Vault vault) {
    this.path = path;
    this.settings = settings;
    this.vault = vault;
  }

  /** The shards, in the order of their ids. */
  public static List<ShardConfig> read(Settings settings, FileStore files, Vault vault) {
    String given = settings.get(SourceSettings.SOURCE_CONFIG);
    if (Vault.looksEncrypted(given)
        && !given.startsWith("/")
        && settings.find(SourceSettings.KMS_KEY).isEmpty()) {
      throw new PreflightException(
          "sourceConfigURL looks encrypted. Give its key as KMSEncryptionKey.");
    }
    String path = vault.reveal(given).get();
    if (JdbcUrl.isOne(path)) {
      return List.of(JdbcUrl.shard(path, settings, vault));
    }

    return new ConnectionFile(path, settings, vault)
        .shards(HoconFile.readWithBareList(files, path, "shardConfigs"));
  }

  private List<ShardConfig> shards(ConfigObject root) {
    for (ConfigObject entry : objects(root, "shardConfigs")) {
      add(entry, entry, "logicalShardId");
    }
    if (shards.isEmpty()
        && HoconFile.member(root, "shardConfigurationBulk").orElse(null)
            instanceof ConfigObject bulk) {
      for (ConfigObject host : objects(bulk, "dataShards")) {
        List<ConfigObject> databases = objects(host, "databases");
        databases.forEach(database -> add(host, database, "databaseId"));
        if (databases.isEmpty()) {
          add(host, host, "dataShardId");
        }
      }
    }
    findings.refuseIfAnyProblem();
    if (shards.isEmpty()) {
      throw new PreflightException(
          path
              + ", line 1: there is no shardConfigs list. It should look like {\"shardConfigs\": [{\"host\": ..., \"port\": ..., \"user\": ..., \"password\": ..., \"dbName\": ...}]}.");
    }
    return List.copyOf(shards.values());
  }

  private List<ConfigObject> objects(ConfigObject parent, String name) {
    List<ConfigObject> objects = new ArrayList<>();
    if (HoconFile.member(parent, name).orElse(null) instanceof ConfigList entries) {
      for (ConfigValue entry : entries) {
        if (entry instanceof ConfigObject object) {
          checkSpelling(object);
          objects.add(object);
        } else {
          problem(entry, "each entry of " + name + " must be an object in braces.");
        }
      }
    }
    return objects;
  }

  /** The templates' files have members that Tideway has no use for, so only slips are refused. */
  private void checkSpelling(ConfigObject entry) {
    for (String known : OPTIONAL_MEMBERS) {
      if (HoconFile.member(entry, known).isEmpty()) {
        entry.forEach((name, value) -> {
          if (Spelling.isSlipFor(name, known) && !name.equalsIgnoreCase("host")) {
            problem(value, "unknown member " + name + ". Did you mean " + known + "?");
          }
        });
      }
    }
  }

  private void add(ConfigObject host, ConfigObject database, String idName) {
    String id = text(database, idName).strip();
    if (id.length() > MAX_ID_LENGTH) {
      problem(database, idName + " is longer than " + MAX_ID_LENGTH + " characters.");
    }
    if (!shards.isEmpty() && (id.isEmpty() || shards.containsKey(""))) {
      problem(
          database,
          idName
              + " is missing here or from an earlier shard. With several shards, each needs its own.");
    } else if (shards.containsKey(id)) {
      problem(database, idName + " " + id + " is used twice. Give each shard its own.");
    }
    String namespace = text(host, "namespace").strip();
    Optional<JdbcUrl.Parts> url = url(database);
    String password = password(host);
    Map<String, String> properties =
        new LinkedHashMap<>(url.map(JdbcUrl.Parts::properties).orElse(Map.of()));
    properties.putAll(properties(host));
    shards.put(
        id,
        new ShardConfig(
            id,
            host(host) + port(host),
            required(database, "dbName"),
            namespace.isEmpty() ? settings.find(SourceSettings.NAMESPACE).orElse("") : namespace,
            url.map(JdbcUrl.Parts::bare),
            vault.reveal(required(host, "user")),
            vault.reveal(
                password.isEmpty() ? url.map(JdbcUrl.Parts::password).orElse("") : password),
            DriverProperties.revealed(properties, vault)));
  }

  /**
   * A bundled driver's URL is taken apart, as the driver may quote it, or prefer its properties to
   * Tideway's. Only its driver knows how another database's is made.
   */
  private Optional<JdbcUrl.Parts> url(ConfigObject entry) {
    boolean opaque = settings.sourceType().equals(SourceSettings.ANY_DATABASE);
    String url = opaque ? required(entry, "url") : text(entry, "url").strip();
    if (!JdbcUrl.isOne(url)) {
      if (!url.isEmpty()) {
        problem(entry, "url must start with jdbc:.");
      }
      return Optional.empty();
    }
    Optional<JdbcUrl.Parts> parts = Optional.empty();
    if (JdbcUrl.schemeOf(url).equals(Optional.of(settings.sourceType()))) {
      parts = JdbcUrl.parse(url);
      if (parts.isEmpty() && JdbcUrl.holdsSecret(url)) {
        problem(entry, "url seems to hold a password. Give that as password or secretManagerUri.");
      }
    }
    return parts.or(() -> Optional.of(new JdbcUrl.Parts(url, "", "", "", "", Map.of())));
  }

  private String password(ConfigObject entry) {
    String secret = text(entry, "secretManagerUri").strip();
    if (!secret.isEmpty() && !Vault.isSecretName(secret)) {
      problem(
          entry,
          "secretManagerUri must look like projects/P/secrets/S or projects/P/secrets/S/versions/V.");
    }
    return secret.isEmpty() ? text(entry, "password") : secret;
  }

  private String host(ConfigObject entry) {
    String host = required(entry, "host");
    if (InetAddresses.isInetAddress(host) && host.contains(":")) {
      return "[" + host + "]";
    }
    if (!host.matches("[\\w.-]*") && !InetAddresses.isUriInetAddress(host)) {
      problem(
          entry, "host must be a host name or an IP address alone, with no scheme, port or path.");
    }
    return host;
  }

  private String port(ConfigObject entry) {
    String text = text(entry, "port").strip();
    Optional<Integer> port = Setting.wholeNumber(text, 1, 65_535);
    if (port.isEmpty() && !text.isEmpty()) {
      problem(entry, "port must be a number from 1 to 65535.");
    }
    return port.map(number -> ":" + number).orElse("");
  }

  private Map<String, String> properties(ConfigObject entry) {
    var properties = DriverProperties.ofEntry(text(entry, "connectionProperties"));
    if (properties.isEmpty()) {
      problem(
          entry,
          "connectionProperties must be name=value pairs, separated by & or by line breaks.");
    }
    return properties.orElse(Map.of());
  }

  private String required(ConfigObject entry, String name) {
    String text = text(entry, name).strip();
    if (text.isEmpty()) {
      problem(entry, name + " is missing.");
    }
    return text;
  }

  private String text(ConfigObject entry, String name) {
    return HoconFile.textOf(path, entry, name);
  }

  private void problem(ConfigValue where, String message) {
    findings.problem(HoconFile.place(path, where.origin()) + ": " + message);
  }
}
