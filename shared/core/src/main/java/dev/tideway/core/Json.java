package dev.tideway.core;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.io.ByteArrayOutputStream;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;

/** JSON for Tideway's own records: ledger rows, requests, reports and dead letters. */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          // Stored records keep their form: enums by name, members in order, and absent numbers as
          // zero.
          .configureForJackson2()
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .disable(DateTimeFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .changeDefaultPropertyInclusion(_ ->
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  private Json() {}

  public static String write(Object value) {
    return MAPPER.writeValueAsString(value);
  }

  /** Adds one line to a file's content, without holding it as text first. */
  public static void writeLine(Object value, ByteArrayOutputStream lines) {
    MAPPER.writeValue(lines, value);
    lines.write('\n');
  }

  public static String writeForPeople(Object value) {
    return MAPPER.valueToTree(value).toPrettyString() + "\n";
  }

  public static <T> T read(String json, Class<T> type) {
    try {
      T value = MAPPER.readValue(json, type);
      if (value != null) {
        return value;
      }
    } catch (JacksonException e) {
      // Jackson's message quotes the input, which may hold row data.
      throw new TidewayException("Cannot read a " + type.getSimpleName() + " from this JSON.");
    }
    throw new TidewayException("Expected a " + type.getSimpleName() + " but found null.");
  }

  /** With every digit of every number. Empty when the bytes are not JSON. */
  public static Optional<JsonNode> readExactly(byte[] json) {
    try {
      return Optional.of(
          MAPPER
              .reader()
              .with(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
              .without(JsonNodeFeature.STRIP_TRAILING_BIGDECIMAL_ZEROES)
              .readTree(json));
    } catch (JacksonException e) {
      return Optional.empty();
    }
  }
}
