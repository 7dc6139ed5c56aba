package dev.tideway.sources.jdbc;

import static com.google.common.base.Preconditions.checkArgument;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.tideway.core.value.TimeText;
import dev.tideway.core.value.ValueException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Works out the value of the SQL that a reverse transformer returns. The template pasted it into a
 * statement; here it never reaches the database. A value is null, a String, a BigDecimal, a Boolean
 * or bytes.
 */
final class SqlFragment {
  private static final int MAX_DEPTH = 20;
  private static final Pattern NUMBER =
      Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,5})?");
  private static final Pattern RADIX =
      Pattern.compile("(?i)([xb])'(\\p{XDigit}*)'|0(x)(\\p{XDigit}+)");
  private static final Pattern PREFIX =
      Pattern.compile("(?i)(n|e|_utf8\\w*|date|time|timestamp|timestamptz|interval)\\s*(?=')");
  private static final Pattern WORD = Pattern.compile("[A-Za-z_]\\w*");

  /** Without a length or a precision, which would cut or round. */
  private static final Pattern TYPE =
      Pattern.compile("(?i)[a-z_]\\w*( with(out)? time zone| precision| varying)?(\\[])?");

  private final String text;
  private final boolean backslashEscapes;
  private int at;

  private SqlFragment(String text, boolean backslashEscapes) {
    this.text = text;
    this.backslashEscapes = backslashEscapes;
  }

  static @Nullable Object evaluate(String text, boolean backslashEscapes) throws ValueException {
    SqlFragment fragment = new SqlFragment(text, backslashEscapes);
    try {
      Object value = fragment.expression(0);
      checkArgument(text.substring(fragment.at).isBlank());
      return value;
    } catch (IllegalArgumentException
        | IndexOutOfBoundsException
        | ClassCastException
        | DateTimeException e) {
      throw ValueException.of(
          text,
          "is not SQL that Tideway evaluates. Return a literal, such as 'text', 42, NULL or X'00ff'");
    }
  }

  private @Nullable Object expression(int depth) {
    checkArgument(depth < MAX_DEPTH);
    Object value = term(depth);
    while (take("::")) {
      value = cast(value);
    }
    return !backslashEscapes && take("||")
        ? call("concat", Arrays.asList(value, expression(depth + 1)))
        : value;
  }

  private @Nullable Object term(int depth) {
    Optional<MatchResult> radix = take(RADIX);
    if (radix.isPresent()) {
      String digits = requireNonNullElse(radix.get().group(2), radix.get().group(4));
      return "b".equalsIgnoreCase(radix.get().group(1))
          ? (backslashEscapes ? new BigDecimal(new BigInteger(digits, 2)) : digits)
          : hex(digits);
    }
    Optional<MatchResult> number = take(NUMBER);
    if (number.isPresent()) {
      return new BigDecimal(number.get().group());
    }
    boolean escapes =
        take(PREFIX).filter(prefix -> prefix.group(1).equalsIgnoreCase("e")).isPresent()
            || backslashEscapes;
    if (take("'") || (backslashEscapes && take("\""))) {
      return string(text.charAt(at - 1), escapes);
    }
    String word = take(WORD).map(found -> Ascii.toLowerCase(found.group())).orElse("");
    if (!take("(")) {
      checkArgument(Set.of("null", "true", "false").contains(word));
      return word.equals("null") ? null : word.equals("true");
    }
    List<@Nullable Object> arguments = new ArrayList<>();
    do {
      arguments.add(expression(depth + 1));
    } while (take(","));
    if (word.equals("cast")) {
      checkArgument(take(WORD).filter(as -> as.group().equalsIgnoreCase("as")).isPresent());
      arguments.set(0, cast(arguments.get(0)));
    }
    checkArgument(take(")"));
    return call(word, arguments);
  }

  /** The column's own type decides how the value is read. */
  private @Nullable Object cast(@Nullable Object value) {
    checkArgument(take(TYPE).isPresent());
    return value;
  }

  private static @Nullable Object call(String function, List<@Nullable Object> arguments) {
    Object first = arguments.get(0);
    if (first == null || arguments.contains(null)) {
      checkArgument(arguments.size() == 1);
      return null;
    }
    return switch (function + "/" + (function.equals("concat") ? "" : arguments.size())) {
      case "/1", "cast/1" -> first;
      case "binary/1" -> first instanceof String plain ? plain.getBytes(UTF_8) : (byte[]) first;
      case "to_date/2", "to_timestamp/2" -> {
        checkArgument(
            String.valueOf(arguments.get(1)).matches("(?i)YYYY-MM-DD( HH24:MI:SS(\\.FF\\d?)?)?"));
        yield (String) first;
      }
      case "unhex/1", "hextoraw/1" -> hex((String) first);
      case "from_base64/1" -> base64((String) first);
      case "decode/2" -> {
        checkArgument(Set.of("hex", "base64").contains(arguments.get(1)));
        yield "hex".equals(arguments.get(1)) ? hex((String) first) : base64((String) first);
      }
      case "concat/" ->
          arguments.stream()
              .map(part ->
                  part instanceof BigDecimal number ? number.toPlainString() : (String) part)
              .collect(joining());
      case "convert_tz/3" ->
          TimeText.sql(
              LocalDateTime.parse(((String) first).replace(' ', 'T').replaceFirst("Z$", ""))
                  .atZone(zone(arguments.get(1)))
                  .withZoneSameInstant(zone(arguments.get(2)))
                  .toLocalDateTime()
                  .toInstant(ZoneOffset.UTC));
      default -> throw new IllegalArgumentException(function);
    };
  }

  private static ZoneId zone(@Nullable Object name) {
    return ZoneId.of(String.valueOf(name).replaceFirst("^([+-])(\\d:)", "$10$2"));
  }

  private static byte[] hex(String digits) {
    return HexFormat.of().parseHex(digits.length() % 2 == 0 ? digits : "0" + digits);
  }

  private static byte[] base64(String digits) {
    return Base64.getDecoder().decode(CharMatcher.whitespace().removeFrom(digits));
  }

  private String string(char quote, boolean escapes) {
    StringBuilder value = new StringBuilder();
    while (true) {
      char next = text.charAt(at++);
      if (next == quote && (at == text.length() || text.charAt(at) != quote)) {
        return value.toString();
      }
      value.append(
          next == quote
              ? text.charAt(at++)
              : next == '\\' && escapes ? escaped(text.charAt(at++)) : next);
    }
  }

  private char escaped(char letter) {
    int known = (backslashEscapes ? "bnrt0Z" : "bnrtf").indexOf(letter);
    if (known >= 0) {
      return (backslashEscapes ? "\b\n\r\t\0\032" : "\b\n\r\t\f").charAt(known);
    }
    // Numeric escapes in PostgreSQL, and those of patterns in MySQL, mean something else.
    checkArgument((backslashEscapes ? "%_" : "01234567xuU").indexOf(letter) < 0);
    return letter;
  }

  private boolean take(String symbol) {
    skipSpaces();
    boolean found = text.startsWith(symbol, at);
    at += found ? symbol.length() : 0;
    return found;
  }

  private Optional<MatchResult> take(Pattern token) {
    skipSpaces();
    Matcher matcher = token.matcher(text).region(at, text.length());
    if (!matcher.lookingAt()) {
      return Optional.empty();
    }
    at = matcher.end();
    return Optional.of(matcher);
  }

  private void skipSpaces() {
    while (at < text.length() && Character.isWhitespace(text.charAt(at))) {
      at++;
    }
  }
}
