package dev.tideway.sources.cassandra;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.datastax.oss.driver.api.core.cql.BoundStatement;
import com.datastax.oss.driver.api.core.cql.Row;
import com.datastax.oss.driver.api.core.data.ByteUtils;
import com.datastax.oss.driver.api.core.type.codec.TypeCodec;
import com.datastax.oss.driver.internal.core.util.RoutingKey;
import com.google.common.collect.Iterators;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.source.Key;
import dev.tideway.core.source.KeyRange;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A table's rows in the order of the token ring. A range ends at a token. It may start after one,
 * or after a row, whose key is its token and then its key's cells in hex.
 */
final class Ring {
  private static final int SAMPLE_ROWS = 1000;
  private static final String NULL = "null";

  private final TableCql cql;
  private final TypeCodec<Object> tokens;
  private final int pageRows;

  Ring(TableCql cql, int pageRows) {
    this.cql = cql;
    this.pageRows = pageRows;
    this.tokens =
        CqlType.driverCodec(
            cql.cluster
                .prepare("SELECT " + cql.token + " FROM " + cql.name)
                .getResultSetDefinitions()
                .get(0)
                .getType());
  }

  /** Of a row that has its place after so many columns. */
  Key keyOf(Row row, int columns) {
    List<String> parts = new ArrayList<>(List.of(tokens.format(row.get(columns, tokens))));
    for (int i = columns + 1; i < row.size(); i++) {
      parts.add(requireNonNullElse(ByteUtils.toHexString(row.getBytesUnsafe(i)), NULL));
    }
    return new Key(parts);
  }

  Iterator<Row> rows(List<SourceColumn> columns, KeyRange range) {
    String select = cql.select(columns);
    List<BoundStatement> queries = new ArrayList<>();
    if (range.after() != null && range.after().parts().size() > 1) {
      queries.addAll(restOfToken(select, range.after()));
    }
    between(select, range, "").ifPresent(queries::add);
    return Iterators.concat(
        Iterators.transform(queries.iterator(), query -> pages(query, pageRows)));
  }

  private Iterator<Row> pages(BoundStatement query, int rows) {
    return new Pages(cql.cluster, "read " + cql.table.name() + " from", query, rows);
  }

  /**
   * The tokens above the start's, through the end's. An open end has no condition, so no part of
   * the ring is left out.
   */
  private Optional<BoundStatement> between(String select, KeyRange range, String limit) {
    List<String> conditions = new ArrayList<>();
    List<@Nullable ByteBuffer> values = new ArrayList<>();
    if (range.after() != null) {
      conditions.add(cql.token + " > ?");
      values.add(tokenOf(range.after()));
    }
    if (range.through() != null) {
      conditions.add(cql.token + " <= ?");
      values.add(tokenOf(range.through()));
    }
    if (values.size() == 2 && Objects.equals(values.getFirst(), values.get(1))) {
      return Optional.empty();
    }
    return Optional.of(
        cql.cluster.bind(
            select
                + (conditions.isEmpty() ? "" : " WHERE ")
                + String.join(" AND ", conditions)
                + limit,
            values));
  }

  private @Nullable ByteBuffer tokenOf(Key key) {
    return tokens.encode(tokens.parse(key.parts().getFirst()), CqlType.PROTOCOL);
  }

  /**
   * The rows that follow one in its partition, then the partitions whose tokens collide with its
   * own.
   */
  private List<BoundStatement> restOfToken(String select, Key after) {
    int partitionSize = cql.partitionKey.size();
    List<ByteBuffer> cells =
        after.parts().stream()
            .skip(1)
            .takeWhile(part -> !part.equals(NULL))
            .map(ByteUtils::fromHexString)
            .toList();
    List<BoundStatement> queries = new ArrayList<>();
    for (int last = cells.size() - 1; last >= partitionSize; last--) {
      queries.add(
          prefixed(select, cells.subList(0, last + 1), cql.followers.get(last - partitionSize)));
    }
    String sharing =
        "SELECT DISTINCT %s FROM %s WHERE %s = ?"
            .formatted(TableCql.list(cql.partitionKey), cql.name, cql.token);
    byte[] own = stored(cells.subList(0, partitionSize));
    pages(cql.cluster.bind(sharing, Collections.singletonList(tokenOf(after))), 0)
        .forEachRemaining(row -> {
          List<ByteBuffer> other =
              IntStream.range(0, partitionSize)
                  .mapToObj(i -> requireNonNull(row.getBytesUnsafe(i)))
                  .toList();
          if (Arrays.compareUnsigned(stored(other), own) > 0) {
            queries.add(prefixed(select, other, "="));
          }
        });
    return queries;
  }

  /** Under one token, partitions lie in the order of these bytes. */
  private static byte[] stored(List<ByteBuffer> partitionKey) {
    return ByteUtils.getArray(RoutingKey.compose(partitionKey.toArray(ByteBuffer[]::new)));
  }

  /** The first key columns equal the cells, save the last, which has its own operator. */
  private BoundStatement prefixed(String select, List<ByteBuffer> cells, String operator) {
    return cql.cluster.bind(
        select
            + IntStream.range(0, cells.size())
                .mapToObj(i ->
                    Cluster.quote(cql.table.key().get(i))
                        + " "
                        + (i < cells.size() - 1 ? "=" : operator)
                        + " ?")
                .collect(joining(" AND ", " WHERE ", "")),
        new ArrayList<>(cells));
  }

  /**
   * Counting rows would cost as much as reading them. Tokens are spread evenly, so a sample's
   * density says where so many end.
   */
  Optional<Key> tokenAfter(KeyRange range, long rows) {
    int wanted = (int) Math.min(rows, SAMPLE_ROWS);
    List<Object> sample = new ArrayList<>();
    between("SELECT " + cql.token + " FROM " + cql.name, range, " LIMIT " + (wanted + 1))
        .ifPresent(query ->
            pages(query, wanted + 1)
                .forEachRemaining(row -> sample.add(requireNonNull(row.get(0, tokens)))));
    if (sample.size() <= wanted) {
      return Optional.empty();
    }
    Key bound = new Key(List.of(tokens.format(sample.get(wanted - 1))));
    if (rows > wanted && sample.getFirst() instanceof Number) {
      BigInteger first = new BigInteger(sample.getFirst().toString());
      BigInteger end =
          first.add(
              new BigInteger(sample.get(wanted).toString())
                  .subtract(first)
                  .multiply(BigInteger.valueOf(rows))
                  .divide(BigInteger.valueOf(wanted)));
      BigInteger last =
          range.through() != null
              ? new BigInteger(range.through().parts().getFirst())
              : sample.getFirst() instanceof Long
                  ? BigInteger.valueOf(Long.MAX_VALUE)
                  : BigInteger.ONE.shiftLeft(127);
      bound = new Key(List.of(end.min(last).toString()));
      if (end.compareTo(last) >= 0) {
        return Optional.empty();
      }
    }
    return Optional.of(bound).filter(key -> !key.equals(range.through()));
  }
}
