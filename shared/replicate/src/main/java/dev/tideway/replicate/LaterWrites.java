package dev.tideway.replicate;

import com.google.common.collect.Comparators;
import dev.tideway.spanner.Migration;
import dev.tideway.spanner.stream.ChangeStream;
import dev.tideway.spanner.stream.PartitionMerge;
import dev.tideway.spanner.stream.SpannerChangeStream;
import dev.tideway.spanner.stream.StreamRecord;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Looks in an epoch's stream for what the application has written since some time. */
public final class LaterWrites {
  private final ChangeStream stream;
  private final Router router;

  public LaterWrites(Migration migration, Epoch epoch) {
    this.stream = new SpannerChangeStream(migration.spanner(), epoch.stream());
    this.router = new Router(migration, epoch);
  }

  /** Whether the stream still reaches back to a time. */
  public boolean areKnown(Instant after) {
    return StreamChecks.refusalOf(stream, after.plusNanos(1)).isEmpty();
  }

  /** One of the first, in words. Windows grow, so that a long backlog is not read to its end. */
  public Optional<String> find(Instant after) {
    List<StreamRecord.Data> found = new ArrayList<>();
    PartitionMerge merge = new PartitionMerge(stream);
    Instant now = stream.now();
    Duration window = Duration.ofSeconds(10);
    for (Instant from = after;
        found.isEmpty() && from.isBefore(now);
        window = window.multipliedBy(2)) {
      Instant to = Comparators.min(from.plus(window), now);
      merge.read(
          from,
          to,
          (watermark, records) ->
              records.stream()
                  .filter(record -> found.isEmpty() && router.carries(record))
                  .findFirst()
                  .ifPresent(found::add));
      from = to;
    }
    return found.stream()
        .findFirst()
        .map(record -> record.table() + " was changed at " + record.at());
  }
}
