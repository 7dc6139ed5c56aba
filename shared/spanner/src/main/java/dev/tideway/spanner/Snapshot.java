package dev.tideway.spanner;

import com.google.spanner.v1.KeySet;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads that all see a database as the first of them found it. */
final class Snapshot {
  private final SpannerDatabase database;
  private @Nullable Instant time;

  Snapshot(SpannerDatabase database) {
    this.database = database;
  }

  synchronized List<List<@Nullable Object>> read(String table, List<String> columns, KeySet keys) {
    if (time != null) {
      return database.readAt(time, reads -> reads.read(table, columns, keys));
    }
    return database.read(reads -> {
      RowStream stream = reads.stream(table, columns, keys, 0);
      List<List<@Nullable Object>> rows = stream.drain();
      time = stream.readTime();
      return rows;
    });
  }
}
