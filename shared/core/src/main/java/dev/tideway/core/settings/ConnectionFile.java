package dev.tideway.core.settings;

import com.google.common.base.Splitter;
import com.google.common.net.InetAddresses;
import com.google.common.primitives.Ints;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigValue;
import dev.tideway.core.Findings;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.TreeMap;

/** The file that {@code sourceConfigURL} names: a {@code shardConfigs} list, in JSON or HOCON. */
public final class ConnectionFile {
  private static final int MAX_ID_LENGTH = 255;

  private final String path;
  private final Findings findings = new Findings();

  private ConnectionFile(String path) {
    this.path = path;
  }

  /** The shards, in the order of their ids. */
  public static List<ShardConfig> read(FileStore files, String path) {
    if (HoconFile.member(HoconFile.read(files, path), "shardConfigs").orElse(null)
            instanceof ConfigList entries
        && !entries.isEmpty()) {
      return new ConnectionFile(path).shards(entries);
    }
    throw new PreflightException(
        path
            + " has no shardConfigs list. It should look like {\"shardConfigs\": [{\"host\": ..., \"port\": ..., \"user\": ..., \"password\": ..., \"dbName\": ...}]}.");
  }

  private List<ShardConfig> shards(ConfigList entries) {
    Map<String, ShardConfig> shards = new TreeMap<>();
    for (ConfigValue entry : entries) {
      if (!(entry instanceof ConfigObject object)) {
        problem(entry, "each entry of shardConfigs must be an object in braces.");
        continue;
      }
      ShardConfig shard = shard(object);
      if (shard.id().isEmpty() && entries.size() > 1) {
        problem(entry, "logicalShardId is missing. With several shards, each needs its own.");
      } else if (shards.put(shard.id(), shard) != null) {
        problem(entry, "logicalShardId " + shard.id() + " is used twice. Give each shard its own.");
      }
    }
    findings.refuseIfAnyProblem();
    return List.copyOf(shards.values());
  }

  private ShardConfig shard(ConfigObject entry) {
    String id = text(entry, "logicalShardId").strip();
    if (id.length() > MAX_ID_LENGTH) {
      problem(entry, "logicalShardId is longer than " + MAX_ID_LENGTH + " characters.");
    }
    if (!text(entry, "secretManagerUri").isBlank()) {
      problem(
          entry,
          "this version of Tideway does not support secretManagerUri. Use password = ${SOME_ENVIRONMENT_VARIABLE}.");
    }
    return new ShardConfig(
        id,
        host(entry),
        port(entry),
        required(entry, "user"),
        text(entry, "password"),
        required(entry, "dbName"),
        text(entry, "namespace").strip(),
        properties(entry));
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

  private OptionalInt port(ConfigObject entry) {
    String text = text(entry, "port").strip();
    Integer port = Ints.tryParse(text);
    if (port != null && port > 0 && port <= 65_535) {
      return OptionalInt.of(port);
    }
    if (!text.isEmpty()) {
      problem(entry, "port must be a number from 1 to 65535.");
    }
    return OptionalInt.empty();
  }

  /** The copy template separates properties with ampersands, the reverse one with line breaks. */
  private Map<String, String> properties(ConfigObject entry) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String pair :
        Splitter.onPattern("[&\\r\\n]")
            .trimResults()
            .omitEmptyStrings()
            .split(text(entry, "connectionProperties"))) {
      List<String> sides = Splitter.on('=').limit(2).trimResults().splitToList(pair);
      if (sides.size() == 2) {
        properties.put(sides.get(0), sides.get(1));
      } else {
        problem(
            entry,
            "connectionProperties must be name=value pairs, separated by & or by line breaks.");
      }
    }
    return properties;
  }

  private String required(ConfigObject entry, String name) {
    String text = text(entry, name).strip();
    if (text.isEmpty()) {
      problem(entry, name + " is missing.");
    }
    return text;
  }

  private String text(ConfigObject entry, String name) {
    return HoconFile.member(entry, name).map(value -> HoconFile.text(path, name, value)).orElse("");
  }

  private void problem(ConfigValue where, String message) {
    findings.problem(HoconFile.place(path, where.origin()) + ": " + message);
  }
}
