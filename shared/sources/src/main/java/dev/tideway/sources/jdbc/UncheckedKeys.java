package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Maps;
import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.SourceRow;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Checks by query the foreign keys of rows that were written while the database did not. */
final class UncheckedKeys {
  private final SqlDialect dialect;
  private final Map<String, SourceTable> schema;
  private final Map<Sql, String> orphanQueries = new LinkedHashMap<>();

  UncheckedKeys(SqlDialect dialect, Collection<SourceTable> schema) {
    this.dialect = dialect;
    this.schema = Maps.uniqueIndex(schema, SourceTable::name);
  }

  void upserted(SourceTable table, List<SourceRow> rows) throws RowException {
    requireCheckable(table);
    for (ForeignKey key : table.foreignKeys()) {
      look(table, key, table.keyColumns(), rows);
    }
  }

  void deleted(SourceTable table, List<SourceRow> keys) throws RowException {
    requireCheckable(table);
    for (SourceTable child : schema.values()) {
      for (ForeignKey key : child.foreignKeys()) {
        if (key.parent().equals(table.name())) {
          look(child, key, key.columns().stream().map(child::column).toList(), keys);
        }
      }
    }
  }

  /** A row's key must be all that others refer to, as its earlier values are not known. */
  private void requireCheckable(SourceTable table) throws RowException {
    if (table.key().isEmpty()
        || !table.foreignKeys().stream().allMatch(key -> schema.containsKey(key.parent()))
        || schema.values().stream()
            .flatMap(other -> other.foreignKeys().stream())
            .anyMatch(
                key ->
                    key.parent().equals(table.name())
                        && !key.parentColumns().equals(table.key()))) {
      throw new RowException(
          "The foreign keys of " + table.name() + " cannot be checked by query", true);
    }
  }

  private void look(
      SourceTable child, ForeignKey key, List<SourceColumn> columns, List<SourceRow> values) {
    TableWriter.chunks(values)
        .forEach(
            some ->
                orphanQueries.put(
                    new TableSql(dialect, child)
                        .findOrphan(key, requireNonNull(schema.get(key.parent())), columns, some),
                    key.name()));
  }

  void check(Connection connection) throws SQLException, RowException {
    for (var query : orphanQueries.entrySet()) {
      if (!query.getKey().query(connection, List.of()).isEmpty()) {
        throw new RowException("The foreign key " + query.getValue() + " would be broken", true);
      }
    }
  }
}
