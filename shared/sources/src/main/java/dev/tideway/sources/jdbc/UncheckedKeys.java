package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.Halving;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/** Checks by query the foreign keys of rows that were written while the database did not. */
final class UncheckedKeys {
  private final WritableDialect dialect;
  private final Map<String, SourceTable> schema;
  private final ShardTransaction transaction;
  private final List<Suspects> suspects = new ArrayList<>();

  /**
   * Written rows that may have broken one key of {@code child}.
   *
   * @param values what to look for in {@code columns}, from a written row
   */
  private record Suspects(
      SourceTable written,
      List<SourceRow> rows,
      SourceTable child,
      ForeignKey key,
      List<SourceColumn> columns,
      UnaryOperator<SourceRow> values) {}

  UncheckedKeys(
      WritableDialect dialect, Collection<SourceTable> schema, ShardTransaction transaction) {
    this.dialect = dialect;
    this.schema = Maps.uniqueIndex(schema, SourceTable::name);
    this.transaction = transaction;
  }

  /** Before the write. */
  void upserted(SourceTable table, List<SourceRow> rows) throws RowException {
    requireCheckable(table);
    table
        .foreignKeys()
        .forEach(key ->
            suspects.add(new Suspects(table, rows, table, key, table.keyColumns(), row -> row)));
    suspectChildren(table, rows, key -> !table.key().containsAll(key.parentColumns()));
  }

  /** Before the write. */
  void deleted(SourceTable table, List<SourceRow> keys) throws RowException {
    requireCheckable(table);
    suspectChildren(table, keys, key -> true);
  }

  private void suspectChildren(
      SourceTable table, List<SourceRow> rows, Predicate<ForeignKey> endangered)
      throws RowException {
    for (SourceTable child : schema.values()) {
      for (ForeignKey key : child.foreignKeys()) {
        if (key.parent().equals(table.name()) && endangered.test(key)) {
          List<SourceColumn> referred = Lists.transform(key.parentColumns(), table::column);
          List<SourceColumn> read =
              Stream.concat(table.keyColumns().stream(), referred.stream()).distinct().toList();
          UnaryOperator<SourceRow> values =
              row ->
                  new SourceRow(
                      referred,
                      Lists.transform(referred, column -> row.values().get(read.indexOf(column))));
          List<SourceRow> stored =
              transaction.lock(table, read, rows).values().stream()
                  .filter(row -> !values.apply(row).values().contains(null))
                  .toList();
          suspects.add(
              new Suspects(
                  table,
                  stored,
                  child,
                  key,
                  Lists.transform(key.columns(), child::column),
                  values));
        }
      }
    }
  }

  private void requireCheckable(SourceTable table) throws RowException {
    if (table.key().isEmpty()
        || table.has(SourceTable.Trait.UNSEEN_CONSTRAINTS)
        || !table.foreignKeys().stream().allMatch(key -> schema.containsKey(key.parent()))) {
      throw new RowException(
          "The constraints of " + table.name() + " cannot be checked by query", true);
    }
  }

  void check(Connection connection) throws SQLException, RowException {
    Set<RowException.Culprit> culprits = new HashSet<>();
    for (Suspects some : suspects) {
      for (List<SourceRow> chunk :
          TableWriter.chunks(some.rows, dialect.maxKeys(some.columns.size()))) {
        Halving.isolate(
            chunk,
            rows -> brokenKey(connection, some, rows),
            (row, _) ->
                culprits.add(new RowException.Culprit(some.written.name(), row.key(some.written))));
      }
    }
    if (!culprits.isEmpty()) {
      throw new RowException("A foreign key would be broken", true, culprits);
    }
  }

  private Optional<ForeignKey> brokenKey(Connection connection, Suspects some, List<SourceRow> rows)
      throws SQLException {
    Sql orphan =
        new TableSql(dialect, some.child)
            .findOrphan(
                some.key,
                requireNonNull(schema.get(some.key.parent())),
                some.columns,
                rows.stream().map(some.values).toList());
    return orphan.findsAny(connection, dialect) ? Optional.of(some.key) : Optional.empty();
  }
}
