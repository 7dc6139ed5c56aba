package dev.tideway.replicate;

import com.google.common.collect.Lists;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Keeps an ON UPDATE CASCADE, or SET NULL, from changing rows that Spanner has not changed. */
final class UpdateCascades {
  private UpdateCascades() {}

  /**
   * Objects unless every row that would follow one of {@code alike} is itself among {@code all}.
   */
  static void require(ShardTransaction transaction, List<Write> alike, List<Write> all)
      throws RowException {
    Write first = alike.getFirst();
    SourceTable parent = first.target().table;
    for (ShardTransaction.Referrer referrer : first.target().updateCascades) {
      List<SourceColumn> referred = Lists.transform(referrer.key().parentColumns(), parent::column);
      Map<RowKey, SourceRow> stored =
          transaction.lock(
              parent, parent.keyColumnsAnd(referred), Lists.transform(alike, Write::row));
      List<SourceRow> followers = writtenRows(referrer.table(), parent, all);
      for (Write write : alike) {
        SourceRow old = stored.get(write.key());
        if (old != null
            && !old.includes(write.row().only(referred::contains))
            && transaction.countReferrers(parent, old, referrer, followers) > 0) {
          throw new RowException(
              "Rows of %s that Spanner has not changed refer to this row's earlier values, and %s would cascade onto them"
                  .formatted(referrer.table().name(), referrer.key().name()),
              true);
        }
      }
    }
  }

  /** Within one table none counts, as a row may be written before the cascade reaches it. */
  private static List<SourceRow> writtenRows(
      SourceTable child, SourceTable parent, List<Write> all) {
    Map<RowKey, SourceRow> written = new HashMap<>();
    if (!child.key().isEmpty() && !child.equals(parent)) {
      all.stream()
          .filter(write -> write.target().table.equals(child))
          .forEach(write -> written.put(write.key(), write.row()));
    }
    return List.copyOf(written.values());
  }
}
