package dev.tideway.gcp;

import dev.tideway.core.Names;

/**
 * The names of the shards' topics.
 *
 * @param prefix as in {@code projects/P/topics/tideway}
 */
public record ShardTopics(String prefix) {
  /** A shard's id can be any text, and a topic's name cannot. */
  public String of(String shard) {
    return prefix + "-" + Names.slug(shard);
  }
}
