package dev.tideway.replicate;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.plugin.Transformer;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.Source;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.ValueException;
import dev.tideway.spanner.stream.Operation;
import dev.tideway.spanner.stream.Row;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Turns Spanner's rows into one shard's, through the mapping and the transformer. Each shape of row
 * is compiled once.
 */
final class ToSource {
  private final Source source;
  private final Optional<Transformer> transformer;
  private final Map<String, Set<String>> leftOutColumns;
  private final Map<Shape, Compiled> compiled = new ConcurrentHashMap<>();

  /**
   * A row of the source.
   *
   * @param rekeyed whether the transformer chose part of its key
   */
  record Converted(SourceRow row, boolean rekeyed) {}

  /** A value does not fit the source, so no row there ever had it. */
  static final class UnfitException extends Exception {
    private static final long serialVersionUID = 1;

    UnfitException(ValueException cause) {
      super(cause.getMessage(), null, false, false);
    }
  }

  private record Shape(Target target, List<String> keys, List<String> values) {}

  /**
   * Where each column's value is found: in the keys, or past them in the values. Negative when only
   * a transformer can give it.
   */
  private record Compiled(
      List<SourceColumn> columns,
      List<@Nullable ColumnMapping> mappings,
      List<Integer> positions) {}

  ToSource(
      Source source, Optional<Transformer> transformer, Map<String, Set<String>> leftOutColumns) {
    this.source = source;
    this.transformer = transformer;
    this.leftOutColumns = leftOutColumns;
  }

  boolean isTransformed() {
    return transformer.isPresent();
  }

  /**
   * Empty when the transformer filters it out. A row that is being deleted has only what identifies
   * it.
   */
  Optional<Converted> convert(Target target, Row keys, Row values, Operation event)
      throws ValueException, UnfitException {
    Compiled shape =
        compiled.computeIfAbsent(
            new Shape(target, keys.columns(), values.columns()), this::compile);
    Map<SourceColumn, @Nullable Object> overlay = Map.of();
    if (transformer.isPresent()) {
      Map<String, @Nullable Object> request = keys.overlaidWith(values).toMap();
      request.replaceAll((name, wire) -> ReverseValues.forTransformer(wire));
      var response =
          transformer
              .get()
              .toSource(
                  target.mapping.spanner().name(), request, source.config().id(), event.name());
      if (response.isEmpty()) {
        return Optional.empty();
      }
      overlay = interpret(target, response.get(), request, event);
    }
    @Nullable Object[] row = new Object[shape.columns().size()];
    boolean rekeyed = false;
    for (int i = 0; i < row.length; i++) {
      SourceColumn column = shape.columns().get(i);
      if (event == Operation.DELETE && !target.identifies(column)) {
        continue;
      }
      try {
        row[i] = mapped(shape, i, keys, values);
      } catch (ValueException e) {
        if (!overlay.containsKey(column)) {
          if (shape.positions().get(i) < 0) {
            throw e;
          }
          throw new UnfitException(e.at(target.table.name(), column.name()));
        }
      }
      rekeyed |=
          i < target.table.key().size()
              && overlay.containsKey(column)
              && !Objects.deepEquals(overlay.get(column), row[i]);
    }
    SourceRow whole = new SourceRow(shape.columns(), Arrays.asList(row));
    whole = overlay.isEmpty() ? whole : whole.with(overlay);
    return Optional.of(
        new Converted(event == Operation.DELETE ? target.identity(whole) : whole, rekeyed));
  }

  private static @Nullable Object mapped(Compiled shape, int index, Row keys, Row values)
      throws ValueException {
    int position = shape.positions().get(index);
    if (position < 0) {
      throw new ValueException(
          "The change lacks "
              + shape.columns().get(index).name()
              + ", which is part of the source's key");
    }
    int keyCount = keys.columns().size();
    return requireNonNull(shape.mappings().get(index))
        .toSource(
            position < keyCount
                ? keys.values().get(position)
                : values.values().get(position - keyCount));
  }

  /** As in the template, names that the source lacks and columns that it generates are ignored. */
  private Map<SourceColumn, @Nullable Object> interpret(
      Target target,
      Map<String, @Nullable Object> response,
      Map<String, @Nullable Object> request,
      Operation event)
      throws ValueException {
    Map<SourceColumn, @Nullable Object> overlay = new LinkedHashMap<>();
    for (SourceColumn column : target.table.columns()) {
      Object returned = response.get(column.name());
      // A value that comes back as it went is data, not SQL.
      if (!response.containsKey(column.name())
          || column.generated()
          || (event == Operation.DELETE && !target.identifies(column))
          || target
              .mapping
              .bySourceName(column.name())
              .filter(own -> returned != null && returned.equals(request.get(own.spanner().name())))
              .isPresent()) {
        continue;
      }
      try {
        overlay.put(
            column, column.fit(returned == null ? null : source.interpret(column, returned)));
      } catch (ValueException e) {
        throw e.at("The transformer's " + target.table.name(), column.name());
      }
    }
    return overlay;
  }

  private Compiled compile(Shape shape) {
    TableMapping table = shape.target().mapping;
    List<String> carried = Stream.concat(shape.keys().stream(), shape.values().stream()).toList();
    Set<SourceColumn> columns = new LinkedHashSet<>(table.source().keyColumns());
    for (String name : carried) {
      Optional<ColumnMapping> column = table.bySpannerName(name);
      column
          .map(ColumnMapping::source)
          .filter(own -> !own.generated() || shape.keys().contains(name))
          .ifPresent(columns::add);
      if (column.isEmpty()
          && shape.values().contains(name)
          && !leftOutColumns.getOrDefault(table.spanner().name(), Set.of()).contains(name)
          && table.spannerOnlyColumns().stream()
              .anyMatch(own ->
                  own.name().equals(name) && !own.generated() && !table.isShardColumn(own))) {
        throw new ShardSchema.MismatchException(
            "Spanner has a new column %s.%s, which %s lacks. Add it there; the shard waits until then."
                .formatted(table.spanner().name(), name, source.config()));
      }
    }
    List<@Nullable ColumnMapping> mappings = new ArrayList<>();
    columns.forEach(column -> mappings.add(table.bySourceName(column.name()).orElse(null)));
    return new Compiled(
        List.copyOf(columns),
        mappings,
        mappings.stream()
            .map(column -> column == null ? -1 : carried.indexOf(column.spanner().name()))
            .toList());
  }

  /**
   * Each form in which the source may hold a row that only its values identify: a transformer may
   * treat each event differently.
   */
  List<SourceRow> storedForms(Target target, Row keys, Row values, SourceRow asDeleted) {
    List<SourceRow> forms = new ArrayList<>(List.of(asDeleted));
    if (isTransformed() && target.isKnownOnlyByValues()) {
      for (Operation event : List.of(Operation.UPDATE, Operation.INSERT)) {
        try {
          convert(target, keys, values, event)
              .map(Converted::row)
              .filter(form ->
                  forms.stream()
                      .noneMatch(
                          known -> known.columns().equals(form.columns()) && known.includes(form)))
              .ifPresent(form -> forms.add(0, form));
        } catch (ValueException | UnfitException neverWrittenSo) {
          // The row's change was rejected then.
        }
      }
    }
    return forms;
  }
}
