package dev.tideway.core.settings;

import static com.google.common.base.Preconditions.checkArgument;
import static java.util.stream.Collectors.joining;

import com.google.common.base.Splitter;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.format.ResolverStyle;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One named setting.
 *
 * @param tidier gives the form in which a value is kept
 * @param parser reads that form. Both throw {@link IllegalArgumentException} with what a valid
 *     value looks like
 */
public record Setting<T>(
    String name,
    List<String> aliases,
    String label,
    UnaryOperator<String> tidier,
    Function<String, T> parser,
    Optional<String> fallback,
    String description) {
  private static final String FLAG = "true|false";
  private static final String PATH = "PATH";
  private static final String PATHS = "PATH,PATH";
  private static final Splitter COMMAS = Splitter.on(',').trimResults().omitEmptyStrings();

  /** With an offset as in +05:30, +0530 or +05. */
  private static final DateTimeFormatter TIME =
      new DateTimeFormatterBuilder()
          .parseCaseInsensitive()
          .append(DateTimeFormatter.ISO_LOCAL_DATE_TIME)
          .appendPattern("[XXX][X]")
          .toFormatter(Locale.ROOT)
          .withResolverStyle(ResolverStyle.STRICT);

  static Setting<String> text(String name, String label, String description) {
    return of(name, label, text -> text, description);
  }

  /** Text in which even surrounding spaces count. */
  static Setting<String> verbatim(String name, String description) {
    return text(name, "TEXT", description).tidying(text -> text);
  }

  static Setting<String> path(String name, String description) {
    return text(name, PATH, description).tidying(Setting::absolute);
  }

  static Setting<List<String>> paths(String name, String description) {
    return text(name, PATHS, description).map(COMMAS::splitToList).passing(item -> false);
  }

  static Setting<String> matching(String name, String regex, String expected, String description) {
    return of(
        name,
        "NAME",
        text -> {
          checkArgument(text.matches(regex), expected);
          return text;
        },
        description);
  }

  static Setting<Boolean> flag(String name, String description) {
    return choice(name, List.of("true", "false"), description)
        .map(Boolean::parseBoolean)
        .orElse("false");
  }

  static Setting<Integer> number(String name, int min, int max, String description) {
    return of(
        name,
        "N",
        text -> {
          return wholeNumber(text, min, max)
              .orElseThrow(
                  () -> new IllegalArgumentException("a whole number from " + min + " to " + max));
        },
        description);
  }

  /** Programs that write JSON may spell 4 as 4.0, and 1000 as 1e3. */
  static Optional<Integer> wholeNumber(String text, int min, int max) {
    return Optional.of(text)
        .filter(given -> given.matches("[+-]?\\d{1,10}(\\.\\d{1,20})?([eE][+-]?\\d{1,2})?"))
        .map(BigDecimal::new)
        .filter(number -> number.compareTo(BigDecimal.valueOf(number.intValue())) == 0)
        .map(BigDecimal::intValue)
        .filter(number -> number >= min && number <= max);
  }

  static Setting<String> choice(String name, List<String> choices, String description) {
    return of(
        name,
        String.join("|", choices),
        text ->
            choices.stream()
                .filter(text::equalsIgnoreCase)
                .findFirst()
                .orElseThrow(
                    () -> new IllegalArgumentException("one of " + String.join(", ", choices))),
        description);
  }

  static Setting<Instant> timestamp(String name, String description) {
    return of(
        name,
        "TIME",
        text -> {
          try {
            return OffsetDateTime.parse(text.replace(' ', 'T'), TIME).toInstant();
          } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                "a time with its zone, such as 2031-04-09T22:15:00Z", e);
          }
        },
        description);
  }

  private static <T> Setting<T> of(
      String name, String label, Function<String, T> parser, String description) {
    return new Setting<>(
        name, List.of(), label, String::strip, parser, Optional.empty(), description);
  }

  /** So that the path means the same to every process of a job. */
  private static String absolute(String given) {
    String text = given.strip();
    if (text.matches("gs://[^/]+(/.*)?")) {
      return text;
    }
    checkArgument(!text.matches("(?si).*(\\w://|jdbc:).*"), "gs://BUCKET/PATH or a local path");
    return Path.of(text).toAbsolutePath().normalize().toString();
  }

  /** For a path or a list of them: what is no path, and stays as it is. */
  Setting<T> passing(Predicate<String> other) {
    UnaryOperator<String> one = item -> other.test(item) ? item : absolute(item);
    return tidying(text ->
        label.equals(PATHS)
            ? COMMAS.splitToStream(text).map(one).collect(joining(","))
            : one.apply(text.strip()));
  }

  private Setting<T> tidying(UnaryOperator<String> next) {
    return new Setting<>(name, aliases, label, next, parser, fallback, description);
  }

  Setting<T> alias(String... names) {
    return new Setting<>(name, List.of(names), label, tidier, parser, fallback, description);
  }

  Setting<T> labelled(String other) {
    return new Setting<>(name, aliases, other, tidier, parser, fallback, description);
  }

  Setting<T> orElse(String value) {
    return new Setting<>(name, aliases, label, tidier, parser, Optional.of(value), description);
  }

  <R> Setting<R> map(Function<T, R> next) {
    return new Setting<>(name, aliases, label, tidier, parser.andThen(next), fallback, description);
  }

  public boolean isFlag() {
    return label.equals(FLAG);
  }

  boolean isPath() {
    return label.startsWith(PATH);
  }

  /** The name, then its aliases. */
  public List<String> spellings() {
    return Stream.concat(Stream.of(name), aliases.stream()).toList();
  }
}
