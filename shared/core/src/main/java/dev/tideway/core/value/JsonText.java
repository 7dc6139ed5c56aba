package dev.tideway.core.value;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import java.io.EOFException;
import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Checks on JSON text, for stores that would otherwise normalise part of it away. */
public final class JsonText {
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Numbers.MAX_INTEGER_DIGITS)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .build();
  private static final int MAX_SAFE_DIGITS = 15;

  private JsonText() {}

  /** Refuses a repeated member name, of which a store keeps only one. */
  public static void requireDistinctMembers(String json) throws ValueException {
    check(json, false);
  }

  /** Also refuses a number that neither a 64-bit integer nor a double holds. */
  public static void requireMachineNumbers(String json) throws ValueException {
    check(json, true);
  }

  private static void check(String json, boolean numbers) throws ValueException {
    try (JsonParser parser = FACTORY.createParser(json)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (numbers && token.isNumeric() && !holdsExactly(parser, token)) {
          throw ValueException.of("the JSON number " + parser.getText(), "would be rounded");
        }
      }
    } catch (IOException e) {
      throw new ValueException(
          "the JSON cannot be kept as it is: "
              + (e instanceof JsonProcessingException invalid
                  ? invalid.getOriginalMessage()
                  : e.getMessage()));
    }
  }

  private static boolean holdsExactly(JsonParser parser, JsonToken token) throws IOException {
    if (token == JsonToken.VALUE_NUMBER_INT) {
      if (parser.getTextLength() <= MAX_SAFE_DIGITS) {
        return true;
      }
      BigInteger whole = parser.getBigIntegerValue();
      if (whole.bitLength() <= (whole.signum() < 0 ? 63 : 64)) {
        return true;
      }
    }
    try {
      // Stores print a double with its shortest digits, so only those come back.
      BigDecimal number = new BigDecimal(parser.getText());
      return Numbers.finiteDecimal(number.doubleValue()).compareTo(number) == 0;
    } catch (ValueException | NumberFormatException e) {
      return false;
    }
  }

  /**
   * A value that is equal for texts that differ only in spacing, member order or how numbers are
   * written.
   */
  static Object meaning(String json) {
    try (JsonParser parser = FACTORY.createParser(json)) {
      parser.nextToken();
      return meaning(parser);
    } catch (IOException | NumberFormatException e) {
      return json;
    }
  }

  private static Object meaning(JsonParser parser) throws IOException {
    JsonToken token = parser.currentToken();
    if (token == null) {
      throw new EOFException();
    }
    if (token == JsonToken.START_OBJECT) {
      Map<String, Object> members = new TreeMap<>();
      for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
        parser.nextToken();
        members.put(name, meaning(parser));
      }
      return members;
    }
    if (token == JsonToken.START_ARRAY) {
      List<Object> items = new ArrayList<>();
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        items.add(meaning(parser));
      }
      return items;
    }
    if (token.isNumeric()) {
      return new BigDecimal(parser.getText()).stripTrailingZeros();
    }
    return token == JsonToken.VALUE_STRING ? List.of(token, parser.getText()) : token;
  }
}
