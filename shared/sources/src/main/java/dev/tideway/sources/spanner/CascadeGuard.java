package dev.tideway.sources.spanner;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.Reads;
import dev.tideway.spanner.SpannerDatabase;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** Keeps a delete from cascading onto rows that the origin still has. */
final class CascadeGuard {
  private final SpannerDatabase database;
  private final Draft draft;

  CascadeGuard(SpannerDatabase database, Draft draft) {
    this.database = database;
    this.draft = draft;
  }

  /** The deletes are of one table, and not yet in the draft. */
  void check(List<Edit> deletes, List<ShardTransaction.Referrer> guarded) throws RowException {
    for (ShardTransaction.Referrer way :
        deletes.isEmpty() ? List.<ShardTransaction.Referrer>of() : guarded) {
      SourceTable table = way.last().table();
      List<Query> queries =
          Draft.runs(deletes).stream()
              .map(run -> TargetSql.referring(database.dialect(), run, way))
              .toList();
      Function<Reads, Set<RowKey>> referring =
          reads ->
              queries.stream()
                  .flatMap(query -> reads.query(query).stream())
                  .map(wire ->
                      new SourceRow(table.keyColumns(), WireRows.fromWire(table.keyColumns(), wire))
                          .key(table))
                  .collect(toSet());
      // The origin's own cascade has usually put every child in the draft, which spares a
      // rehearsal.
      boolean surelyFree =
          !mayGainChildren(deletes, way)
              && deletedFrom(table, Iterables.concat(draft.edits(), deletes))
                  .containsAll(database.read(referring));
      if (!surelyFree
          && !deletedFrom(table, deletes)
              .containsAll(
                  way.onward().isEmpty()
                      ? draft.readAround(deletes, referring)
                      : draft.read(referring))) {
        throw new RowException(
            "Deleting the row would also delete rows of %s, which the origin still has, through %s"
                .formatted(table.name(), way.key().name()),
            true);
      }
    }
  }

  private static Set<RowKey> deletedFrom(SourceTable table, Iterable<Edit> edits) {
    return Streams.stream(edits)
        .filter(edit -> edit.isDelete() && edit.isOn(table))
        .map(Edit::key)
        .collect(toSet());
  }

  /** Whether the draft writes a row that may refer to a deleted one. */
  private boolean mayGainChildren(List<Edit> deletes, ShardTransaction.Referrer way) {
    ForeignKey key = way.key();
    Set<Optional<List<?>>> parents =
        deletes.stream().map(delete -> delete.valuesOf(key.parentColumns())).collect(toSet());
    boolean known = way.onward().isEmpty() && !parents.contains(Optional.empty());
    return draft.edits().stream()
        .filter(edit -> !edit.isDelete() && edit.isOn(way.last().table()))
        .map(edit -> edit.valuesOf(key.columns()))
        .anyMatch(parent -> !known || parent.isEmpty() || parents.contains(parent));
  }
}
