package dev.tideway.replicate;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Enums;
import com.google.common.collect.ImmutableMap;
import com.google.common.collect.Lists;
import dev.tideway.core.Json;
import dev.tideway.core.plugin.CopyValues;
import dev.tideway.core.replay.Letter;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.SpannerTable;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Origin;
import dev.tideway.spanner.stream.Row;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/** Changes that were not applied, in the reverse template's format. */
final class ChangeLetters {
  static final String TABLE = "tableName";
  static final String SHARD = "shard";

  private static final String SOURCE_ONLY = "_metadata_source_only";
  private static final String LEAVING = "_metadata_leaves_shard";
  static final String MOVED =
      "The row has moved to another shard. The values that only the source has follow it when this letter is replayed";

  private ChangeLetters() {}

  static DeadLetter of(MovedValues moved, String shard) {
    DeadLetter letter = of(moved.change(), shard, MOVED);
    letter.message().put(SOURCE_ONLY, moved.texts());
    letter.message().remove(LEAVING);
    return letter;
  }

  /** Makes the letter of a refused move one that carries the row's values. */
  static void carry(Letter letter, MovedValues moved) {
    letter.amend(message -> message.putPOJO(SOURCE_ONLY, moved.texts()).remove(LEAVING));
  }

  /** What the letter of a change carries to its row's new shard. */
  static Optional<MovedValues> readMoved(JsonNode message, Change change) {
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    message
        .path(SOURCE_ONLY)
        .properties()
        .forEach(member ->
            texts.put(
                member.getKey(), member.getValue().isNull() ? null : textOf(member.getValue())));
    return texts.isEmpty() ? Optional.empty() : Optional.of(new MovedValues(change, texts));
  }

  /** With no shard, the letter names none. */
  static DeadLetter of(Change change, String shard, @Nullable String cause) {
    Origin origin = change.origin();
    Map<String, @Nullable Object> message = new LinkedHashMap<>();
    Instant time = origin.commitTime();
    message.put(
        "commitTimestamp",
        ImmutableMap.of("seconds", time.getEpochSecond(), "nanos", time.getNano()));
    message.put("serverTransactionId", origin.transactionId());
    message.put("recordSequence", origin.sequence());
    message.put(TABLE, change.table());
    message.put(
        "mod",
        ImmutableMap.of(
            "keysJson",
            Json.write(change.keys().toMap()),
            "oldValuesJson",
            Json.write(change.oldValues().orElse(Row.EMPTY).toMap()),
            "newValuesJson",
            Json.write((change.leavesItsShard() ? Row.EMPTY : change.values()).toMap())));
    message.put("modType", change.operation().name());
    message.put("numberOfRecordsInTransaction", origin.recordsInTransaction());
    message.put("transactionTag", origin.tag());
    if (!shard.isEmpty()) {
      message.put(SHARD, shard);
    }
    if (change.leavesItsShard()) {
      message.put(LEAVING, true);
    }
    message.put("isRetryRecord", false);
    message.put("_metadata_retry_count", 0);
    message.put("_metadata_historical_retry_count", 0);
    return new DeadLetter(message, cause);
  }

  static Change read(JsonNode message, SpannerTable table) throws ValueException {
    JsonNode time = message.path("commitTimestamp");
    Operation operation =
        Enums.getIfPresent(Operation.class, message.path("modType").asString("")).orNull();
    Row keys = row(message, "keysJson", table);
    if (operation == null || !keys.columns().containsAll(table.key())) {
      throw new ValueException(
          "The letter lacks its modType, or part of the key of " + table.name());
    }
    Origin origin =
        new Origin(
            Instant.ofEpochSecond(
                Math.clamp(time.path("seconds").asLong(0), 0, Instant.MAX.getEpochSecond() - 9),
                time.path("nanos").asInt(0)),
            "",
            "",
            0,
            "");
    Row values = row(message, "newValuesJson", table);
    // The template keeps a deleted row among the new values.
    Row old =
        (operation == Operation.DELETE ? values : Row.EMPTY)
            .overlaidWith(row(message, "oldValuesJson", table));
    return Change.of(
        origin,
        table.name(),
        operation,
        keys.only(table.key()),
        operation != Operation.DELETE
            ? values
            : message.path(LEAVING).asBoolean(false) ? old : Row.EMPTY,
        old.columns().isEmpty() ? null : old);
  }

  /** Columns that Spanner has since dropped are left out. */
  private static Row row(JsonNode message, String member, SpannerTable table)
      throws ValueException {
    JsonNode json = message.path("mod").path(member);
    JsonNode object =
        json.isString()
            ? Json.readExactly(json.asString("").getBytes(UTF_8))
                .orElseThrow(() -> new ValueException("The letter's " + member + " is not JSON"))
            : json;
    List<SpannerColumn> columns =
        table.columns().stream().filter(column -> object.has(column.name())).toList();
    Row row = new Row(Lists.transform(columns, SpannerColumn::name), new ArrayList<>());
    for (SpannerColumn column : columns) {
      row.values().add(wire(object.get(column.name()), column));
    }
    return row;
  }

  private static String textOf(JsonNode value) {
    return value.isContainer() ? value.toString() : value.asString();
  }

  /** People edit letters, so nothing in one is trusted to be of its type. */
  private static @Nullable Object wire(JsonNode value, SpannerColumn column) throws ValueException {
    if (value.isNull()) {
      return null;
    }
    if (column.type() == SpannerType.ARRAY) {
      List<@Nullable Object> items = new ArrayList<>();
      for (JsonNode item : value) {
        items.add(wire(item, column.elementColumn()));
      }
      return items;
    }
    String text = textOf(value);
    try {
      return switch (column.type()) {
        case BYTES -> Base64.getEncoder().encodeToString(Base64.getDecoder().decode(text));
        case FLOAT32, FLOAT64 ->
            Double.isFinite(Double.parseDouble(text)) ? Double.valueOf(text) : text;
        case JSON, PG_JSONB, OTHER -> text;
        case PG_NUMERIC -> text.equals("NaN") ? text : CopyValues.toWire(column, text, false);
        default -> CopyValues.toWire(column, text, false);
      };
    } catch (IllegalArgumentException e) {
      throw ValueException.of(text, "is no value of " + column.name());
    }
  }
}
