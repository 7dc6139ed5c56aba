package com.google.cloud.teleport.v2.spanner.utils;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row under Spanner names, as a shard fetcher receives it. */
public class ShardIdRequest {
  private String tableName;
  private Map<String, @Nullable Object> spannerRecord;

  public ShardIdRequest(String tableName, Map<String, @Nullable Object> spannerRecord) {
    this.tableName = tableName;
    this.spannerRecord = spannerRecord;
  }

  public String getTableName() {
    return tableName;
  }

  public void setTableName(String tableName) {
    this.tableName = tableName;
  }

  public Map<String, @Nullable Object> getSpannerRecord() {
    return spannerRecord;
  }

  public void setSpannerRecord(Map<String, @Nullable Object> spannerRecord) {
    this.spannerRecord = spannerRecord;
  }
}
