package dev.tideway.spanner.stream;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import dev.tideway.core.OutageException;
import dev.tideway.core.TidewayException;
import dev.tideway.spanner.SpannerException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;

/**
 * Reads every partition of a change stream, and gives its records in commit order.
 *
 * <p>A time is complete once every live partition's next record lies beyond it. Only that one
 * record is held per partition, so fast partitions wait and the slowest is always being read.
 */
public final class PartitionMerge {
  /** Receives all the records of one commit time, in order; none, when time has merely passed. */
  public interface Sink {
    void completed(Instant watermark, List<StreamRecord.Data> records);
  }

  /**
   * Queries run one commit tick past the window, so nothing rests on what happens at their very
   * end.
   */
  private static final Duration OVERLAP = Duration.ofNanos(1_000);

  private final ChangeStream stream;
  private Instant position = Instant.MIN;
  private Set<String> live = Set.of();
  private Set<String> justEnded = Set.of();

  public PartitionMerge(ChangeStream stream) {
    this.stream = stream;
  }

  public int partitions() {
    return live.size();
  }

  /** Delivers the records in (after, through], and ends with {@code through} as the watermark. */
  public void read(Instant after, Instant through, Sink sink) {
    boolean continues = after.equals(position);
    // After a failure nothing is known of the partitions, and the next call asks again.
    position = Instant.MIN;
    try (Window window = new Window(after, through)) {
      if (continues) {
        window.known.addAll(justEnded);
        // From after itself: a partition that ended just beyond it refuses any later start.
        window.open(live, after);
      } else {
        window.open(partitionsAt(after.plusNanos(1), through), after.plusNanos(1));
      }
      window.merge(sink);
      live = window.unfinished;
      justEnded = window.ended;
    } catch (SpannerException e) {
      if (!continues) {
        throw e;
      }
      // A partition may have ended or expired unannounced.
      throw new OutageException(TidewayException.describe(e), e);
    }
    position = through;
  }

  private Set<String> partitionsAt(Instant start, Instant end) {
    Set<String> tokens = new LinkedHashSet<>();
    try (ChangeStream.PartitionQuery query = stream.query(null, start, end)) {
      for (StreamRecord record = query.next(); record != null; record = query.next()) {
        if (record instanceof StreamRecord.Children children) {
          tokens.addAll(children.tokens());
        }
      }
    }
    if (tokens.isEmpty()) {
      throw new OutageException("The change stream named no partition at " + start + ".", null);
    }
    return tokens;
  }

  private record Head(StreamRecord record, String token) {}

  private final class Window implements AutoCloseable {
    private final Instant through;
    private final PriorityQueue<Head> heads =
        new PriorityQueue<>(Comparator.comparing(head -> head.record().at()));
    private final Map<String, ChangeStream.PartitionQuery> queries = new HashMap<>();
    private final Set<String> known = new HashSet<>();
    private final Set<String> unfinished = new LinkedHashSet<>();
    private final Set<String> ended = new HashSet<>();
    private final Set<String> announced = new HashSet<>();
    private Instant watermark;

    Window(Instant after, Instant through) {
      this.watermark = after;
      this.through = through;
    }

    /** Every parent of a merge names the child, which is read once. */
    void open(Collection<String> tokens, Instant start) {
      List<String> fresh = tokens.stream().filter(known::add).toList();
      unfinished.addAll(fresh);
      fresh.forEach(token -> queries.put(token, stream.query(token, start, through.plus(OVERLAP))));
      fresh.forEach(this::pull);
    }

    private void pull(String token) {
      StreamRecord record = requireNonNull(queries.get(token)).next();
      if (record == null) {
        // The window is over. The partition is, too, only if it named children.
        requireNonNull(queries.remove(token)).close();
      } else {
        heads.add(new Head(record, token));
      }
    }

    void merge(Sink sink) {
      List<StreamRecord.Data> records = new ArrayList<>();
      while (!heads.isEmpty()) {
        Head head = heads.remove();
        Instant at = head.record().at();
        if (head.record() instanceof StreamRecord.Data data) {
          if (at.isAfter(watermark) && !at.isAfter(through)) {
            records.add(data);
          } else if (!at.isAfter(watermark) && announced.contains(head.token())) {
            throw new IllegalStateException(
                "The change stream gave a record of "
                    + at
                    + " after it had passed "
                    + watermark
                    + ". Copy the data again, and restart replication.");
          }
        } else if (head.record() instanceof StreamRecord.Children children
            && !at.isAfter(through)) {
          handOver(head.token(), children);
        }
        pull(head.token());
        if (at.isAfter(watermark)
            && !at.isAfter(through)
            && (heads.isEmpty() || heads.element().record().at().isAfter(at))) {
          records.sort(Comparator.comparing(StreamRecord.Data::origin, Origin.ORDER));
          watermark = at;
          sink.completed(at, records);
          records = new ArrayList<>();
        }
      }
      checkState(records.isEmpty(), "Records were left behind the watermark");
      sink.completed(through, List.of());
    }

    private void handOver(String parent, StreamRecord.Children children) {
      unfinished.remove(parent);
      ended.add(parent);
      children.tokens().stream().filter(token -> !known.contains(token)).forEach(announced::add);
      open(children.tokens(), children.at());
    }

    @Override
    public void close() {
      queries.values().forEach(ChangeStream.PartitionQuery::close);
    }
  }
}
