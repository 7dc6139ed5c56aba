package dev.tideway.core.source;

/** Where a checkpoint lives: the shard's checkpoint table, and the key of the row in it. */
public record CheckpointId(String table, String spannerDatabase, String stream, String shard) {}
