package dev.tideway.replicate;

import com.google.common.collect.ListMultimap;
import com.google.common.collect.Multimaps;
import com.google.common.collect.Sets;
import dev.tideway.core.TidewayException;
import dev.tideway.core.source.RowException;
import dev.tideway.core.source.TimedWriter;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;

/**
 * Applies writes to a shard whose rows are independent. Only the last state of each is sent, with
 * its time.
 */
final class TimedApplier {
  private TimedApplier() {}

  /** The writes are in commit order. */
  static List<Rejection> apply(
      TimedWriter shard, List<Write> writes, Function<Write, Instant> timeOf) {
    Folding folded = new Folding(writes);
    List<Write> taken = new ArrayList<>(folded.surplus);
    List<Rejection> rejections = new ArrayList<>();
    List<Write> own;
    try {
      own = Claims.claim(shard, folded.writes, taken);
      // A batch that did not finish may have left such a row. Replay finds out whose it is.
      Set<Write> absent = Sets.newIdentityHashSet();
      absent.addAll(Claims.claim(shard, folded.fleeting, new ArrayList<>()));
      folded.fleeting.stream().filter(write -> !absent.contains(write)).forEach(taken::add);
    } catch (RowException e) {
      throw new TidewayException("The shard refuses a read by key: " + e.getMessage(), e);
    }
    taken.forEach(write -> rejections.add(new Rejection(write.change(), Claims.TAKEN, true)));
    // A row keeps its old key, and with it what only the source has, until it has the new one.
    ListMultimap<Boolean, Write> leaving = Multimaps.index(own, Rekeying::leavesValues);
    Map<Write, RowException> refused = send(shard, leaving.get(false), timeOf);
    Map<Write.SpannerRowId, RowException> homeless = new HashMap<>();
    taken.forEach(write -> homeless.put(write.spannerRow(), new RowException(Claims.TAKEN, true)));
    refused.forEach((write, objection) -> homeless.put(write.spannerRow(), objection));
    List<Write> free = new ArrayList<>();
    for (Write departure : leaving.get(true)) {
      RowException objection = homeless.get(departure.spannerRow());
      if (objection == null) {
        free.add(departure);
      } else {
        refused.put(departure, objection);
      }
    }
    refused.putAll(send(shard, free, timeOf));
    refused.forEach((write, objection) -> rejections.add(new Rejection(write, objection)));
    return rejections;
  }

  private static Map<Write, RowException> send(
      TimedWriter shard, List<Write> writes, Function<Write, Instant> timeOf) {
    Map<Write, RowException> refused = new LinkedHashMap<>();
    if (!writes.isEmpty()) {
      shard
          .write(
              writes.stream()
                  .map(write ->
                      new TimedWriter.State(
                          write.target().table, write.row(), write.isDelete(), timeOf.apply(write)))
                  .toList())
          .forEach((index, objection) -> refused.put(writes.get(index), objection));
    }
    return refused;
  }
}
