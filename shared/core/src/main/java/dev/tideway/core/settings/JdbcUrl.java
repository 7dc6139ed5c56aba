package dev.tideway.core.settings;

import static dev.tideway.core.settings.DriverProperties.decode;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Strings;
import dev.tideway.core.PreflightException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A jdbc: URL in the place of a connection file. Errors never quote it, as it may hold a password.
 */
final class JdbcUrl {
  private static final int MAX_LENGTH = 8192;

  private static final Pattern SCHEME = Pattern.compile("(?i)jdbc:(\\w+):.*", Pattern.DOTALL);

  /** jdbc:name://[user[:password]@]server/database[?a=1&b=2] */
  private static final Pattern WITH_PATH =
      Pattern.compile(
          "(jdbc:[\\w:]+://)(?:([^:@/?]*)(?::([^/?]*))?@)?([^/?;]*)/([^?;&@]+)(?:\\?(.*))?");

  /** jdbc:name://server[;a=1;b={2}] */
  private static final Pattern WITH_SEMICOLONS = Pattern.compile("(jdbc:\\w+://([^/?;@]+))(;.*)?");

  private static final Pattern PAIR =
      Pattern.compile(
          "\\G;+\\s*(?:([^=;]+?)\\s*=\\s*(?:\\{((?:[^}]|\\}\\})*+)\\}\\s*|([^;{]*?))\\s*(?=;|$)|$)");

  /** jdbc:name:kind:[user/password]@address[?a=1&b=2] */
  private static final Pattern WITH_ADDRESS =
      Pattern.compile("(jdbc:\\w+:\\w+:)(?:([^/@:]+)/(\"[^\"]*\"|[^@]*))?@([^?@]+)(?:\\?(.*))?");

  /** In an address: a server and a service, or the two within a descriptor. */
  private static final Pattern SERVICE =
      Pattern.compile(
          "(?i)(?:(?:\\w+:)?//)?([^/(]+)[/:](.+)|\\(.*?HOST\\s*=\\s*([^)\\s]++).*?(?:SERVICE_NAME|SID)\\s*=\\s*([^)\\s]+).*");

  private static final Pattern SECRET =
      Pattern.compile(
          "(?i)(?:pass(?:w|phrase)|pwd|secret|token|(?:api|access|private)_?key)[\\w.]{0,40}\\s*=|pass\\s*=|(?<!:)@");

  private static final Pattern NAMED_SECRET =
      Pattern.compile("=projects/[^/]+(/locations/[^/]+)?/secrets/");

  /** A URL taken apart. What is {@code bare} goes to the driver as a URL. */
  record Parts(
      String bare,
      String server,
      String database,
      String user,
      String password,
      Map<String, String> properties) {
    /** With a user and a password among the properties in their own places. */
    private Parts withLoginApart() {
      Map<String, String> rest = new LinkedHashMap<>(properties);
      return new Parts(
          bare,
          server,
          database,
          requireNonNullElse(rest.remove("user"), user),
          requireNonNullElse(rest.remove("password"), password),
          rest);
    }
  }

  private JdbcUrl() {}

  static boolean isOne(String text) {
    return SCHEME.matcher(text).matches();
  }

  static boolean holdsSecret(String text) {
    return isOne(text) && SECRET.matcher(NAMED_SECRET.matcher(text).replaceAll("&")).find();
  }

  static Optional<String> schemeOf(String text) {
    return matching(SCHEME, text).map(url -> Ascii.toLowerCase(url.group(1)));
  }

  static ShardConfig shard(String url, Settings settings, Vault vault) {
    String scheme = schemeOf(url).orElseThrow();
    boolean opaque = settings.sourceType().equals(SourceSettings.ANY_DATABASE);
    Parts parts =
        opaque
            ? opaque(url, scheme)
            : parse(url)
                .orElseThrow(() ->
                    new PreflightException(
                        "sourceConfigURL must look like jdbc:mysql://HOST:PORT/DATABASE?NAME=VALUE, jdbc:oracle:thin:@//HOST:PORT/SERVICE or jdbc:sqlserver://HOST:PORT;databaseName=DATABASE, with the user and password in username and password."));
    if (!opaque && !scheme.equals(settings.sourceType())) {
      throw new PreflightException(
          "sourceConfigURL is a URL for %s, but sourceDbDialect is %s. Make them agree."
              .formatted(scheme, settings.sourceType()));
    }

    return new ShardConfig(
        "",
        parts.server,
        parts.database,
        settings.find(SourceSettings.NAMESPACE).orElse(""),
        Optional.of(parts.bare),
        vault.reveal(settings.find(SourceSettings.USERNAME).orElse(parts.user)),
        vault.reveal(settings.find(SourceSettings.PASSWORD).orElse(parts.password)),
        DriverProperties.revealed(parts.properties, vault));
  }

