package dev.tideway.sources.jdbc;

import com.google.common.base.Strings;
import com.google.common.math.LongMath;
import dev.tideway.core.schema.SourceTable;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import dev.tideway.core.value.ValueKind;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.sql.ResultSet;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Orders a table that has no key by a hash of each row. Identical rows lie together, and the cursor
 * numbers them. Every range costs a scan of the whole table, so there are few.
 */
final class HashOrder implements RowOrder {
  static final int HEX_DIGITS = 32;
  private static final BigInteger SPACE = BigInteger.ONE.shiftLeft(4 * HEX_DIGITS);
  private static final long FEW_RANGES = 8;
  private static final long MAX_SORTED_ROWS = 10_000_000;
  private static final JdbcType HASH =
      JdbcType.of(
          ValueKind.TEXT,
          ResultSet::getString,
          (statement, at, value) -> statement.setString(at, (String) value));

  private final String hash;

  HashOrder(String hash) {
    this.hash = hash;
  }

  /** Hashes are spread evenly, so the bound follows from the table's size. */
  static Optional<Key> boundAfter(SourceTable table, KeyRange range, long rows) {
    long all = Math.max(1, table.estimatedRows());
    long ranges =
        Math.min(
            LongMath.divide(all, rows, RoundingMode.UP),
            Math.max(FEW_RANGES, all / MAX_SORTED_ROWS));
    BigInteger from = range.after() == null ? BigInteger.ZERO : number(range.after());
    BigInteger bound = from.add(SPACE.divide(BigInteger.valueOf(ranges))).add(BigInteger.ONE);
    return bound.compareTo(range.through() == null ? SPACE : number(range.through())) >= 0
        ? Optional.empty()
        : Optional.of(
            new Key(
                List.of(
                    Strings.padStart(bound.toString(16), HEX_DIGITS, '0'),
                    Long.toString(Long.MAX_VALUE))));
  }

  private static BigInteger number(Key key) {
    return new BigInteger(key.parts().getFirst(), 16);
  }

  @Override
  public List<String> selected() {
    return List.of(hash);
  }

  @Override
  public List<JdbcType> types() {
    return List.of(HASH);
  }

  /** The lower end is included, as only some of its identical rows may have been read. */
  @Override
  public void restrict(Sql sql, KeyRange range) {
    if (!range.equals(KeyRange.ALL)) {
      sql.append(" AND " + hash + " BETWEEN ? AND ?");
      sql.bind(HASH, range.after() == null ? "0" : range.after().parts().getFirst());
      sql.bind(HASH, range.through() == null ? "g" : range.through().parts().getFirst());
    }
  }

  @Override
  public void restrict(Sql sql, List<@Nullable Object[]> keys) {
    sql.append(" AND " + hash + " IN (" + Sql.repeat("?", keys.size()) + ")")
        .bindRows(types(), keys);
  }

  @Override
  public String orderBy() {
    return hash;
  }

  @Override
  public List<String> parts(List<?> values) {
    return List.of(String.valueOf(values.getFirst()));
  }
}
