package dev.tideway.verify;

/**
 * How Spanner differs from the source.
 *
 * @param equal rows that both sides have with the same values
 * @param missing rows that only the source has
 * @param extra rows that only Spanner has
 * @param different rows whose values differ
 */
public record Differences(long equal, long missing, long extra, long different) {
  public static final Differences NONE = new Differences(0, 0, 0, 0);

  public Differences plus(Differences other) {
    return new Differences(
        equal + other.equal,
        missing + other.missing,
        extra + other.extra,
        different + other.different);
  }

  public boolean isClean() {
    return missing + extra + different == 0;
  }
}
