package dev.tideway.replicate;

import com.google.common.collect.ImmutableMap;
import dev.tideway.core.Json;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.value.Sizes;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One row's change.
 *
 * @param values the row's other columns, whole; empty for a delete
 * @param fault why it cannot be applied anywhere, if so. It then travels only to be stored and
 *     counted once
 */
public record Change(
    Origin origin,
    String table,
    Operation operation,
    Row keys,
    Row values,
    @Nullable String fault) {
  private static final int OVERHEAD_BYTES = 64;

  long bytes() {
    return OVERHEAD_BYTES + Sizes.of(keys.values()) + Sizes.of(values.values());
  }

  /** In the reverse template's format. */
  DeadLetter letter(String shard, String cause) {
    Map<String, @Nullable Object> message = new LinkedHashMap<>();
    Instant time = origin.commitTime();
    message.put(
        "commitTimestamp",
        ImmutableMap.of("seconds", time.getEpochSecond(), "nanos", time.getNano()));
    message.put("serverTransactionId", origin.transactionId());
    message.put("recordSequence", origin.sequence());
    message.put("tableName", table);
    message.put(
        "mod",
        ImmutableMap.of(
            "keysJson",
            Json.write(keys.toMap()),
            "oldValuesJson",
            "{}",
            "newValuesJson",
            Json.write(values.toMap())));
    message.put("modType", operation.name());
    message.put("numberOfRecordsInTransaction", origin.recordsInTransaction());
    message.put("transactionTag", origin.tag());
    if (fault == null && !shard.isEmpty()) {
      message.put("shard", shard);
    }
    message.put("isRetryRecord", false);
    message.put("_metadata_retry_count", 0);
    message.put("_metadata_historical_retry_count", 0);
    return new DeadLetter(message, cause);
  }
}
