package dev.tideway.replicate;

import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.ValueException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The values that only the source has, of a row that has left its shard. They travel in a letter,
 * as the two shards are written to independently.
 *
 * @param texts by column
 */
record MovedValues(Change change, Map<String, @Nullable String> texts) {
  static MovedValues of(Change change, Map<SourceColumn, @Nullable Object> values)
      throws ValueException {
    Map<String, @Nullable String> texts = new LinkedHashMap<>();
    for (var entry : values.entrySet()) {
      Object value = entry.getValue();
      texts.put(entry.getKey().name(), value == null ? null : entry.getKey().type().format(value));
    }
    return new MovedValues(change, texts);
  }

  Instant movedAt() {
    return change.origin().commitTime();
  }

  /** For the row's new shard. A column that Spanner or the transformer gives keeps that value. */
  Map<SourceColumn, @Nullable Object> valuesFor(Target target, SourceRow given)
      throws ValueException {
    Map<SourceColumn, @Nullable Object> values = new LinkedHashMap<>();
    for (var entry : texts.entrySet()) {
      String name = target.table.name() + "." + entry.getKey();
      SourceColumn column =
          target.table.columns().stream()
              .filter(own -> own.name().equals(entry.getKey()))
              .findAny()
              .orElseThrow(() ->
                  new ValueException(
                      "The row's new shard has no column "
                          + name
                          + ". Add it, or take it out of this letter"));
      if (target.sourceOnly.contains(column) && !given.columns().contains(column)) {
        String text = entry.getValue();
        try {
          values.put(column, column.fit(text == null ? null : column.type().parse(text)));
        } catch (ValueException e) {
          throw new ValueException(name + ": " + e.getMessage());
        }
      }
    }
    return values;
  }
}
