package dev.tideway.core.value;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Both directions between one kind of source value and one Spanner type. NULL never comes here. */
public record Codec(Step encode, Step decode) {
  /** One direction. It gives the same value in the other form, or refuses. */
  public interface Step {
    Object apply(Object value) throws ValueException;
  }

  public static final Codec IDENTITY = new Codec(value -> value, value -> value);

  /** This codec, with another between it and the wire. */
  public Codec then(Codec next) {
    return new Codec(
        value -> next.encode.apply(encode.apply(value)),
        wire -> decode.apply(next.decode.apply(wire)));
  }

  /** The same codec, for each element of a list. */
  public Codec forEachElement() {
    return new Codec(list -> each(encode, list), list -> each(decode, list));
  }

  private static Object each(Step step, Object list) throws ValueException {
    List<@Nullable Object> converted = new ArrayList<>();
    for (Object element : (List<?>) list) {
      converted.add(element == null ? null : step.apply(element));
    }
    return converted;
  }

  public @Nullable Object toWire(@Nullable Object value) throws ValueException {
    if (value instanceof Garbled garbled) {
      throw ValueException.of(garbled, "is not valid text in " + garbled.characterSet());
    }
    return value == null ? null : encode.apply(value);
  }

  public @Nullable Object fromWire(@Nullable Object wire) throws ValueException {
    return wire == null ? null : decode.apply(wire);
  }
}
