package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;

import com.google.common.collect.Iterables;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SchemaMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.schema.TableOrder;
import dev.tideway.core.settings.ShardConfig;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.ValueException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Turns changes into one shard's writes. Each shape of row is compiled once. */
final class ShardSchema {
  /** A replicated source table. Equal only to itself, which keeps folding cheap. */
  static final class Target {
    final SourceTable table;

    /** Parents have the lower. */
    final int rank;

    /** The keys by which deleting one of its rows would change other replicated rows. */
    final List<ShardTransaction.Referrer> cascades;

    Target(SourceTable table, int rank, List<ShardTransaction.Referrer> cascades) {
      this.table = table;
      this.rank = rank;
      this.cascades = cascades;
    }
  }

  /** A change needs a table or a column that the shard lacks, or that it cannot take. */
  static final class MismatchException extends TidewayException {
    private static final long serialVersionUID = 1;

    MismatchException(String message) {
      super(message);
    }
  }

  private record Shape(String table, List<String> keys, List<String> values) {}

  /** Where each column's value is found: in a change's keys, or past them in its values. */
  private record Compiled(
      Target target,
      List<ColumnMapping> mappings,
      List<SourceColumn> columns,
      List<Integer> positions) {}

  private final SchemaMapping mapping;
  private final Epoch epoch;
  private final ShardConfig shard;
  private final Map<String, Target> targets = new HashMap<>();
  private final Map<Shape, Compiled> compiled = new ConcurrentHashMap<>();

  ShardSchema(SchemaMapping mapping, Epoch epoch, ShardConfig shard) {
    this.mapping = mapping;
    this.epoch = epoch;
    this.shard = shard;
    Map<String, SourceTable> tables = new HashMap<>();
    mapping.tables().forEach(table -> tables.put(table.source().name(), table.source()));
    List<ForeignKey> keys =
        tables.values().stream().flatMap(table -> table.foreignKeys().stream()).toList();
    Map<String, List<ForeignKey>> cascades =
        keys.stream().filter(ForeignKey::cascades).collect(groupingBy(ForeignKey::parent));
    for (String name : Iterables.concat(TableOrder.parentsFirst(tables.keySet(), keys))) {
      targets.put(
          name,
          new Target(
              requireNonNull(tables.get(name)),
              targets.size(),
              cascades.getOrDefault(name, List.of()).stream()
                  .map(
                      key ->
                          new ShardTransaction.Referrer(
                              requireNonNull(tables.get(key.table())), key))
                  .toList()));
    }
  }

  long epoch() {
    return epoch.id();
  }

  /** Whether the schemas, as they were read, know every table and column of a change. */
  boolean knows(Change change) {
    return compiled.containsKey(shapeOf(change))
        || mapping
            .bySpannerName(change.table())
            .filter(
                table ->
                    change.values().columns().stream()
                        .allMatch(
                            name ->
                                isLeftOut(change.table(), name)
                                    || table.bySpannerName(name).isPresent()))
            .isPresent();
  }

  Write toWrite(Change change) throws ValueException {
    if (change.fault() != null) {
      throw new ValueException(change.fault());
    }
    Shape shape = shapeOf(change);
    Compiled row = compiled.get(shape);
    if (row == null) {
      row = compile(shape);
      compiled.put(shape, row);
    }
    @Nullable Object[] values = new Object[row.mappings().size()];
    int keyCount = shape.keys().size();
    for (int i = 0; i < values.length; i++) {
      int position = row.positions().get(i);
      try {
        values[i] =
            row.mappings()
                .get(i)
                .toSource(
                    position < keyCount
                        ? change.keys().values().get(position)
                        : change.values().values().get(position - keyCount));
      } catch (ValueException e) {
        throw e.at(row.target().table.name(), row.columns().get(i).name());
      }
    }
    return new Write(
        change,
        row.target(),
        row.columns(),
        Arrays.asList(values),
        RowKey.of(values, row.target().table.key().size()));
  }

  private static Shape shapeOf(Change change) {
    return new Shape(change.table(), change.keys().columns(), change.values().columns());
  }

  private Compiled compile(Shape shape) throws ValueException {
    TableMapping table = tableOf(shape.table());
    List<String> carried = Stream.concat(shape.keys().stream(), shape.values().stream()).toList();
    List<ColumnMapping> mappings = new ArrayList<>();
    for (String part : table.source().key()) {
      mappings.add(
          table
              .bySourceName(part)
              .filter(column -> carried.contains(column.spanner().name()))
              .orElseThrow(
                  () ->
                      new ValueException(
                          "The change lacks "
                              + part
                              + ", which is part of the key of "
                              + table.source().name())));
    }
    for (String name : shape.values()) {
      Optional<ColumnMapping> column = table.bySpannerName(name);
      if (column.isEmpty()
          && !isLeftOut(shape.table(), name)
          && table.spannerOnlyColumns().stream()
              .anyMatch(own -> own.name().equals(name) && !table.isShardColumn(own))) {
        throw new MismatchException(
            "Spanner has a new column %s.%s, which %s lacks. Add it there; the shard waits until then."
                .formatted(shape.table(), name, shard));
      }
      column
          .filter(found -> !found.source().generated() && !mappings.contains(found))
          .ifPresent(mappings::add);
    }
    return new Compiled(
        requireNonNull(targets.get(table.source().name())),
        mappings,
        mappings.stream().map(ColumnMapping::source).toList(),
        mappings.stream().map(column -> carried.indexOf(column.spanner().name())).toList());
  }

  private TableMapping tableOf(String name) throws ValueException {
    if (mapping.spannerOnlyTables().contains(name)) {
      throw new MismatchException(
          "Spanner has a table %s, which %s lacks. Create it there; the shard waits until then."
              .formatted(name, shard));
    }
    TableMapping table =
        mapping
            .bySpannerName(name)
            .orElseThrow(
                () -> new ValueException("Table " + name + " has since been dropped from Spanner"));
    List<String> problems = TableChecks.problems(table);
    if (!problems.isEmpty()) {
      throw new MismatchException(String.join(" ", problems));
    }
    return table;
  }

  private boolean isLeftOut(String table, String column) {
    return epoch.leftOutColumns().getOrDefault(table, Set.of()).contains(column);
  }
}
