package dev.tideway.copy;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.Collection;
import java.util.Map;
import java.util.TreeMap;

/** Rows accounted for. Read is always written + filtered + rejected. */
public record Counts(long read, long written, long filtered, long rejected) {
  public static final Counts ZERO = new Counts(0, 0, 0, 0);

  public Counts {
    checkArgument(read == written + filtered + rejected, "The counts do not add up");
  }

  Counts plus(Counts other) {
    return new Counts(
        read + other.read,
        written + other.written,
        filtered + other.filtered,
        rejected + other.rejected);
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
