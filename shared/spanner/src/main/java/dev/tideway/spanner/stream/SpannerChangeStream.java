package dev.tideway.spanner.stream;

import com.google.protobuf.Value;
import dev.tideway.core.value.SpannerType;
import dev.tideway.spanner.Dialect;
import dev.tideway.spanner.Query;
import dev.tideway.spanner.RowStream;
import dev.tideway.spanner.SpannerDatabase;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A change stream through its table-valued function. */
public final class SpannerChangeStream implements ChangeStream {
  /** Windows end in the past, so heartbeats only keep a long scan from looking dead. */
  private static final String HEARTBEAT_MILLISECONDS = "10000";

  private final SpannerDatabase database;
  private final String name;

  public SpannerChangeStream(SpannerDatabase database, String name) {
    this.database = database;
    this.name = name;
  }

  @Override
  public Instant now() {
    return database.now();
  }

  @Override
  public PartitionQuery query(@Nullable String token, Instant start, Instant end) {
    Query query =
        new Query(
            sql(),
            new Query.Parameter(SpannerType.TIMESTAMP, start.toString()),
            new Query.Parameter(SpannerType.TIMESTAMP, end.toString()),
            new Query.Parameter(SpannerType.STRING, token),
            new Query.Parameter(SpannerType.INT64, HEARTBEAT_MILLISECONDS));
    return new Running(database.read(reads -> reads.stream(query)));
  }

  private String sql() {
    return switch (database.dialect()) {
      case GOOGLE_SQL ->
          "SELECT ChangeRecord FROM "
              + Dialect.GOOGLE_SQL.quote("READ_" + name)
              + "(start_timestamp => @p1, end_timestamp => @p2, partition_token => @p3, heartbeat_milliseconds => @p4)";
      case POSTGRESQL ->
          "SELECT * FROM "
              + Dialect.POSTGRESQL.quote("spanner.read_json_" + name)
              + "($1, $2, $3, $4, null)";
    };
  }

  private static final class Running implements PartitionQuery {
    private final RowStream rows;
    private final RecordDecoder decoder = new RecordDecoder();
    private final Deque<StreamRecord> decoded = new ArrayDeque<>();

    Running(RowStream rows) {
      this.rows = rows;
    }

    @Override
    public @Nullable StreamRecord next() {
      while (decoded.isEmpty()) {
        List<Value> row = rows.next();
        if (row == null) {
          return null;
        }
        decoder.decode(
            row.getFirst(), rows.metadata().getRowType().getFields(0).getType(), decoded::add);
      }
      return decoded.remove();
    }

    @Override
    public void close() {
      rows.close();
    }
  }
}
