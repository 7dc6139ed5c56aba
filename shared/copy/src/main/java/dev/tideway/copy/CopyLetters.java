package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.plugin.CopyValues;
import dev.tideway.core.rows.ToSpanner;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.store.DeadLetter;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Rejected and filtered rows, in the copy template's format: source names and values, with NULLs
 * left out.
 */
final class CopyLetters {
  static final String TABLE = "_metadata_table";
  static final String SHARD = "_metadata_shard_id";

  /** Marks a letter of the template's that has Spanner's names and values. */
  static final String MUTATION = "_metadata_spanner_mutation";

  /** Where a row lies in a table that has no key. */
  static final String ROW = "_metadata_row";

  private static final Pattern LIKE_OUR_OWN = Pattern.compile("(?i)_+metadata_");

  private CopyLetters() {}

  /** A column that is named like a letter's own members gets one more underscore. */
  private static String memberFor(String column) {
    return LIKE_OUR_OWN.matcher(column).lookingAt() ? "_" + column : column;
  }

  static DeadLetter of(CopyRow row, String sourceType) {
    Map<String, @Nullable Object> message = new LinkedHashMap<>();
    ToSpanner converter = row.copy().converter();
    List<SourceColumn> columns = converter.sourceColumns();
    for (int i = 0; i < columns.size(); i++) {
      Object value = row.values()[i];
      if (value != null) {
        boolean number =
            value instanceof Long
                || ((value instanceof Double || value instanceof Float)
                    && Double.isFinite(((Number) value).doubleValue()));
        message.put(memberFor(columns.get(i).name()), number ? value : ValueKind.format(value));
      }
    }
    message.put(TABLE, row.copy().sourceName());
    message.put("_metadata_change_type", "UPDATE-INSERT");
    message.put("_metadata_source_type", sourceType);
    long now = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    List.of("_metadata_timestamp", "_metadata_read_timestamp", "_metadata_dataflow_timestamp")
        .forEach(name -> message.put(name, now));
    if (converter.table().source().key().isEmpty()) {
      message.put(ROW, row.key().parts());
    }
    if (!converter.shard().isEmpty()) {
      message.put(SHARD, converter.shard());
      converter
          .table()
          .shardColumn()
          .ifPresent(column -> {
            message.put("_metadata_shard_id_column_name", column.name());
            message.putIfAbsent(column.name(), converter.shard());
          });
    }
    return new DeadLetter(message, row.rejection());
  }

  /** The source's key, as far as a letter tells it. */
  static @Nullable Object[] keyOf(JsonNode message, TableMapping table) throws ValueException {
    if (table.source().key().isEmpty()) {
      if (message.path(ROW).size() != 2) {
        throw new ValueException(
            "The table has no key, and the letter does not say which row it is. Copy the table again");
      }
      return new Object[] {
        message.path(ROW).get(0).asString(""), message.path(ROW).get(1).asString("")
      };
    }
    List<Object> key = new ArrayList<>();
    for (SourceColumn column : table.source().keyColumns()) {
      Object value =
          message.path(MUTATION).asBoolean(false)
              ? fromSpannerForm(message, table, column)
              : fromSourceForm(member(message, column.name()), column.type());
      try {
        key.add(column.type().fit(requireNonNull(value)));
      } catch (ValueException unwritable) {
        // The source may hold what it would not take, such as an ENUM's error value.
        key.add(requireNonNull(value));
      }
    }
    return key.toArray();
  }

  private static @Nullable Object fromSpannerForm(
      JsonNode message, TableMapping table, SourceColumn column) throws ValueException {
    ColumnMapping mapping =
        table
            .bySourceName(column.name())
            .orElseThrow(() ->
                new ValueException(
                    "Spanner lacks the key column "
                        + column.name()
                        + ", so the letter's row cannot be found"));
    return mapping
        .codec()
        .fromWire(
            CopyValues.toWire(
                mapping.spanner(), member(message, mapping.spanner().name()).asString(""), false));
  }

  /** The template writes bits as a number. */
  private static @Nullable Object fromSourceForm(JsonNode value, SourceType type)
      throws ValueException {
    return type.kind() == ValueKind.BITS && value.isString()
        ? type.kind().parse(value.asString(""))
        : type.parse(value.asString(""));
  }

  private static JsonNode member(JsonNode message, String name) throws ValueException {
    return new NameMatcher<>(message.properties(), Map.Entry::getKey)
        .find(memberFor(name))
        .map(Map.Entry::getValue)
        .filter(value -> !value.isNull())
        .orElseThrow(() -> new ValueException("The letter lacks the key column " + name));
  }
}
