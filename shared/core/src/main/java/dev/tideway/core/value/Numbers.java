package dev.tideway.core.value;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.collect.ImmutableSet;
import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;

/** Conversions between kinds of number that refuse to round. */
public final class Numbers {
  /** The widest decimal that any database holds is PostgreSQL's. */
  public static final int MAX_INTEGER_DIGITS = 131_072;

  public static final int MAX_SCALE = 16_383;

  private static final ImmutableSet<String> NOT_FINITE =
      ImmutableSet.of("NaN", "Infinity", "-Infinity");

  private Numbers() {}

  static BigDecimal decimal(String text) throws ValueException {
    checkArgument(text.length() <= MAX_INTEGER_DIGITS + MAX_SCALE + 2);
    return requireDigits(new BigDecimal(text), MAX_INTEGER_DIGITS, MAX_SCALE);
  }

  /** Returns the same number with at most {@code scale} places. */
  @CanIgnoreReturnValue
  public static BigDecimal requireDigits(BigDecimal value, int integerDigits, int scale)
      throws ValueException {
    BigDecimal exact =
        value.scale() > scale || value.signum() == 0 ? value.stripTrailingZeros() : value;
    if (exact.signum() == 0) {
      return value.scale() >= 0 && value.scale() <= scale ? value : BigDecimal.ZERO;
    }
    if (exact.scale() > scale) {
      throw ValueException.of(
          value, "has " + exact.scale() + " decimal places, but the column keeps " + scale);
    }
    if ((long) exact.precision() - exact.scale() > integerDigits) {
      throw ValueException.of(
          value,
          "has more than the " + integerDigits + " digits before the point that the column keeps");
    }
    return exact;
  }

  static long exactLong(BigDecimal value) throws ValueException {
    try {
      return value.longValueExact();
    } catch (ArithmeticException e) {
      throw ValueException.of(value, "is not a whole number of 64 bits");
    }
  }

  static double exactDouble(String text) throws ValueException {
    if (NOT_FINITE.contains(text)) {
      return Double.parseDouble(text);
    }
    double value = exactDouble(decimal(text));
    return value == 0 && text.startsWith("-") ? -0.0 : value;
  }

  /** The double whose shortest digits are this number. */
  static double exactDouble(BigDecimal value) throws ValueException {
    double nearest = value.doubleValue();
    if (!Double.isFinite(nearest) || finiteDecimal(nearest).compareTo(value) != 0) {
      throw ValueException.of(value, "would be rounded in a 64-bit float");
    }
    return nearest;
  }

  /** The float that is this double, or that prints as it. */
  static float exactFloat(double value) throws ValueException {
    return (float) value == value ? (float) value : narrow(value);
  }

  /** The inverse of {@link #widen}. */
  static float narrow(double value) throws ValueException {
    if (!Double.isNaN(value) && widen((float) value) != value) {
      throw ValueException.of(value, "would be rounded in a 32-bit float");
    }
    return (float) value;
  }

  /** Through the shortest digits, so that 45.56 stays 45.56. */
  static double widen(float value) {
    return Double.parseDouble(Float.toString(value));
  }

  static BigDecimal finiteDecimal(double value) throws ValueException {
    if (!Double.isFinite(value)) {
      throw ValueException.of(value, "is not a finite number");
    }
    return BigDecimal.valueOf(value);
  }
}
