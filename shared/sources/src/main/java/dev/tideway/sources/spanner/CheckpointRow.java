package dev.tideway.sources.spanner;

import com.google.common.collect.Lists;
import com.google.spanner.v1.Mutation;
import dev.tideway.core.source.Checkpoint;
import dev.tideway.core.source.CheckpointId;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Mutations;
import dev.tideway.spanner.Reads;
import dev.tideway.spanner.Wire;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** A checkpoint's row in the target, which also says who holds its lock. */
record CheckpointRow(CheckpointId id) {
  private static final List<String> KEY =
      List.of("spanner_database", "change_stream", "logical_shard");
  private static final List<String> STATE =
      List.of("holder", "epoch", "through", "applied", "rejected", "mends", "sealed");

  /** With an empty {@code holder}, the lock is free. */
  record State(String holder, Optional<Checkpoint> checkpoint) {}

  String ddl(Dialect dialect) {
    String key = "PRIMARY KEY (" + String.join(", ", KEY) + ")";
    String start =
        "CREATE TABLE %1$s (spanner_database %2$s NOT NULL, change_stream %2$s NOT NULL, logical_shard %2$s NOT NULL, holder %2$s, epoch %3$s, through %2$s, applied %3$s, rejected %3$s, mends %3$s, sealed BOOL";
    String table = dialect.quote(id.table());
    return switch (dialect) {
      case GOOGLE_SQL -> start.formatted(table, "STRING(MAX)", "INT64") + ") " + key;
      case POSTGRESQL -> start.formatted(table, "text", "bigint") + ", " + key + ")";
    };
  }

  State read(Reads reads) {
    var rows = reads.read(id.table(), STATE, Wire.keys(List.of(key())));
    if (rows.isEmpty()) {
      return new State("", Optional.empty());
    }
    List<String> row = Lists.transform(rows.getFirst(), value -> Objects.toString(value, ""));
    return new State(
        row.getFirst(),
        row.get(1).isEmpty()
            ? Optional.empty()
            : Optional.of(
                new Checkpoint(
                    Long.parseLong(row.get(1)),
                    Checkpoint.parseThrough(row.get(2)),
                    Long.parseLong(row.get(3)),
                    Long.parseLong(row.get(4)),
                    Long.parseLong(row.get(5)),
                    Boolean.parseBoolean(row.get(6)))));
  }

  /** With no checkpoint, the stored one stays. */
  Mutation write(String holder, Optional<Checkpoint> checkpoint) {
    List<Object> values = new ArrayList<>(key());
    values.add(holder);
    checkpoint.ifPresent(next ->
        Collections.addAll(
            values,
            Long.toString(next.epoch()),
            next.through().toString(),
            Long.toString(next.applied()),
            Long.toString(next.rejected()),
            Long.toString(next.mends()),
            next.sealed()));
    List<String> columns =
        Stream.concat(KEY.stream(), STATE.stream()).limit(values.size()).toList();
    return Mutations.upsert(id.table(), columns, List.of(Mutations.encode(values.toArray())));
  }

  private List<String> key() {
    return List.of(id.spannerDatabase(), id.stream(), id.shard());
  }
}
