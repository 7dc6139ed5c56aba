package dev.tideway.replicate;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Sets;
import dev.tideway.core.schema.ColumnMapping;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.schema.TableMapping;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.SpannerType;
import dev.tideway.spanner.stream.Row;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A replicated table on one shard. Equal only to itself, which keeps folding cheap. */
final class Target {
  /** How the source's row for a Spanner row is recognised. */
  enum Match {
    /** Both have the same key, the shard column aside. */
    KEY,
    /** The source has the columns of Spanner's key, though its own key is another. */
    SPANNER_KEY,
    /** By all that the row held before. */
    WHOLE_ROW
  }

  final TableMapping mapping;
  final SourceTable table;
  final Match match;

  final Set<String> spannerColumns;

  /** Parents have the lower. */
  final int rank;

  /** The keys by which deleting one of its rows would change other replicated rows. */
  final List<ShardTransaction.Referrer> cascades;

  /** The same for any other rows, which a row that only changes its key must not take with it. */
  final List<ShardTransaction.Referrer> allCascades;

  /** The columns whose values Spanner has no copy of. */
  final List<SourceColumn> sourceOnly;

  /** The keys by which updating one of its rows would change other replicated rows. */
  final List<ShardTransaction.Referrer> updateCascades;

  /** The replicated tables that its triggers write to, also by way of other tables' triggers. */
  final List<TriggerEffects.Reached> triggerTargets;

  /** Whether an update or a delete cannot find its row from Spanner's key. */
  final boolean needsOldRows;

  /** Whether the source needs values that Spanner generates, which no change record has. */
  final boolean needsGeneratedValues;

  private final Set<SourceColumn> spannerKey = new HashSet<>();
  private final Set<String> bytesColumns;

  Target(TableMapping mapping, int rank, SideEffects effects) {
    this.mapping = mapping;
    this.table = mapping.source();
    this.rank = rank;
    this.spannerColumns =
        mapping.spanner().columns().stream().map(SpannerColumn::name).collect(toSet());
    this.cascades = effects.ofDelete(table);
    this.allCascades = effects.allOfDelete(table);
    this.updateCascades = effects.ofUpdate(table);
    this.sourceOnly =
        mapping.sourceOnlyColumns().stream()
            .filter(column -> !column.generated() && !table.key().contains(column.name()))
            .toList();
    this.triggerTargets = effects.ofTriggers(table);
    this.bytesColumns =
        mapping.spanner().columns().stream()
            .filter(column ->
                column.type() == SpannerType.BYTES || column.element() == SpannerType.BYTES)
            .map(SpannerColumn::name)
            .collect(toSet());
    boolean allMapped = true;
    for (String part : mapping.spanner().key()) {
      Optional<ColumnMapping> column = mapping.bySpannerName(part);
      column.ifPresent(own -> spannerKey.add(own.source()));
      allMapped &= column.isPresent() || mapping.isShardColumn(mapping.spanner().column(part));
    }
    boolean keyless = table.key().isEmpty();
    this.match =
        !allMapped
            ? Match.WHOLE_ROW
            : !keyless && spannerKey.equals(Set.copyOf(table.keyColumns()))
                ? Match.KEY
                : Match.SPANNER_KEY;
    this.needsOldRows = match == Match.WHOLE_ROW || !spannerKey.containsAll(table.keyColumns());
    this.needsGeneratedValues =
        mapping.columns().stream()
            .anyMatch(column ->
                column.spanner().generated()
                    && !mapping.spanner().key().contains(column.spanner().name())
                    && (!column.source().generated()
                        || table.key().contains(column.source().name())));
  }

  boolean isKeyless() {
    return table.key().isEmpty();
  }

  /** Whether, among a row's columns, just those hold BYTES that a change record says did. */
  boolean hadBytesIn(Set<String> columns, Row row) {
    return columns.equals(bytesColumns)
        || Sets.symmetricDifference(columns, bytesColumns).stream()
            .noneMatch(name -> row.has(name) && mapping.bySpannerName(name).isPresent());
  }

  /** The part of a row by which it is recognised. */
  SourceRow identity(SourceRow row) {
    return row.only(this::identifies);
  }

  boolean identifies(SourceColumn column) {
    return match == Match.WHOLE_ROW
        || table.key().contains(column.name())
        || spannerKey.contains(column);
  }

  /**
   * Whether the row under a key is surely the one for Spanner's row, or is the only one that can
   * be.
   */
  boolean isOwnedByKey(ToSource.Converted row) {
    return match == Match.KEY || (row.rekeyed() && match == Match.WHOLE_ROW);
  }

  boolean isKnownOnlyByValues() {
    return isKeyless() && match == Match.WHOLE_ROW;
  }
}
