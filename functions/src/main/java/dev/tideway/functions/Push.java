package dev.tideway.functions;

import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Strings;
import dev.tideway.core.PreflightException;
import java.util.Base64;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Pub/Sub's push request. */
public record Push(@Nullable Message message) {
  /** Above Pub/Sub's largest message, in base64. */
  static final int MAX_BYTES = 16 << 20;

  /** Its data is base64. */
  public record Message(@Nullable String data, @Nullable Map<String, String> attributes) {}

  byte[] bytes() {
    try {
      return Base64.getDecoder()
          .decode(Strings.nullToEmpty(JsonFunction.required(message, "message").data()));
    } catch (IllegalArgumentException e) {
      throw new PreflightException("message.data is not base64.");
    }
  }

  Map<String, String> attributes() {
    return requireNonNullElse(JsonFunction.required(message, "message").attributes(), Map.of());
  }
}
