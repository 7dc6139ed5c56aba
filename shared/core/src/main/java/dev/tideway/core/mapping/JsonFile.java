package dev.tideway.core.mapping;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.annotation.JsonSetter;
import com.fasterxml.jackson.annotation.Nulls;
import com.google.common.base.Throwables;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.util.Objects;
import java.util.Optional;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.TokenStreamLocation;
import tools.jackson.core.exc.JacksonIOException;
import tools.jackson.core.exc.StreamConstraintsException;
import tools.jackson.core.exc.UnexpectedEndOfInputException;
import tools.jackson.core.json.JsonReadFeature;
import tools.jackson.databind.DatabindException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.ObjectMapper;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.exc.UnrecognizedPropertyException;
import tools.jackson.databind.json.JsonMapper;

/**
 * Reads a user's mapping file. What the type does not name is skipped without being kept, as
 * session files are large.
 */
final class JsonFile {
  private static final int MAX_BYTES = 256 << 20;
  private static final ObjectMapper MAPPER =
      JsonMapper.builder()
          .enable(
              JsonReadFeature.ALLOW_JAVA_COMMENTS,
              JsonReadFeature.ALLOW_YAML_COMMENTS,
              JsonReadFeature.ALLOW_TRAILING_COMMA,
              JsonReadFeature.ALLOW_SINGLE_QUOTES,
              JsonReadFeature.ALLOW_UNQUOTED_PROPERTY_NAMES)
          .enable(MapperFeature.ACCEPT_CASE_INSENSITIVE_PROPERTIES)
          .enable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
          .disable(DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .changeDefaultNullHandling(_ -> JsonSetter.Value.forContentNulls(Nulls.SKIP))
          .build();

  private JsonFile() {}

  static <T> T read(FileStore files, String path, Class<T> type) {
    return read(
        files,
        path,
        type,
        MAPPER.reader().without(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES));
  }

  /** For a file in which a misspelt member would go unnoticed. */
  static <T> T readStrictly(FileStore files, String path, Class<T> type) {
    return read(files, path, type, MAPPER.reader());
  }

  private static <T> T read(FileStore files, String path, Class<T> type, ObjectReader reader) {
    try {
      return Optional.ofNullable(reader.forType(type).<T>readValue(files.require(path, MAX_BYTES)))
          .orElseThrow(
              () -> new PreflightException(path + ", line 1: expected an object in braces."));
    } catch (JacksonIOException e) {
      throw new PreflightException(path + " is not Unicode text. Save it as UTF-8.");
    } catch (JacksonException e) {
      TokenStreamLocation place = e.getLocation();
      throw new PreflightException(
          "%s, line %d: %s"
              .formatted(path, place == null ? 1 : Math.max(1, place.getLineNr()), cause(e)));
    }
  }

  private static String cause(JacksonException e) {
    Throwable root = Throwables.getRootCause(e);
    if (root instanceof UnexpectedEndOfInputException) {
      return "malformed JSON: the file ends before a brace, bracket or quote is closed.";
    }
    if (root instanceof StreamConstraintsException) {
      return "it nests more than 500 deep, or has a name, text or number far longer than any schema's.";
    }
    if (String.valueOf(root.getMessage()).startsWith("Invalid UTF-8")) {
      return "this is not UTF-8 text. Save the file as UTF-8.";
    }
    if (root instanceof UnrecognizedPropertyException unknown) {
      return "unknown member %s. Expected one of %s."
          .formatted(unknown.getPropertyName(), unknown.getKnownPropertyIds());
    }
    if (root instanceof DatabindException shape) {
      String where =
          shape.getPath().stream()
              .map(JacksonException.Reference::getPropertyName)
              .filter(Objects::nonNull)
              .collect(joining("."));
      return where.isEmpty()
          ? "expected one object in braces."
          : where + " is missing, or has the wrong kind of value.";
    }
    return "malformed JSON: " + e.getOriginalMessage().lines().findFirst().orElse("") + ".";
  }
}
