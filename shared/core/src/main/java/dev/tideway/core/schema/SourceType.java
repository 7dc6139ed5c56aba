package dev.tideway.core.schema;

import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Codecs;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.util.Optional;

/** A source column's type, as the jobs see it. Each database adds how to read and bind it. */
public interface SourceType {
  ValueKind kind();

  default Rendering rendering() {
    return Rendering.usualFor(kind());
  }

  default Capacity capacity() {
    return Capacity.ANY;
  }

  /** Whether it holds texts equal that differ in letter case, accents or the like. */
  default boolean mergesText() {
    return false;
  }

  default boolean isReadable() {
    return true;
  }

  /** Present when the column takes no writes: why, and what to do. It follows the column's name. */
  default Optional<String> writeObstacle() {
    return Optional.empty();
  }

  /** Whether the database makes no difference between this value and NULL. */
  default boolean countsAsNull(Object value) {
    return false;
  }

  /** Whether it is a timestamp without a zone. */
  default boolean isWallClock() {
    return false;
  }

  /** Whether it is a timestamp that stores an offset, which only a STRING holds. */
  default boolean keepsOffset() {
    return false;
  }

  /** The Spanner type that such columns customarily get, though it may not hold every value. */
  default Optional<SpannerType> customaryType() {
    return Optional.empty();
  }

  /**
   * How a value is also a list.
   *
   * @param asList between the value and the list of its elements' values
   */
  record Elements(SourceType type, Codec asList) {}

  /** Present when its values can go into an ARRAY. */
  default Optional<Elements> elements() {
    return Optional.empty();
  }

  /** The text that a STRING column would hold for a value. */
  default String format(Object value) throws ValueException {
    return (String) asText().encode().apply(value);
  }

  /** The inverse of {@link #format}. */
  default Object parse(String text) throws ValueException {
    return asText().decode().apply(text);
  }

  private Codec asText() {
    return codecTo(
            new SpannerColumn(
                "", "STRING(MAX)", SpannerType.STRING, SpannerType.OTHER, true, false, ""))
        .orElseThrow();
  }

  /** Empty when its values do not go into the column, which is no ARRAY. */
  default Optional<Codec> codecTo(SpannerColumn column) {
    return Codecs.between(kind(), column.type());
  }

  /**
   * The value as the column would give it back: equal in meaning, and in the form in which it is
   * read. Refuses what the database would round, cut, pad or otherwise change without an error.
   */
  Object fit(Object value) throws ValueException;
}
