package dev.tideway.core.settings;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.primitives.Ints;
import dev.tideway.core.store.FileStore;
import java.nio.file.Path;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * One named setting.
 *
 * @param parser throws {@link IllegalArgumentException} with what a valid value looks like
 */
public record Setting<T>(
    String name,
    List<String> aliases,
    String label,
    Function<String, T> parser,
    Optional<String> fallback,
    String description) {
  static final String FLAG = "true|false";
  static final String PATH = "PATH";

  static Setting<String> text(String name, String label, String description) {
    return of(name, label, text -> text, description);
  }

  static Setting<String> path(String name, String description) {
    // Absolute, so that the path means the same to every process of a job.
    return of(
        name,
        PATH,
        text -> FileStore.isBucketPath(text) ? bucketPath(text) : localPath(text),
        description);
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
          Integer number = Ints.tryParse(text);
          if (number == null || number < min || number > max) {
            throw new IllegalArgumentException("a whole number from " + min + " to " + max);
          }
          return number;
        },
        description);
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
            return OffsetDateTime.parse(text.replace(' ', 'T')).toInstant();
          } catch (DateTimeParseException e) {
            throw new IllegalArgumentException(
                "a time with its zone, such as 2031-04-09T22:15:00Z", e);
          }
        },
        description);
  }

  private static <T> Setting<T> of(
      String name, String label, Function<String, T> parser, String description) {
    return new Setting<>(name, List.of(), label, parser, Optional.empty(), description);
  }

  private static String bucketPath(String text) {
    checkArgument(text.matches("gs://[^/]+(/.*)?"), "gs://BUCKET/PATH or a local path");
    return text;
  }

  private static String localPath(String text) {
    checkArgument(!text.matches("(?s)(\\w+://|jdbc:).*"), "gs://BUCKET/PATH or a local path");
    return Path.of(text).toAbsolutePath().normalize().toString();
  }

  Setting<T> alias(String... names) {
    return new Setting<>(name, List.of(names), label, parser, fallback, description);
  }

  Setting<T> orElse(String value) {
    return new Setting<>(name, aliases, label, parser, Optional.of(value), description);
  }

  <R> Setting<R> map(Function<T, R> next) {
    return new Setting<>(name, aliases, label, parser.andThen(next), fallback, description);
  }

  public boolean isFlag() {
    return label.equals(FLAG);
  }

  public boolean isPath() {
    return label.equals(PATH);
  }

  /** The name, then its aliases. */
  public List<String> spellings() {
    return Stream.concat(Stream.of(name), aliases.stream()).toList();
  }
}
