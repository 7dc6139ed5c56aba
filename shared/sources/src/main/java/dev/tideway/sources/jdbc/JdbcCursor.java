package dev.tideway.sources.jdbc;

import dev.tideway.core.TidewayException;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.Sizes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One streamed query over a key range. */
final class JdbcCursor implements RowCursor {
  private static final long FETCH_BYTES = 4 << 20;
  private static final int FIRST_FETCH_ROWS = 4;
  private static final int MAX_FETCH_ROWS = 4096;

  private final ConnectionPool pool;
  private final SqlDialect dialect;
  private final String table;
  private final KeyOrder order;
  private final List<JdbcType> types = new ArrayList<>();
  private final List<Integer> keyPositions = new ArrayList<>();
  private final Connection connection;
  private final ResultSet result;
  private long widestRow = 1;
  private long rowsRead;
  private boolean exhausted;

  JdbcCursor(
      ConnectionPool pool,
      SqlDialect dialect,
      SourceTable table,
      List<SourceColumn> columns,
      KeyRange range) {
    this.pool = pool;
    this.dialect = dialect;
    this.table = table.name();
    this.order = new KeyOrder(dialect, table);
    List<String> items = new ArrayList<>();
    for (SourceColumn column : columns) {
      types.add(JdbcType.of(column));
      items.add(JdbcType.of(column).select().apply("t." + dialect.quote(column.name())));
    }
    for (int part = 0; part < order.selected().size(); part++) {
      String item = order.selected().get(part);
      if (!items.contains(item)) {
        items.add(item);
        types.add(order.types().get(part));
      }
      keyPositions.add(items.indexOf(item));
    }
    Sql query = order.select(items, range);
    connection = pool.borrow();
    try {
      connection.setAutoCommit(false);
      PreparedStatement statement = query.prepare(connection);
      statement.setFetchSize(dialect.fetchSize(FIRST_FETCH_ROWS));
      result = statement.executeQuery();
    } catch (SQLException e) {
      pool.discard(connection);
      throw failure(e);
    }
  }

  @Override
  public @Nullable Object @Nullable [] next() {
    try {
      if (exhausted || !result.next()) {
        exhausted = true;
        return null;
      }
      @Nullable Object[] row = Sql.readRow(result, types);
      resizeFetch(row);
      return row;
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  /** Fetches double in size for as long as the widest row so far allows. */
  private void resizeFetch(@Nullable Object[] row) throws SQLException {
    long width = Sizes.of(Arrays.asList(row));
    if (Long.bitCount(++rowsRead) == 1 || width > widestRow) {
      widestRow = Math.max(widestRow, width);
      long rows = Math.min(Math.min(FETCH_BYTES / widestRow, 2 * rowsRead), MAX_FETCH_ROWS);
      result.setFetchSize(dialect.fetchSize((int) Math.max(1, rows)));
    }
  }

  @Override
  public Key keyOf(@Nullable Object[] row) {
    return order.key(keyPositions.stream().map(position -> row[position]).toList());
  }

  @Override
  public void close() {
    if (!exhausted) {
      // Closing a streamed result would first read the rest of it.
      pool.discard(connection);
      return;
    }
    try {
      connection.close();
    } catch (SQLException e) {
      throw failure(e);
    }
  }

  private TidewayException failure(SQLException error) {
    return pool.failure("read " + table + " from", error);
  }
}
