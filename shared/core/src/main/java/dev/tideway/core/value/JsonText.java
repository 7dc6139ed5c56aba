package dev.tideway.core.value;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;
import tools.jackson.core.ObjectReadContext;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.json.JsonFactory;

/** Checks on JSON text, for stores that would otherwise normalise part of it away. */
public final class JsonText {
  private static final int MAX_DEPTH = 1000;
  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNumberLength(Numbers.MAX_INTEGER_DIGITS)
                  .maxNestingDepth(MAX_DEPTH)
                  .maxNameLength(Integer.MAX_VALUE)
                  .maxStringLength(Integer.MAX_VALUE)
                  .build())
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
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), json)) {
      for (JsonToken token = parser.nextToken(); token != null; token = parser.nextToken()) {
        if (numbers && token.isNumeric() && !holdsExactly(parser, token)) {
          throw ValueException.of("the JSON number " + parser.getString(), "would be rounded");
        }
      }
    } catch (JacksonException e) {
      throw new ValueException("the JSON cannot be kept as it is: " + e.getOriginalMessage());
    }
  }

  private static boolean holdsExactly(JsonParser parser, JsonToken token) {
    if (token == JsonToken.VALUE_NUMBER_INT) {
      if (parser.getStringLength() <= MAX_SAFE_DIGITS) {
        return true;
      }
      BigInteger whole = parser.getBigIntegerValue();
      if (whole.bitLength() <= (whole.signum() < 0 ? 63 : 64)) {
        return true;
      }
    }
    try {
      // Stores print a double with its shortest digits, so only those come back.
      BigDecimal number = new BigDecimal(parser.getString());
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
    try (JsonParser parser = FACTORY.createParser(ObjectReadContext.empty(), json)) {
      return parser.nextToken() == null ? json : meaning(parser);
    } catch (JacksonException | NumberFormatException e) {
      return json;
    }
  }

  private static Object meaning(JsonParser parser) {
    JsonToken token = parser.currentToken();

    if (token == JsonToken.START_OBJECT) {
      Map<String, Object> members = new TreeMap<>();
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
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
      return new BigDecimal(parser.getString()).stripTrailingZeros();
    }
    return token == JsonToken.VALUE_STRING ? List.of(token, parser.getString()) : token;
  }
}
