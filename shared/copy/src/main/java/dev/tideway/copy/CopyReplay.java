package dev.tideway.copy;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Strings;
import com.google.common.base.Suppliers;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Multimaps;
import dev.tideway.core.PreflightException;
import dev.tideway.core.replay.Letter;
import dev.tideway.core.replay.Replayer;
import dev.tideway.core.rows.SpannerRow;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.Mutations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Tries a copy's dead letters again. A letter only names a row: that is read anew from the source,
 * and never overwrites one that Spanner has.
 */
public final class CopyReplay implements Replayer {
  private static final int MAX_KEYS = 200;
  private static final long MAX_COMMIT_BYTES = 4 << 20;
  private static final Duration COMMIT_TIME = Duration.ofMinutes(1);

  /** How the template cuts long text in a letter. */
  private static final Pattern CUT_SHORT = Pattern.compile("(?s).{33}\\.\\.\\.");

  private final Migration migration;
  private final Supplier<Map<String, SchemaMapping>> mappings;
  private final Map<List<Object>, NameMatcher<TableMapping>> tablesByName = new HashMap<>();

  private record Target(String shard, String spannerTable) {}

  private record Wanted(Letter letter, RowKey key, List<@Nullable Object> values) {}

  public CopyReplay(Migration migration) {
    this.migration = migration;
    this.mappings = Suppliers.memoize(migration::mapEveryShard);
  }

  @Override
  public boolean recognises(JsonNode message) {
    return message.path(CopyLetters.TABLE).isString();
  }

  @Override
  public String filteredDirectory() {
    return new CopyFiles(migration.settings(), migration.files()).filteredDirectory();
  }

  @Override
  public void retry(List<Letter> letters) {
    Map<Target, List<Wanted>> wanted = new LinkedHashMap<>();
    for (Letter letter : letters) {
      try {
        for (String shard : shardsOf(letter.message())) {
          TableMapping table = tableOf(letter.message(), shard);
          @Nullable Object[] key = CopyLetters.keyOf(letter.message(), table);
          wanted
              .computeIfAbsent(
                  new Target(shard, table.spanner().name()), target -> new ArrayList<>())
              .add(new Wanted(letter, RowKey.of(key, key.length), Arrays.asList(key)));
        }
      } catch (ValueException e) {
        letter.keep(String.valueOf(e.getMessage()), false);
      }
    }
    wanted.forEach((target, rows) -> {
      TableMapping table =
          mapping(target.shard()).bySpannerName(target.spannerTable()).orElseThrow();
      Lists.partition(rows, MAX_KEYS)
          .forEach(some ->
              retry(new TableCopy(migration, table, target.shard(), List.of(), true), some));
    });
    letters.stream()
        .filter(letter -> letter.outcome() == Letter.Outcome.UNTRIED)
        .forEach(this::notFound);
  }

  /**
   * The template leaves the shard out of a row that Spanner refused, unless the table has a shard
   * column.
   */
  private List<String> shardsOf(JsonNode message) throws ValueException {
    List<String> all = migration.shards().ids();
    String named = message.path(CopyLetters.SHARD).asString("");
    if (named.isEmpty() || all.equals(List.of(""))) {
      return all;
    }
    if (!all.contains(named)) {
      throw new ValueException("The connection file has no shard " + named);
    }
    return List.of(named);
  }

  private TableMapping tableOf(JsonNode message, String shard) throws ValueException {
    String name = message.path(CopyLetters.TABLE).asString("");
    boolean spannerName = message.path(CopyLetters.MUTATION).asBoolean(false);
    TableMapping table =
        tablesByName
            .computeIfAbsent(
                List.of(shard, spannerName),
                _ ->
                    new NameMatcher<>(
                        mapping(shard).tables(),
                        each -> spannerName ? each.spanner().name() : each.source().name()))
            .find(name)
            .orElseThrow(() ->
                new ValueException(
                    "Table " + name + " is missing from the source or from Spanner"));
    if (!table.problems().isEmpty()) {
      throw new PreflightException(table.problems());
    }
    return table;
  }

  private SchemaMapping mapping(String shard) {
    return requireNonNull(mappings.get().get(shard));
  }

