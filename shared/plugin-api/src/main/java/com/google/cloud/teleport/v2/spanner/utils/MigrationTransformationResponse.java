package com.google.cloud.teleport.v2.spanner.utils;

import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A transformer's answer: columns to override, or that the row is to be left out. */
public class MigrationTransformationResponse {
  private @Nullable Map<String, @Nullable Object> responseRow;
  private boolean eventFiltered;

  public MigrationTransformationResponse(
      @Nullable Map<String, @Nullable Object> responseRow, boolean eventFiltered) {
    this.responseRow = responseRow;
    this.eventFiltered = eventFiltered;
  }

  public @Nullable Map<String, @Nullable Object> getResponseRow() {
    return responseRow;
  }

  public void setResponseRow(@Nullable Map<String, @Nullable Object> responseRow) {
    this.responseRow = responseRow;
  }

  public boolean isEventFiltered() {
    return eventFiltered;
  }

  public void setEventFiltered(boolean eventFiltered) {
    this.eventFiltered = eventFiltered;
  }
}
