package com.google.cloud.teleport.v2.spanner.utils;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One row, as a transformer receives it. */
public class MigrationTransformationRequest {
  private String tableName;
  private Map<String, @Nullable Object> requestRow;
  private @Nullable String shardId;
  private String eventType;

  public MigrationTransformationRequest(
      String tableName,
      Map<String, @Nullable Object> requestRow,
      @Nullable String shardId,
      String eventType) {
    this.tableName = tableName;
    this.requestRow = requestRow;
    this.shardId = shardId;
    this.eventType = eventType;
  }

  public String getTableName() {
    return tableName;
  }

  public void setTableName(String tableName) {
    this.tableName = tableName;
  }

  public Map<String, @Nullable Object> getRequestRow() {
    return requestRow;
  }

  public void setRequestRow(Map<String, @Nullable Object> requestRow) {
    this.requestRow = requestRow;
  }

  public @Nullable String getShardId() {
    return shardId;
  }

  public void setShardId(@Nullable String shardId) {
    this.shardId = shardId;
  }

  /** INSERT, UPDATE or DELETE. */
  public String getEventType() {
    return eventType;
  }

  public void setEventType(String eventType) {
    this.eventType = eventType;
  }
}