  private void retry(TableCopy table, List<Wanted> wanted) {
    ListMultimap<RowKey, Wanted> byKey = Multimaps.index(wanted, Wanted::key);
    SourceTable source = table.table().source();
    List<SourceColumn> columns = table.converter().sourceColumns();
    Map<CopyRow, List<Wanted>> found = new LinkedHashMap<>();
    long bytes = 0;
    int mutations = 0;
    try (RowCursor cursor =
        migration
            .shards()
            .get(table.converter().shard())
            .lookUp(
                source, columns, wanted.stream().map(each -> each.values().toArray()).toList())) {
      for (@Nullable Object[] values = cursor.next(); values != null; values = cursor.next()) {
        @Nullable Object[] own = values;
        Object[] key =
            source.key().isEmpty()
                ? cursor.keyOf(own).parts().toArray()
                : source.keyColumns().stream()
                    .map(column -> own[columns.indexOf(column)])
                    .toArray();
        if (byKey.containsKey(RowKey.of(key, key.length))) {
          CopyRow row = new CopyRow(table, cursor, values, false);
          found.put(row, byKey.get(RowKey.of(key, key.length)));
          bytes += row.bytes();
          mutations += row.format().mutationsPerRow();
        }
        if (bytes > MAX_COMMIT_BYTES || mutations > Mutations.MAX_PER_COMMIT / 2) {
          write(found);
          bytes = 0;
          mutations = 0;
        }
      }
    }
    write(found);
  }

  private void write(Map<CopyRow, List<Wanted>> found) {
    RowWriter writer = new RowWriter(migration, false, () -> COMMIT_TIME);
    // Where the transformer makes keys, one in Spanner's form does not lead back to its row.
    found
        .entrySet()
        .removeIf(entry ->
            entry.getValue().stream().allMatch(each -> isInSpannerForm(each.letter()))
                && isRekeyed(entry.getKey()));
    writer.write(List.copyOf(found.keySet()));
    if (migration.transformer().isPresent()) {
      writer.write(
          found.keySet().stream().filter(CopyReplay::wasRefused).map(CopyReplay::mend).toList());
    }
    found.forEach((row, letters) ->
        letters.forEach(each -> {
          String rejection = row.rejection();
          if (rejection == null) {
            each.letter()
                .settle(row.isFiltered() ? Letter.Outcome.FILTERED : Letter.Outcome.APPLIED);
          } else {
            each.letter()
                .keep(
                    rejection,
                    wasRefused(row) && !row.copy().table().spanner().foreignKeys().isEmpty());
          }
        }));
    found.clear();
  }

  private static boolean isRekeyed(CopyRow row) {
    try {
      return row.convert().filter(converted -> converted.shape().rekeyed()).isPresent();
    } catch (ValueException e) {
      return false;
    }
  }

  private static boolean wasRefused(CopyRow row) {
    return Strings.nullToEmpty(row.rejection()).startsWith(RowWriter.REFUSED);
  }

  private static CopyRow mend(CopyRow row) {
    try {
      Optional<SpannerRow> converted = row.convert();
      row.adopt(
          converted.isEmpty() ? converted : row.copy().converter().mend(converted.get()), false);
    } catch (ValueException e) {
      row.reject(String.valueOf(e.getMessage()));
    }
    return row;
  }

  private void notFound(Letter letter) {
    if (letter.message().has(CopyLetters.ROW)) {
      letter.keep(
          "The table has no key, and no longer has this very row. If the row was changed, empty the table in Spanner and copy it again",
          false);
    } else if (isInSpannerForm(letter)
        && (migration.transformer().isPresent()
            || letter
                .message()
                .valueStream()
                .anyMatch(value -> CUT_SHORT.matcher(value.asString("")).matches()))) {
      letter.keep(
          "The letter's key leads to no row of the source: the template cut it short, or the transformer made it. Copy the table again with insertOnlyModeForSpannerMutations",
          false);
    } else {
      letter.settle(Letter.Outcome.OBSOLETE);
    }
  }

  private static boolean isInSpannerForm(Letter letter) {
    return letter.message().path(CopyLetters.MUTATION).asBoolean(false);
  }
}
