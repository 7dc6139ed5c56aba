package dev.tideway.sources.spanner;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toCollection;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.ArrayListMultimap;
import com.google.common.collect.HashMultimap;
import com.google.common.collect.ImmutableSetMultimap;
import com.google.common.collect.ListMultimap;
import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.collect.SetMultimap;
import com.google.spanner.v1.KeySet;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.Index;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.spanner.SpannerDatabase;
import dev.tideway.spanner.Wire;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Picks the earlier edits that some edits depend on: those of the same rows, of their parents, of
 * their children, and of rows with the same unique values. A rehearsal of these alone stays short.
 * A row counts with every value that it has had, starting with the stored ones.
 */
final class Neighbours {
  private static final int KEYS_PER_READ = 1000;

  private final SpannerDatabase database;

  /** Read once for each row, and only in the columns of its constraints. */
  private final Map<RowId, Optional<Edit>> stored = new HashMap<>();

  private record RowId(String table, RowKey key) {
    static RowId of(Edit edit) {
      return new RowId(edit.table().name(), edit.key());
    }
  }

  Neighbours(SpannerDatabase database) {
    this.database = database;
  }

  /** In their order, with their own neighbours. */
  List<Edit> of(List<Edit> edits, List<Edit> earlier) {
    if (earlier.isEmpty()) {
      return List.of();
    }
    List<Edit> all = Stream.concat(earlier.stream(), edits.stream()).toList();
    readStored(all);
    Map<RowId, List<Edit>> far =
        all.stream().collect(groupingBy(RowId::of, HashMap::new, toCollection(ArrayList::new)));
    far.forEach(
        (row, versions) -> stored.getOrDefault(row, Optional.empty()).ifPresent(versions::add));
    Wanted wanted = new Wanted();
    for (Set<RowId> found = edits.stream().map(RowId::of).collect(toSet());
        !found.isEmpty();
        found = Set.copyOf(Maps.filterValues(far, wanted::matches).keySet())) {
      found.forEach(row -> wanted.follow(requireNonNull(far.remove(row))));
    }
    return earlier.stream().filter(edit -> !far.containsKey(RowId.of(edit))).toList();
  }

  private void readStored(List<Edit> edits) {
    edits.stream()
        .filter(edit -> !stored.containsKey(RowId.of(edit)))
        .collect(groupingBy(edit -> edit.table().name()))
        .values()
        .forEach(ofTable -> Lists.partition(ofTable, KEYS_PER_READ).forEach(this::readTable));
  }

  private void readTable(List<Edit> edits) {
    SourceTable table = edits.getFirst().table();
    Set<String> constrained =
        Stream.concat(
                table.indexes().stream().map(Index::columns),
                table.foreignKeys().stream().map(ForeignKey::columns))
            .flatMap(List::stream)
            .collect(toSet());
    List<SourceColumn> columns =
        Stream.concat(
                table.keyColumns().stream(),
                table.columns().stream().filter(column -> constrained.contains(column.name())))
            .distinct()
            .toList();
    edits.forEach(edit -> stored.put(RowId.of(edit), Optional.empty()));
    if (columns.isEmpty()) {
      return;
    }
    KeySet keys = Wire.keys(Lists.transform(edits, Edit::wireKey));
    for (List<@Nullable Object> wire :
        database.read(reads -> reads.read(table.name(), WireRows.names(columns), keys))) {
      Edit row = Edit.upsert(table, new SourceRow(columns, WireRows.fromWire(columns, wire)));
      stored.put(RowId.of(row), Optional.of(row));
    }
  }

  /** What makes a row a neighbour of those found so far. Values that are not known match any. */
  private static final class Wanted {
    /** By table and columns, the values to look for. */
    private final Map<String, SetMultimap<List<String>, Optional<List<?>>>> values =
        new HashMap<>();

    /** By table, the versions of the rows that were found, and of those that are deleted. */
    private final ListMultimap<String, Edit> found = ArrayListMultimap.create();

    private final ListMultimap<String, Edit> deleted = ArrayListMultimap.create();

    void follow(List<Edit> versions) {
      SourceTable table = versions.getFirst().table();
      found.putAll(table.name(), holding(versions));
      if (versions.stream().anyMatch(Edit::isDelete)) {
        deleted.putAll(table.name(), holding(versions));
      }
      for (Edit row : holding(versions)) {
        table
            .indexes()
            .forEach(index -> want(table.name(), index.columns(), row.valuesOf(index.columns())));
        table
            .foreignKeys()
            .forEach(key -> want(key.parent(), key.parentColumns(), row.valuesOf(key.columns())));
      }
    }

    private void want(String table, List<String> columns, Optional<List<?>> some) {
      values.computeIfAbsent(table, _ -> HashMultimap.create()).put(columns, some);
    }

    private static List<Edit> holding(List<Edit> versions) {
      return versions.stream().filter(edit -> !edit.isDelete()).toList();
    }

    boolean matches(List<Edit> versions) {
      return holding(versions).stream().anyMatch(row -> hasWantedValues(row) || isEndangered(row));
    }

    private boolean hasWantedValues(Edit row) {
      return values
          .getOrDefault(row.table().name(), ImmutableSetMultimap.of())
          .asMap()
          .entrySet()
          .stream()
          .anyMatch(entry -> isAmong(row.valuesOf(entry.getKey()), entry.getValue()));
    }

    /** Whether it refers to values that a delete or an update may take away. */
    private boolean isEndangered(Edit child) {
      for (ForeignKey key : child.table().foreignKeys()) {
        List<Edit> parents = found.get(key.parent());
        if (!parents.isEmpty()
            && parents.getFirst().table().key().containsAll(key.parentColumns())) {
          parents = deleted.get(key.parent());
        }
        if (!parents.isEmpty()
            && isAmong(
                child.valuesOf(key.columns()),
                Lists.transform(parents, parent -> parent.valuesOf(key.parentColumns())))) {
          return true;
        }
      }
      return false;
    }

    private static boolean isAmong(Optional<List<?>> own, Collection<Optional<List<?>>> others) {
      return own.isEmpty() || others.contains(own) || others.contains(Optional.empty());
    }
  }
}
