package dev.tideway.core.value;

/**
 * How much a source column holds.
 *
 * @param size digits of a number, characters of text, or bytes
 * @param places digits after a decimal's point, or of a second's fraction
 */
public record Capacity(long size, int places) {
  public static final int UNLIMITED = Integer.MAX_VALUE;
  public static final Capacity ANY = new Capacity(UNLIMITED, UNLIMITED);

  /** Spanner's, in GoogleSQL. */
  public static final Capacity NUMERIC = new Capacity(38, 9);

  public long wholeDigits() {
    return size - places;
  }
}