  /** Empty when it has none of the known forms. */
  static Optional<Parts> parse(String url) {
    return withPath(url)
        .or(() -> withSemicolons(url))
        .or(() -> withAddress(url))
        .map(Parts::withLoginApart);
  }

  private static Optional<Parts> withPath(String url) {
    return matching(WITH_PATH, url)
        .filter(parts -> !SECRET.matcher(parts.group(4) + "/" + parts.group(5)).find())
        .map(parts ->
            new Parts(
                parts.group(1) + parts.group(4) + "/" + parts.group(5),
                parts.group(4),
                decode(parts.group(5)),
                decode(parts.group(2)),
                decode(parts.group(3)),
                query(parts.group(6))));
  }

  private static Optional<Parts> withSemicolons(String url) {
    return matching(WITH_SEMICOLONS, url)
        .flatMap(parts -> {
          String rest = Strings.nullToEmpty(parts.group(3));
          Map<String, String> properties = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
          int end = 0;
          for (Matcher pair = PAIR.matcher(rest); pair.find(); end = pair.end()) {
            if (pair.group(1) != null) {
              properties.put(
                  pair.group(1),
                  pair.group(2) == null ? pair.group(3) : pair.group(2).replace("}}", "}"));
            }
          }
          String database = take(properties, "databaseName", "database");
          return end < rest.length()
                  || database.isEmpty()
                  || SECRET.matcher(parts.group(2) + ";" + database).find()
              ? Optional.empty()
              : Optional.of(
                  new Parts(
                      parts.group(1),
                      parts.group(2),
                      database,
                      take(properties, "user", "userName"),
                      take(properties, "password"),
                      properties));
        });
  }

  /** Removes a property under each of its names. Empty when it has no value. */
  private static String take(Map<String, String> properties, String... names) {
    return Stream.of(names)
        .map(properties::remove)
        .filter(Objects::nonNull)
        .reduce("", (earlier, later) -> later);
  }

  private static Optional<Parts> withAddress(String url) {
    return matching(WITH_ADDRESS, url)
        .filter(parts -> !SECRET.matcher(parts.group(4)).find())
        .map(parts -> {
          String address = parts.group(4);
          Optional<Matcher> service = matching(SERVICE, address);
          return new Parts(
              parts.group(1) + "@" + address,
              service
                  .map(found -> requireNonNullElse(found.group(1), found.group(3)))
                  .orElse(withoutProperties(address)),
              service.map(found -> requireNonNullElse(found.group(2), found.group(4))).orElse(""),
              Strings.nullToEmpty(parts.group(2)),
              CharMatcher.is('"').trimFrom(Strings.nullToEmpty(parts.group(3))),
              query(parts.group(5)));
        });
  }

  /** It goes to the driver whole. Messages show only what can be neither a property nor a login. */
  private static Parts opaque(String url, String scheme) {
    String rest = url.substring("jdbc::".length() + scheme.length());
    // An at sign may end a login or be part of a property's value.
    String shown =
        rest.contains("@") ? "" : CharMatcher.is('/').trimLeadingFrom(withoutProperties(rest));
    return new Parts(url, scheme, shown, "", "", Map.of());
  }

  private static String withoutProperties(String address) {
    return address.replaceFirst("(?s)([;?]|[:/,(]?[\\w.]+\\s*=).*", "");
  }

  private static Map<String, String> query(@Nullable String text) {
    return DriverProperties.ofQuery(Strings.nullToEmpty(text))
        .orElseThrow(() ->
            new PreflightException(
                "What follows the ? in a jdbc: URL must be name=value pairs, separated by &."));
  }

  private static Optional<Matcher> matching(Pattern form, String text) {
    if (text.length() > MAX_LENGTH) {
      throw new PreflightException("A URL or path may have at most " + MAX_LENGTH + " characters.");
    }
    return Optional.of(form.matcher(text)).filter(Matcher::matches);
  }
}
