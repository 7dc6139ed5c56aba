package dev.tideway.sources.jdbc;

import static java.util.Objects.requireNonNull;

import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.source.RowCursor;
import dev.tideway.core.value.Sizes;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One streamed query over a key range. */
final class JdbcCursor implements RowCursor {
  private static final long FETCH_BYTES = 4 << 20;
  private static final int MAX_FETCH_ROWS = 4096;

  private final ShardConnections pool;
  private final RowQuery query;
  private final boolean keyless;
  private final int maxFetchRows;
  private KeyRange range;
  private @Nullable Connection connection;
  private @Nullable ResultSet result;
  private @Nullable Object @Nullable [] last;
  private long widestRow = 1;
  private long rowsRead;
  private int fetchRows;
  private boolean exhausted;
  private String lastHash = "";
  private long identicalRows;

  /** With no {@code maxFetchRows} above 0, only the rows' size limits a fetch. */
  JdbcCursor(ShardConnections pool, RowQuery query, KeyRange range, int maxFetchRows) {
    this.pool = pool;
    this.query = query;
    this.keyless = query.table().key().isEmpty();
    this.range = range;
    this.maxFetchRows = maxFetchRows > 0 ? maxFetchRows : MAX_FETCH_ROWS;
  }

  private ResultSet open() throws SQLException {
    Sql sql = query.over(range);
    rowsRead = 0;
    fetchRows = 1;
    lastHash = "";
    connection = pool.borrow();
    connection.setAutoCommit(false);
    PreparedStatement statement = sql.prepare(connection);
    statement.setFetchSize(query.dialect().fetchSize(fetchRows));
    statement.closeOnCompletion();
    return statement.executeQuery();
  }

  @Override
  public @Nullable Object @Nullable [] next() {
    while (!exhausted) {
      try {
        result = result == null ? open() : result;
        if (!result.next()) {
          result.close();
          requireNonNull(connection).commit();
          exhausted = true;
          break;
        }
        @Nullable Object[] row = Sql.readRow(result, query.types());
        resizeFetch(result, row);
        row = keyless ? numbered(row) : row;
        if (row != null) {
          last = row;
          return row;
        }
      } catch (SQLException e) {
        close();
        if (fetchRows == 1 || !query.dialect().isFetchTooLarge(e)) {
          throw pool.failure("read " + query.table().name() + " from", e);
        }
        // Wide rows followed narrow ones. Go on from the last, with small fetches again.
        range = last == null ? range : range.startingAfter(keyOf(last));
      }
    }
    return null;
  }

  /** With its number among identical rows behind it; null when it lies before the range. */
  private @Nullable Object @Nullable [] numbered(@Nullable Object[] row) {
    String hash = query.keyOf(row).parts().getFirst();
    identicalRows = hash.equals(lastHash) ? identicalRows + 1 : 1;
    lastHash = hash;
    Key after = range.after();
    if (after != null
        && hash.equals(after.parts().getFirst())
        && identicalRows <= Long.parseLong(after.parts().get(1))) {
      return null;
    }
    @Nullable Object[] longer = Arrays.copyOf(row, row.length + 1);
    longer[row.length] = identicalRows;
    return longer;
  }

  /** Fetches grow for as long as the widest row so far allows. */
  private void resizeFetch(ResultSet open, @Nullable Object[] row) throws SQLException {
    long width = Sizes.of(row);
    if (Long.bitCount(++rowsRead) == 1 || width > widestRow) {
      widestRow = Math.max(widestRow, width);
      int rows = (int) Math.clamp(Math.min(FETCH_BYTES / widestRow, 8 * rowsRead), 1, maxFetchRows);
      open.setFetchSize(query.dialect().fetchSize(rows));
      fetchRows = rows;
    }
  }

  @Override
  public Key keyOf(@Nullable Object[] row) {
    Key key = query.keyOf(row);
    return keyless
        ? new Key(List.of(key.parts().getFirst(), String.valueOf(row[row.length - 1])))
        : key;
  }

  @Override
  public void close() {
    if (connection != null && exhausted) {
      pool.giveBack(connection);
    } else if (connection != null) {
      // Closing a streamed result would first read the rest of it.
      pool.discard(connection);
    }
    connection = null;
    result = null;
  }
}
