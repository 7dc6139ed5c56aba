package dev.tideway.sources.jdbc;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.toSet;

import dev.tideway.core.schema.ForeignKey;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.Sizes;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Multi-row writes to one table that touch only the rows with exactly their keys. Rows start with
 * their key.
 */
final class TableWriter {
  private static final int MAX_ROWS = 1000;
  private static final int MAX_PARAMETERS = 30_000;
  private static final long MAX_BYTES = 1 << 20;

  private final Connection connection;
  private final SqlDialect dialect;
  private final SourceTable table;
  private final List<String> key;
  private final List<JdbcType> keyTypes;
  private final boolean exactKey;

  TableWriter(Connection connection, SqlDialect dialect, SourceTable table) {
    this.connection = connection;
    this.dialect = dialect;
    this.table = table;
    this.key = table.key().stream().map(dialect::quote).toList();
    this.keyTypes = table.keyColumns().stream().map(JdbcType::of).toList();
    this.exactKey = keyTypes.stream().allMatch(JdbcType::comparesExactly);
  }

  void upsert(List<SourceColumn> columns, List<@Nullable Object[]> rows) throws SQLException {
    boolean blind = exactKey && !(table.otherUniqueKeys() && dialect.upsertFiresOnAnyUniqueKey());
    for (List<@Nullable Object[]> chunk : chunks(rows)) {
      if (blind) {
        insert(columns, chunk, true);
      } else {
        // An upsert of a new key could land on another row. A plain insert is refused instead.
        Set<RowKey> present = lockPresent(chunk);
        var byPresence =
            chunk.stream().collect(Collectors.partitioningBy(row -> present.contains(keyOf(row))));
        insert(columns, byPresence.getOrDefault(false, List.of()), false);
        insert(columns, byPresence.getOrDefault(true, List.of()), true);
      }
    }
  }

  private void insert(List<SourceColumn> columns, List<@Nullable Object[]> rows, boolean orUpdate)
      throws SQLException {
    if (rows.isEmpty()) {
      return;
    }
    List<String> names = columns.stream().map(column -> dialect.quote(column.name())).toList();
    Sql sql =
        new Sql(
            dialect.insert(
                dialect.table(table),
                names,
                Sql.repeat("(" + Sql.repeat("?", names.size()) + ")", rows.size())));
    if (orUpdate) {
      sql.append(dialect.onExistingKey(key, names.subList(key.size(), names.size())));
    }
    sql.bindRows(columns.stream().map(JdbcType::of).toList(), rows).execute(connection);
  }

  void delete(List<@Nullable Object[]> keys, List<ShardTransaction.Referrer> guarded)
      throws SQLException, RowException {
    for (List<@Nullable Object[]> chunk : chunks(keys)) {
      List<@Nullable Object[]> doomed = chunk;
      if (!exactKey) {
        Set<RowKey> present = lockPresent(chunk);
        doomed = chunk.stream().filter(row -> present.contains(keyOf(row))).toList();
      }
      if (!doomed.isEmpty()) {
        for (ShardTransaction.Referrer referrer : guarded) {
          requireUnreferenced(doomed, referrer.table(), referrer.key());
        }
        whereKeyIn(new Sql("DELETE FROM " + dialect.rowsOf(table)), "", doomed).execute(connection);
      }
    }
  }

  private void requireUnreferenced(
      List<@Nullable Object[]> keys, SourceTable child, ForeignKey reference)
      throws SQLException, RowException {
    List<String> links = new ArrayList<>();
    for (int i = 0; i < reference.columns().size(); i++) {
      links.add(
          "c."
              + dialect.quote(reference.columns().get(i))
              + " = p."
              + dialect.quote(reference.parentColumns().get(i)));
    }
    if (reference.table().equals(table.name())) {
      links.add(Sql.tuple(prefixed("c.")) + " <> " + Sql.tuple(prefixed("p.")));
    }
    Sql sql =
        new Sql(
            "SELECT 1 FROM "
                + dialect.rowsOf(table)
                + " p JOIN "
                + dialect.rowsOf(child)
                + " c ON "
                + String.join(" AND ", links));
    if (!whereKeyIn(sql, "p.", keys).append(" LIMIT 1").query(connection, List.of()).isEmpty()) {
      throw new RowException(
          "Rows of %s that are not being deleted still refer to this row, and %s would cascade onto them"
              .formatted(reference.table(), reference.name()),
          true);
    }
  }

  /** The keys, as stored, of the rows that the database holds equal to these. */
  private Set<RowKey> lockPresent(List<@Nullable Object[]> rows) throws SQLException {
    String items =
        IntStream.range(0, key.size())
            .mapToObj(i -> keyTypes.get(i).select().apply(key.get(i)))
            .collect(joining(", "));
    Sql sql =
        whereKeyIn(new Sql("SELECT " + items + " FROM " + dialect.rowsOf(table)), "", rows)
            .append(" FOR UPDATE");
    return sql.query(connection, keyTypes).stream().map(this::keyOf).collect(toSet());
  }

  private Sql whereKeyIn(Sql sql, String prefix, List<@Nullable Object[]> rows) {
    return sql.append(" WHERE ").appendIn(dialect, prefix, table.keyColumns(), rows);
  }

  private List<String> prefixed(String prefix) {
    return key.stream().map(prefix::concat).toList();
  }

  private RowKey keyOf(@Nullable Object[] row) {
    return RowKey.of(row, key.size());
  }

  /** Pieces that fit a statement's limits on parameters and size. */
  private static List<List<@Nullable Object[]>> chunks(List<@Nullable Object[]> rows) {
    List<List<@Nullable Object[]>> chunks = new ArrayList<>();
    int start = 0;
    long bytes = 0;
    for (int i = 0; i < rows.size(); i++) {
      long size = Sizes.of(rows.get(i));
      int count = i - start;
      if (count > 0
          && (count == MAX_ROWS
              || (count + 1) * rows.get(i).length > MAX_PARAMETERS
              || bytes + size > MAX_BYTES)) {
        chunks.add(rows.subList(start, i));
        start = i;
        bytes = 0;
      }
      bytes += size;
    }
    if (start < rows.size()) {
      chunks.add(rows.subList(start, rows.size()));
    }
    return chunks;
  }
}
