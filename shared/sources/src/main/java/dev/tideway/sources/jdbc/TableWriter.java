package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.ShardTransaction;
import dev.tideway.core.source.SourceRow;
import dev.tideway.core.value.RowKey;
import dev.tideway.core.value.Sizes;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Writes to one table, in as few statements as leave exactly the wanted values in exactly the rows
 * with their keys.
 */
final class TableWriter {

  private static final int MAX_PARAMETERS = 30_000;
  private static final long MAX_BYTES = 1 << 20;
  private static final int ROWS_PER_FETCH = 500;

  private final StatementCache prepared;
  private final WritableDialect dialect;
  private final SourceTable table;
  private final TableSql sql;
  private final Switches switches;
  private final boolean exactKey;

  TableWriter(
      StatementCache prepared, WritableDialect dialect, Switches switches, SourceTable table) {
    this.prepared = prepared;
    this.dialect = dialect;
    this.switches = switches;
    this.table = table;
    this.sql = new TableSql(dialect, table);
    this.exactKey =
        table.keyColumns().stream().map(JdbcType::of).allMatch(JdbcType::comparesExactly);
  }

  void upsert(List<SourceRow> rows, Set<SourceColumn> yielding) throws SQLException, RowException {
    List<SourceColumn> columns = rows.getFirst().columns();
    boolean generatedKey = table.keyColumns().stream().anyMatch(SourceColumn::generated);
    // An upsert begins as an insert: it runs that one's triggers, and needs all of its values.
    boolean updatesApart =
        table.has(SourceTable.Trait.TRIGGERS)
            || table.has(SourceTable.Trait.DEFERRABLE_KEY)
            || generatedKey
            // A MERGE binds each value twice.
            || !JdbcType.areSmall(columns)
            || table.columns().stream()
                .anyMatch(column -> column.mandatory() && !columns.contains(column));
    boolean blind =
        !updatesApart
            && exactKey
            && (table.otherUniqueKeys().isEmpty()
                || !(dialect.upsert() instanceof WritableDialect.Upsert.Clause clause
                    && clause.firesOnAnyUniqueKey()));
    for (List<SourceRow> chunk : chunks(rows)) {
      if (table.key().isEmpty() || blind) {
        insert(chunk, !table.key().isEmpty());
      } else {
        // An upsert of a new key could land on another row. A plain insert is refused instead.
        Set<RowKey> present = lock(table.keyColumns(), chunk).keySet();
        List<SourceRow> fresh =
            chunk.stream().filter(row -> !present.contains(row.key(table))).toList();
        List<SourceRow> known =
            chunk.stream().filter(row -> present.contains(row.key(table))).toList();
        if (!fresh.isEmpty()) {
          insert(fresh, false);
        }
        if (updatesApart) {
          update(known);
        } else if (!known.isEmpty()) {
          insert(known, true);
        }
      }
      if (mayChangeValues()
          || generatedKey
          || isRespelled(columns)
          || columns.stream()
              .anyMatch(column -> column.insertOnly() && !table.key().contains(column.name()))) {
        restoreValues(chunk, yielding);
      }
    }
  }

  private void insert(List<SourceRow> rows, boolean orUpdate) throws SQLException, RowException {
    Switches.Work work = () -> Sql.executeAll(prepared, sql.insert(rows, orUpdate));
    Optional<WritableDialect.Switch> numbering =
        dialect
            .numbering(table)
            .filter(_ -> rows.getFirst().columns().stream().anyMatch(SourceColumn::insertOnly));
    if (numbering.isEmpty()) {
      work.run();
    } else if (!switches.runWithout(numbering.get(), work)) {
      throw new TidewayException(
          "This user may not run %s. Give it: GRANT ALTER ON %s"
              .formatted(numbering.get().off(), dialect.table(table)));
    }
  }

  private static boolean isRespelled(List<SourceColumn> columns) {
    return columns.stream().map(JdbcType::of).anyMatch(JdbcType::isRespelled);
  }

  private boolean mayChangeValues() {
    return table.has(SourceTable.Trait.TRIGGERS) || table.has(SourceTable.Trait.HIDDEN_TRIGGERS);
  }

  private void update(List<SourceRow> rows) throws SQLException {
    Sql.executeAll(prepared, rows.stream().flatMap(row -> sql.update(row).stream()).toList());
  }

  /**
   * A trigger has run once, as for any writer. Where it changed a value, that is written again,
   * past the triggers if need be.
   */
  private void restoreValues(List<SourceRow> rows, Set<SourceColumn> yielding)
      throws SQLException, RowException {
    List<SourceRow> wrong = differing(rows);
    if (!wrong.isEmpty() && !table.key().isEmpty()) {
      List<SourceRow> again = wrong;
      if (dialect.triggers().isEmpty()
          || !switches.runWithout(dialect.triggers().get(), () -> update(again))) {
        update(again);
      }
      wrong =
          differing(
              again.stream()
                  .map(row -> row.only(column -> !(mayChangeValues() && yielding.contains(column))))
                  .toList());
    }
    if (!wrong.isEmpty() && !mayChangeValues() && isRespelled(rows.getFirst().columns())) {
      throw new RowException(
          table.name()
              + " would not give a document back as it was written. Spell it as the database does",
          false);
    }
    if (!wrong.isEmpty()) {
      throw new RowException(
          "After the write, %s does not hold the row's values: a trigger, a rule, or a generated or identity column changed them. %s"
              .formatted(
                  table.name(),
                  dialect.triggers().isPresent()
                      ? "Disable it, or let this user set session_replication_role"
                      : "Disable it"),
          false);
    }
  }

