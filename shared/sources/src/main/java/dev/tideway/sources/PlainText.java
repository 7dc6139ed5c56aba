package dev.tideway.sources;

import dev.tideway.core.schema.SourceType;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import java.util.Base64;

/** A value's text as a change record has it: that of a STRING column, but with bytes in base64. */
public final class PlainText {
  private PlainText() {}

  public static String of(Object value) {
    return value instanceof byte[] bytes
        ? Base64.getEncoder().encodeToString(bytes)
        : ValueKind.format(value);
  }

  public static Object parse(SourceType type, String text) throws ValueException {
    if (type.kind() != ValueKind.BYTES) {
      return type.parse(text);
    }
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException e) {
      throw ValueException.of("'" + text + "'", "is not base64");
    }
  }
}
