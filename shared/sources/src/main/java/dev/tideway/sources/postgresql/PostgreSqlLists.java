package dev.tideway.sources.postgresql;

import static java.util.stream.Collectors.joining;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import com.google.common.collect.ImmutableMap;
import dev.tideway.core.value.Capacity;
import dev.tideway.core.value.Codec;
import dev.tideway.core.value.OddValue;
import dev.tideway.core.value.ValueException;
import dev.tideway.core.value.ValueKind;
import dev.tideway.sources.jdbc.JdbcType;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.StringJoiner;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The types whose text is also a list, and so goes into an ARRAY: arrays, bit strings and shapes.
 */
final class PostgreSqlLists {
  private static final Pattern ESCAPE = Pattern.compile("\\\\(.)", Pattern.DOTALL);

  /** Only these surround an element. Other white space is part of it. */
  private static final CharMatcher SPACES = CharMatcher.anyOf(" \t\n\r\f");

  private static final Splitter COORDINATES =
      Splitter.on(CharMatcher.anyOf("()[]{}<>,")).omitEmptyStrings();
  private static final ImmutableMap<String, Integer> FIXED_SHAPES =
      ImmutableMap.of("point", 2, "line", 3, "circle", 3, "lseg", 4, "box", 4);

  private PostgreSqlLists() {}

  static JdbcType array(JdbcType text, TextForm element, String delimiter) {
    Pattern item =
        Pattern.compile(
            "\"((?:[^\"\\\\]++|\\\\.)*+)\"|([^{}\"\\s"
                + Pattern.quote(delimiter)
                + "][^{}"
                + Pattern.quote(delimiter)
                + "]*+)",
            Pattern.DOTALL);
    Codec.Step split =
        value -> {
          String literal = (String) value;
          if (!literal.startsWith("{") || literal.startsWith("{{")) {
            throw ValueException.of(
                literal,
                "has several dimensions or does not start at 1, which an ARRAY would lose; a STRING column would hold it");
          }
          return elements(item, literal, element);
        };
    Codec.Step join =
        list -> {
          StringJoiner literal = new StringJoiner(delimiter, "{", "}");
          for (Object value : (List<?>) list) {
            literal.add(
                value == null
                    ? "NULL"
                    : '"'
                        + element
                            .literal()
                            .apply(element.type().fit(value))
                            .replace("\\", "\\\\")
                            .replace("\"", "\\\"")
                        + '"');
          }
          return literal.toString();
        };
    return text.listing(element.type(), new Codec(split, join))
        .fitting(value -> {
          // The server would round or cut an element as it does a column.
          if (element.type().capacity().equals(Capacity.ANY)) {
            return text.fit(value);
          }
          String literal = (String) text.fit(value);
          for (Object each :
              elements(item, literal.substring(Math.max(0, literal.indexOf('{'))), element)) {
            if (each != null && !(each instanceof OddValue)) {
              element.type().fit(each);
            }
          }
          return literal;
        });
  }

  private static List<@Nullable Object> elements(Pattern item, String literal, TextForm element)
      throws ValueException {
    List<@Nullable Object> values = new ArrayList<>();
    try {
      for (Matcher found = item.matcher(literal); found.find(); ) {
        String bare = found.group(2);
        values.add(
            bare == null
                ? element.parse().apply(ESCAPE.matcher(found.group(1)).replaceAll("$1"))
                : SPACES.trimFrom(bare).equalsIgnoreCase("NULL")
                    ? null
                    : element.parse().apply(SPACES.trimFrom(bare)));
      }
    } catch (IllegalArgumentException | IndexOutOfBoundsException e) {
      throw ValueException.of(literal, "is not an array of the column's type");
    }
    return values;
  }

  static JdbcType bits(JdbcType text, JdbcType bool) {
    return text.listing(
        bool,
        new Codec(
            value -> ((String) value).chars().mapToObj(bit -> bit == '1').toList(),
            list ->
                withoutNulls(list).stream()
                    .map(bit -> (Boolean) bit ? "1" : "0")
                    .collect(joining())));
  }

  /** The list is the coordinates, in the order of the text. */
  static JdbcType shape(JdbcType text, String shape, JdbcType number) {
    return text.listing(
        number,
        new Codec(
            value -> {
              if (shape.equals("path") && ((String) value).startsWith("(")) {
                throw ValueException.of(
                    value,
                    "is a closed path, which an ARRAY would lose; a STRING column would hold it");
              }
              return COORDINATES.splitToStream((String) value).map(Double::valueOf).toList();
            },
            list -> {
              List<String> numbers = withoutNulls(list).stream().map(ValueKind::format).toList();
              if (numbers.size()
                  != FIXED_SHAPES.getOrDefault(shape, Math.max(2, numbers.size() / 2 * 2))) {
                throw new ValueException(numbers.size() + " numbers are no " + shape);
              }
              String flat = String.join(",", numbers);
              return switch (shape) {
                case "line" -> "{" + flat + "}";
                case "path" -> "[" + flat + "]";
                default -> flat;
              };
            }));
  }

  private static List<?> withoutNulls(Object list) throws ValueException {
    if (((List<?>) list).stream().anyMatch(Objects::isNull)) {
      throw new ValueException("the array has a NULL, which the column's type cannot hold");
    }
    return (List<?>) list;
  }
}
