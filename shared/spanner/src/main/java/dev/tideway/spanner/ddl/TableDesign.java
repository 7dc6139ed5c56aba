package dev.tideway.spanner.ddl;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.schema.NameMatcher;
import dev.tideway.core.schema.SchemaMapper;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerNames;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.source.Source;
import dev.tideway.core.value.SpannerType;
import dev.tideway.spanner.Dialect;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One source table's Spanner table: its names, types and key. */
final class TableDesign {
  private static final int SHARD_ID_LENGTH = 255;
  private static final int SYNTHETIC_LENGTH = 50;

  final SourceTable source;
  final String name;
  final Map<String, ColumnChoice> choices = new LinkedHashMap<>();

  private final Dialect dialect;
  private final Map<String, String> columnNames;
  private final List<String> shardColumn;
  private final Set<String> notes = new LinkedHashSet<>();

  TableDesign(SourceTable source, String name, Dialect dialect, boolean sharded) {
    this.source = source;
    this.name = name;
    this.dialect = dialect;
    this.columnNames =
        SpannerNames.assign(
            Maps.toMap(Lists.transform(source.columns(), SourceColumn::name), SpannerNames::legal));
    this.shardColumn = sharded ? List.of(SchemaMapper.SHARD_COLUMN) : List.of();
    source
        .columns()
        .forEach(column ->
            choices.put(
                column.name(),
                new ColumnChoice(column, dialect, source.key().contains(column.name()))));
    if (!name.equals(source.name())) {
      notes.add("The source calls this table " + source.name() + ".");
    }
    if (source.key().isEmpty()) {
      notes.add(
          "It has no key in the source, so it gets a synthetic one. The application must fill that with a UUID.");
    }
    if (source.has(SourceTable.Trait.TRIGGERS)) {
      notes.add(
          "Its triggers or rules have no counterpart in Spanner. The application must do their work.");
    }
  }

  /** Narrows the types by one shard's first rows, or all of them. */
  void sample(Source shard, SourceTable own, int maxRows) {
    List<SourceColumn> columns =
        own.columns().stream()
            .filter(column ->
                choices.containsKey(column.name())
                    && choice(column.name()).isInDoubt()
                    && choice(column.name()).source().typeName().equals(column.typeName()))
            .toList();
    if (columns.isEmpty()) {
      return;
    }
    try (RowCursor rows = shard.read(own, columns, KeyRange.ALL)) {
      long seen = 0;
      for (@Nullable Object[] row = rows.next(); row != null; row = rows.next()) {
        if (maxRows > 0 && ++seen > maxRows) {
          synchronized (notes) {
            notes.add(
                "Its types hold its first "
                    + maxRows
                    + " rows. To look at all of them, give --sampleRows=0.");
          }
          return;
        }
        for (int i = 0; i < columns.size(); i++) {
          choice(columns.get(i).name()).see(row[i]);
        }
      }
    }
  }

  ColumnChoice choice(String column) {
    return requireNonNull(choices.get(column));
  }

  /** Source columns as Spanner's, in parentheses, after the shard column. */
  String columnList(List<String> columns) {
    return tuple(columns.stream().map(columnNames::get));
  }

  String quoted(String column) {
    return dialect.quote(requireNonNull(columnNames.get(column)));
  }

  private String tuple(Stream<String> spannerNames) {
    return Stream.concat(shardColumn.stream(), spannerNames)
        .distinct()
        .map(dialect::quote)
        .collect(joining(", ", "(", ")"));
  }

  Ddl.Statement create() {
    List<String> lines = new ArrayList<>();
    var taken = new NameMatcher<>(columnNames.values(), column -> column);
    shardColumn.stream()
        .filter(column -> taken.find(column).isEmpty())
        .forEach(column -> lines.add(text(column, SHARD_ID_LENGTH)));
    choices.forEach((column, choice) -> {
      String spannerName = requireNonNull(columnNames.get(column));
      lines.add(
          dialect.quote(spannerName)
              + " "
              + choice.typeName()
              + (choice.source().nullable() ? "" : " NOT NULL"));
      if (!spannerName.equals(column)) {
        notes.add(spannerName + " is the source's " + column + ".");
      }
      if (!choice.note().isEmpty()) {
        notes.add(spannerName + ": " + choice.note() + ".");
      }
    });
    String key = columnList(source.key());
    if (source.key().isEmpty()) {
      String synthetic =
          Stream.concat(Stream.of(""), IntStream.iterate(0, n -> n + 1).mapToObj(Integer::toString))
              .map("synth_id"::concat)
              .filter(column -> taken.find(column).isEmpty())
              .findFirst()
              .orElseThrow();
      lines.add(text(synthetic, SYNTHETIC_LENGTH));
      key = tuple(Stream.of(synthetic));
    }
    String body = "CREATE TABLE " + dialect.quote(name) + " (\n  " + String.join(",\n  ", lines);
    return new Ddl.Statement(
        List.copyOf(notes),
        body
            + (dialect == Dialect.POSTGRESQL
                ? ",\n  PRIMARY KEY " + key + "\n)"
                : "\n) PRIMARY KEY " + key));
  }

  private String text(String column, int length) {
    return dialect.quote(column)
        + " "
        + ColumnChoice.nameOf(SpannerType.STRING, length, dialect)
        + " NOT NULL";
  }
}
