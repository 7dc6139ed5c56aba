package dev.tideway.core.value;

import com.google.common.math.IntMath;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.OffsetDateTime;

/**
 * The only place where a value is changed, and only when the user has asked for it. Halves go away
 * from zero.
 */
public final class Rounding {
  private static final int DOUBLE_DIGITS = 15;
  private static final int FLOAT_DIGITS = 6;
  private static final int NANO_DIGITS = 9;

  private Rounding() {}

  /** Whether some decimal of a source column may not fit a Spanner type as it is. */
  public static boolean mayBeNeeded(Capacity decimal, SpannerType type) {
    return switch (type) {
      case NUMERIC -> decimal.places() > Capacity.NUMERIC.places();
      case INT64 -> decimal.places() > 0;
      case FLOAT64 -> decimal.size() > DOUBLE_DIGITS;
      case FLOAT32 -> decimal.size() > FLOAT_DIGITS;
      default -> false;
    };
  }

  public static Object forSpanner(Object value, SpannerType type) throws ValueException {
    if (!(value instanceof BigDecimal decimal)) {
      return value;
    }
    return switch (type) {
      case NUMERIC -> toPlaces(decimal, Capacity.NUMERIC.places());
      case INT64 -> toPlaces(decimal, 0);
      case FLOAT64 -> Numbers.finiteDecimal(decimal.doubleValue());
      case FLOAT32 -> Numbers.finiteDecimal(Numbers.widen(decimal.floatValue()));
      default -> value;
    };
  }

  /** A decimal to so many places, or an instant to so many digits of a second. */
  public static Object toPlaces(Object value, int places) {
    return switch (value) {
      case BigDecimal decimal when decimal.scale() > places ->
          decimal.setScale(places, RoundingMode.HALF_UP);
      case OffsetDateTime time ->
          ((Instant) toPlaces(time.toInstant(), places)).atOffset(time.getOffset());
      case Instant instant when places < NANO_DIGITS -> {
        int unit = IntMath.pow(10, NANO_DIGITS - places);
        yield Instant.ofEpochSecond(
            instant.getEpochSecond(),
            (long) unit * IntMath.divide(instant.getNano(), unit, RoundingMode.HALF_UP));
      }
      default -> value;
    };
  }
}
