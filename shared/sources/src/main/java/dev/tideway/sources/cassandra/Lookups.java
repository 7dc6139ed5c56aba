package dev.tideway.sources.cassandra;

import com.datastax.oss.driver.api.core.cql.Row;
import com.google.common.collect.Streams;
import dev.tideway.core.schema.SourceColumn;
import dev.tideway.core.value.ValueException;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Reads rows by their keys, several at once. */
final class Lookups {
  /** Few enough for rows of megabytes. */
  static final int IN_FLIGHT = 16;

  private Lookups() {}

  /** A key that the table cannot have finds nothing. */
  static Iterator<Row> rows(
      TableCql cql, List<SourceColumn> columns, List<List<@Nullable Object>> keys) {
    return Streams.stream(
            cql.cluster.answers(
                "read " + cql.table.name() + " from",
                keys,
                IN_FLIGHT,
                key -> start(cql, columns, key)))
        .filter(Optional::isPresent)
        .map(Optional::orElseThrow)
        .iterator();
  }

  /** A key with NULL in it finds a partition that has only static values. */
  static CompletionStage<Optional<Row>> start(
      TableCql cql, List<SourceColumn> columns, List<@Nullable Object> key) {
    boolean wantsStatics =
        key.subList(0, cql.table.key().size()).stream().anyMatch(Objects::isNull);
    try {
      return cql.cluster
          .start(cql.selectOne(columns, key))
          .thenApply(result ->
              Optional.ofNullable(result.one())
                  .filter(row -> wantsStatics == TableCql.isStaticOnly(row)))
          .exceptionallyCompose(failure ->
              Refusals.of(failure).isPresent()
                  ? CompletableFuture.completedFuture(Optional.empty())
                  : CompletableFuture.failedFuture(failure));
    } catch (ValueException e) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
  }
}
