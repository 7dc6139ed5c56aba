package dev.tideway.core.settings;

import java.util.Map;
import java.util.OptionalInt;

/**
 * How to reach one logical shard.
 *
 * @param id empty when the only shard has none
 * @param namespace the schema within the database; empty for the default
 */
public record ShardConfig(
    String id,
    String host,
    OptionalInt port,
    String user,
    String password,
    String database,
    String namespace,
    Map<String, String> properties) {

  /** The server, which several logical shards may share. */
  public String server() {
    return host + (port.isPresent() ? ":" + port.getAsInt() : "");
  }

  /** Names the shard in messages. Holds no secret. */
  @Override
  public String toString() {
    return (id.isEmpty() ? "the source" : "shard " + id) + " (" + server() + "/" + database + ")";
  }
}
