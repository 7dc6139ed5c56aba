package dev.tideway.core;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.JsonNodeFeature;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.datatype.jsr310.JavaTimeModule;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Optional;

/** JSON for Tideway's own records: ledger rows, requests, reports and dead letters. */
public final class Json {
  private static final ObjectMapper MAPPER =
      JsonMapper.builder(
              JsonFactory.builder()
                  .streamReadConstraints(
                      StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
                  .build())
          .enable(DeserializationFeature.FAIL_ON_TRAILING_TOKENS)
          .addModule(new JavaTimeModule())
          .disable(SerializationFeature.WRITE_DATES_AS_TIMESTAMPS)
          .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .defaultPropertyInclusion(
              JsonInclude.Value.construct(JsonInclude.Include.NON_NULL, JsonInclude.Include.ALWAYS))
          .build();

  private Json() {}

  public static String write(Object value) {
    try {
      return MAPPER.writeValueAsString(value);
    } catch (JsonProcessingException e) {
      throw new IllegalArgumentException(e);
    }
  }

  /** Adds one line to a file's content, without holding it as text first. */
  public static void writeLine(Object value, ByteArrayOutputStream lines) {
    try {
      MAPPER.writeValue(lines, value);
      lines.write('\n');
    } catch (IOException e) {
      throw new IllegalArgumentException(e);
    }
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
    } catch (JsonProcessingException e) {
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
    } catch (IOException e) {
      return Optional.empty();
    }
  }
}
