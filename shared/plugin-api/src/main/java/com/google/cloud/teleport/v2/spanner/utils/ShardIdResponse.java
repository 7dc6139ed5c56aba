package com.google.cloud.teleport.v2.spanner.utils;

import org.jspecify.annotations.Nullable;

/** A shard fetcher's answer. */
public class ShardIdResponse {
  private @Nullable String logicalShardId;

  public @Nullable String getLogicalShardId() {
    return logicalShardId;
  }

  public void setLogicalShardId(@Nullable String logicalShardId) {
    this.logicalShardId = logicalShardId;
  }
}
