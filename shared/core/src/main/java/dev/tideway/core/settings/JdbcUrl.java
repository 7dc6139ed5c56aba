package dev.tideway.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.Strings;
import dev.tideway.core.PreflightException;
import java.net.URLDecoder;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A jdbc: URL in the place of a connection file. Errors never quote it, as it may hold a password.
 */
final class JdbcUrl {
  private static final Pattern SCHEME = Pattern.compile("(?i)jdbc:(\\w+):.*", Pattern.DOTALL);
  private static final Pattern PARTS =
      Pattern.compile(
          "(jdbc:[\\w:]+://)(?:([^:@/?]*)(?::([^/?]*))?@)?([^/?]*)/([^?]+)(?:\\?(.*))?");
  private static final Pattern SECRET = Pattern.compile("(?i)password|pwd|secret|token|@");

  private JdbcUrl() {}

  static boolean isOne(String text) {
    return SCHEME.matcher(text).matches();
  }

  static boolean holdsSecret(String text) {
    return isOne(text) && SECRET.matcher(text).find();
  }

  static Optional<String> schemeOf(String text) {
    return Optional.of(SCHEME.matcher(text))
        .filter(Matcher::matches)
        .map(url -> Ascii.toLowerCase(url.group(1)));
  }

  static ShardConfig shard(String url, Settings settings, Vault vault) {
    Matcher parts = PARTS.matcher(url);
    if (!parts.matches() || SECRET.matcher(parts.group(4)).find()) {
      throw new PreflightException(
          "sourceConfigURL must look like jdbc:mysql://HOST:PORT/DATABASE?NAME=VALUE, with the user and password in username and password.");
    }
    if (!schemeOf(url).orElseThrow().equals(settings.sourceType())) {
      throw new PreflightException(
          "sourceConfigURL is a URL for %s, but sourceDbDialect is %s. Make them agree."
              .formatted(schemeOf(url).orElseThrow(), settings.sourceType()));
    }
    Map<String, String> properties = new LinkedHashMap<>();
    ConnectionFile.properties(Strings.nullToEmpty(parts.group(6)))
        .orElseThrow(
            () ->
                new PreflightException(
                    "What follows the ? in sourceConfigURL must be name=value pairs, separated by &."))
        .forEach((name, value) -> properties.put(name, decode(value)));
    String user = requireNonNullElse(properties.remove("user"), decode(parts.group(2)));
    String password = requireNonNullElse(properties.remove("password"), decode(parts.group(3)));
    return new ShardConfig(
        "",
        parts.group(4),
        decode(parts.group(5)),
        settings.find(SourceSettings.NAMESPACE).orElse(""),
        Optional.of(parts.group(1) + parts.group(4) + "/" + parts.group(5)),
        vault.reveal(settings.find(SourceSettings.USERNAME).orElse(user)),
        vault.reveal(settings.find(SourceSettings.PASSWORD).orElse(password)),
        properties);
  }

  /** As drivers decode a URL's values. A stray percent sign stands for itself. */
  static String decode(@Nullable String text) {
    return URLDecoder.decode(
        Strings.nullToEmpty(text).replaceAll("%(?!\\p{XDigit}{2})", "%25"), UTF_8);
  }
}
