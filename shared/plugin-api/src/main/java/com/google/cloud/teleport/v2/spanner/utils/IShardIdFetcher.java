package com.google.cloud.teleport.v2.spanner.utils;

/** Names the shard that a Spanner row belongs to. One instance is called from many threads. */
public interface IShardIdFetcher {
  /** Called once, before any row, with {@code shardingCustomParameters}. */
  void init(String parameters);

  ShardIdResponse getShardId(ShardIdRequest request);
}
