package dev.tideway.sources;

import dev.tideway.core.schema.SourceType;
import dev.tideway.core.schema.SpannerColumn;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.Rendering;
import dev.tideway.core.value.SpannerType;
import dev.tideway.core.value.ValueKind;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * A type that is built from the facts that the jobs ask about. Each method that gives a type gives
 * a new one.
 *
 * @param <T> the subclass, which adds how its database reads and writes a value
 */
public abstract class DescribedType<T extends DescribedType<T>> implements SourceType, Cloneable {
  private final Class<T> self;
  private final ValueKind kind;
  private Rendering rendering;
  private Capacity capacity = Capacity.ANY;
  private Optional<Codec> asBytes = Optional.empty();
  private Optional<SpannerType> customaryType = Optional.empty();

  protected DescribedType(Class<T> self, ValueKind kind) {
    this.self = self;
    this.kind = kind;
    this.rendering = Rendering.usualFor(kind);
  }

  public final T renderedAs(Rendering form) {
    return describing(type -> type.rendering = form);
  }

  public final T holding(long size, int places) {
    return describing(type -> type.capacity = new Capacity(size, places));
  }

  /** How a value goes into BYTES, when it has a binary form of its own. */
  public final T inBytesAs(Codec codec) {
    return describing(type -> type.asBytes = Optional.of(codec));
  }

  public final T customarily(SpannerType target) {
    return describing(type -> type.customaryType = Optional.of(target));
  }

  private T describing(Consumer<DescribedType<T>> change) {
    return with(change);
  }

  /** A changed copy. */
  protected final T with(Consumer<? super T> change) {
    try {
      T copy = self.cast(super.clone());
      change.accept(copy);
      return copy;
    } catch (CloneNotSupportedException e) {
      throw new AssertionError(e);
    }
  }

  @Override
  public final ValueKind kind() {
    return kind;
  }

  @Override
  public final Rendering rendering() {
    return rendering;
  }

  @Override
  public final Capacity capacity() {
    return capacity;
  }

  @Override
  public final Optional<SpannerType> customaryType() {
    return customaryType;
  }

  @Override
  public Optional<Codec> codecTo(SpannerColumn column) {
    return asBytes
        .filter(_ -> column.type() == SpannerType.BYTES)
        .or(() -> SourceType.super.codecTo(column));
  }
}
