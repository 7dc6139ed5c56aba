package dev.tideway.core.rows;

import dev.tideway.core.schema.SpannerColumn;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Wire values for some of a Spanner table's columns. */
public final class SpannerRow {
  /**
   * The columns, which many rows share.
   *
   * @param rekeyed whether a transformer chose part of the key, so that two rows might share it
   */
  public record Shape(List<SpannerColumn> columns, boolean rekeyed) {}

  private final Shape shape;
  private final @Nullable Object[] wire;

  SpannerRow(Shape shape, @Nullable Object[] wire) {
    this.shape = shape;
    this.wire = wire;
  }

  public Shape shape() {
    return shape;
  }

  public @Nullable Object[] wire() {
    return wire;
  }
}
