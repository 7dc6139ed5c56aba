package dev.tideway.copy;

import static com.google.common.base.Preconditions.checkArgument;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/**
 * Rows accounted for. Read is always written + filtered + rejected.
 *
 * @param kinds how many of the rejected are of each kind, for a job that tells them apart
 */
public record Counts(
    long read,
    long written,
    long filtered,
    long rejected,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) @JsonSetter(nulls = Nulls.AS_EMPTY)
        Map<String, Long> kinds) {
  public static final Counts ZERO = new Counts(0, 0, 0, 0);

  public Counts {
    checkArgument(read == written + filtered + rejected, "The counts do not add up");
  }

  public Counts(long read, long written, long filtered, long rejected) {
    this(read, written, filtered, rejected, Map.of());
  }

  Counts plus(Counts other) {
    Map<String, Long> all = new TreeMap<>(kinds);
    other.kinds.forEach((kind, count) -> all.merge(kind, count, Long::sum));
    return new Counts(
        read + other.read,
        written + other.written,
        filtered + other.filtered,
        rejected + other.rejected,
        all);
  }

  static Counts sum(Collection<Counts> all) {
    return all.stream().reduce(ZERO, Counts::plus);
  }

  static Map<String, Counts> merge(Map<String, Counts> first, Map<String, Counts> second) {
    Map<String, Counts> merged = new TreeMap<>(first);
    second.forEach((table, counts) -> merged.merge(table, counts, Counts::plus));
    return merged;
  }
}
