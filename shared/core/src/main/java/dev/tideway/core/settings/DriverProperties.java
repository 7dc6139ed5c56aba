package dev.tideway.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import com.google.common.base.Strings;
import com.google.common.collect.Maps;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A driver's properties, as a URL or a connection file spells them. */
final class DriverProperties {
  private static final Pattern SECRET_NAME = Pattern.compile("(?i).*(password|secret|token)\\d*");

  private DriverProperties() {}

  /** What follows the question mark of a URL. Empty if malformed. */
  static Optional<Map<String, String>> ofQuery(String query) {
    return pairs(query, "&").map(pairs -> Maps.transformValues(pairs, DriverProperties::decode));
  }

  /**
   * The copy template separates them as in a URL, though a plus sign is rarely meant as a space.
   * The reverse one has a pair a line. Empty if malformed.
   */
  static Optional<Map<String, String>> ofEntry(String text) {
    return text.strip().lines().count() > 1
        ? pairs(text, "\\R")
        : ofQuery(text.replace("+", "%2B"));
  }

  /** With the passwords that name a secret fetched. */
  static Map<String, String> revealed(Map<String, String> properties, Vault vault) {
    Map<String, String> revealed = new LinkedHashMap<>(properties);
    revealed.replaceAll((name, value) ->
        SECRET_NAME.matcher(name).matches() && Vault.isSecretName(value)
            ? vault.reveal(value).get()
            : value);
    return revealed;
  }

  private static Optional<Map<String, String>> pairs(String text, String separator) {
    Map<String, String> properties = new LinkedHashMap<>();
    for (String pair : Splitter.onPattern(separator).trimResults().omitEmptyStrings().split(text)) {
      List<String> sides = Splitter.on('=').limit(2).trimResults().splitToList(pair);
      if (!pair.startsWith("#")) {
        if (sides.size() < 2) {
          return Optional.empty();
        }
        properties.put(sides.getFirst(), sides.get(1));
      }
    }
    return Optional.of(properties);
  }

  /** As drivers decode a URL's values. A stray percent sign stands for itself. */
  static String decode(@Nullable String text) {
    return URLDecoder.decode(
        Strings.nullToEmpty(text).replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