  private List<SourceRow> differing(List<SourceRow> rows) throws SQLException, RowException {
    boolean readingDecides =
        !table.key().isEmpty()
            && rows.getFirst().columns().stream()
                .anyMatch(column -> JdbcType.of(column).comparisonObstacle().isPresent());
    Map<RowKey, SourceRow> stored =
        table.key().isEmpty() ? Map.of() : lock(rows.getFirst().columns(), rows);
    List<SourceRow> differing = new ArrayList<>();
    for (SourceRow row : rows) {
      SourceRow found = stored.get(row.key(table));
      if ((found == null || !found.includes(row)) && (readingDecides || count(row) == 0)) {
        differing.add(row);
      }
    }
    return differing;
  }

  void delete(List<SourceRow> keys, List<ShardTransaction.Referrer> guarded)
      throws SQLException, RowException {
    for (List<SourceRow> chunk : chunks(keys)) {
      List<SourceRow> doomed =
          exactKey
              ? chunk
              : List.copyOf(
                  Maps.filterKeys(
                          lock(table.keyColumns(), chunk),
                          chunk.stream().map(row -> row.key(table)).collect(toSet())::contains)
                      .values());
      if (doomed.isEmpty()) {
        continue;
      }
      for (ShardTransaction.Referrer referrer : guarded) {
        requireNone(sql.findReferrer(doomed, referrer), referrer);
      }
      sql.delete(doomed).execute(prepared);
      if (mayChangeValues() && !lock(table.keyColumns(), doomed).isEmpty()) {
        throw new RowException(
            "A trigger or a rule of " + table.name() + " kept the row from being deleted", false);
      }
    }
  }

  /** The rows that the database holds equal to these, by their keys as stored. */
  Map<RowKey, SourceRow> lock(List<SourceColumn> columns, List<SourceRow> keys)
      throws SQLException {
    Map<RowKey, SourceRow> found = new HashMap<>();
    for (List<SourceRow> chunk : chunks(keys)) {
      for (@Nullable Object[] values :
          sql.lock(columns, chunk).query(prepared, Lists.transform(columns, JdbcType::of))) {
        found.put(
            RowKey.of(values, table.key().size()), new SourceRow(columns, Arrays.asList(values)));
      }
    }
    return found;
  }

  Optional<List<SourceRow>> lockAll(List<SourceColumn> columns, int maxRows, long maxBytes)
      throws SQLException {
    Sql.run(prepared.connection(), dialect.lockTable(table));
    List<JdbcType> types = columns.stream().map(JdbcType::of).toList();
    try (PreparedStatement query = sql.select(columns).prepare(prepared.connection())) {
      query.setMaxRows(maxRows + 1);
      query.setFetchSize(dialect.fetchSize(ROWS_PER_FETCH));
      try (ResultSet result = query.executeQuery()) {
        List<SourceRow> rows = new ArrayList<>();
        for (long bytes = 0; result.next(); ) {
          @Nullable Object[] values = Sql.readRow(result, types);
          bytes += Sizes.of(values);
          if (rows.size() == maxRows || bytes > maxBytes) {
            return Optional.empty();
          }
          rows.add(new SourceRow(columns, Arrays.asList(values)));
        }
        return Optional.of(rows);
      }
    }
  }

  long count(SourceRow values) throws SQLException, RowException {
    return number(sql.count(values));
  }

  long countReferrers(SourceRow key, ShardTransaction.Referrer referrer, List<SourceRow> except)
      throws SQLException {
    long count = number(sql.countReferrers(key, referrer, List.of()));
    for (List<SourceRow> chunk :
        chunks(except, dialect.maxKeys(Math.max(1, referrer.table().key().size())))) {
      count -= number(sql.countReferrers(key, referrer, chunk));
    }
    return count;
  }

  private long number(Sql query) throws SQLException {
    return (Long) requireNonNull(query.query(prepared, List.of(CommonTypes.INTEGER)).getFirst()[0]);
  }

  boolean changeOne(SourceRow values, Optional<SourceRow> changes)
      throws SQLException, RowException {
    Optional<Sql> statement = sql.changeOne(values, changes);
    boolean found =
        statement.isPresent() ? statement.get().execute(prepared) > 0 : count(values) > 0;
    if (found
        && changes.isPresent()
        && table.key().isEmpty()
        && (mayChangeValues()
            || isRespelled(changes.get().columns())
            || changes.get().columns().stream().anyMatch(SourceColumn::insertOnly))) {
      restoreValues(List.of(changes.get()), Set.of());
    }
    return found;
  }

  private List<List<SourceRow>> chunks(List<SourceRow> rows) {
    return chunks(rows, dialect.maxKeys(Math.max(1, table.key().size())));
  }

  /** Pieces that fit a statement's limits on parameters and size. */
  static List<List<SourceRow>> chunks(List<SourceRow> rows, int maxRows) {
    List<List<SourceRow>> chunks = new ArrayList<>();
    int start = 0;
    long bytes = 0;
    for (int i = 0; i < rows.size(); i++) {
      long size = Sizes.of(rows.get(i).values());
      int count = i - start;
      if (count > 0
          && (count == maxRows
              || (count + 1) * rows.get(i).values().size() > MAX_PARAMETERS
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

  void requireUnreferred(SourceRow values, List<ShardTransaction.Referrer> guarded)
      throws SQLException, RowException {
    for (ShardTransaction.Referrer referrer : guarded) {
      requireNone(sql.findReferrer(values, referrer), referrer);
    }
  }

  private void requireNone(Sql search, ShardTransaction.Referrer referrer)
      throws SQLException, RowException {
    if (search.findsAny(prepared.connection(), dialect)) {
      throw new RowException(
          "Rows of %s that are not being deleted still refer to this row, and %s would cascade onto them"
              .formatted(referrer.last().table().name(), referrer.key().name()),
          true);
    }
  }
}
