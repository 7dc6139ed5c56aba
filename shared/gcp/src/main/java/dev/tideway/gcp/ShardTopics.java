package dev.tideway.gcp;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.hash.Hashing;

/**
 * The names of the shards' topics. Terraform's replicate module computes the same.
 *
 * @param prefix as in {@code projects/P/topics/tideway}
 */
public record ShardTopics(String prefix) {
  /** A shard's id can be any text, and a topic's name cannot. */
  public String of(String shard) {
    String readable = Ascii.truncate(shard.replaceAll("[^A-Za-z0-9_]", ""), 32, "");
    String hash = Hashing.sha256().hashString(shard, UTF_8).toString();
    return prefix + "-" + readable + "_" + hash.substring(0, 12);
  }
}
