package dev.tideway.core.settings;

import com.typesafe.config.Config;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigFactory;
import com.typesafe.config.ConfigIncludeContext;
import com.typesafe.config.ConfigIncluder;
import com.typesafe.config.ConfigIncluderClasspath;
import com.typesafe.config.ConfigIncluderFile;
import com.typesafe.config.ConfigIncluderURL;
import com.typesafe.config.ConfigList;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigOrigin;
import com.typesafe.config.ConfigParseOptions;
import com.typesafe.config.ConfigValue;
import com.typesafe.config.ConfigValueType;
import dev.tideway.core.PreflightException;
import dev.tideway.core.store.FileStore;
import java.io.File;
import java.net.URL;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads a user's JSON or HOCON file. Its errors never quote the text, which may hold passwords. */
public final class HoconFile {
  private static final int MAX_BYTES = 4 << 20;

  private static final int MAX_DEPTH = 100;
  private static final Pattern BARE_LIST = Pattern.compile("(?:[\\s\\uFEFF]++|(?:#|//).*+)*+\\[");

  private HoconFile() {}

  public static ConfigObject read(FileStore files, String path) {
    return parse(files, path, text -> text);
  }

  /** A file that is one list reads as an object with that list as its {@code member}. */
  public static ConfigObject readWithBareList(FileStore files, String path, String member) {
    return parse(
        files, path, text -> BARE_LIST.matcher(text).lookingAt() ? member + ": " + text : text);
  }

  private static ConfigObject parse(FileStore files, String path, UnaryOperator<String> wrap) {
    if (JdbcUrl.isOne(path)) {
      throw new PreflightException(
          "A file is needed here, not a jdbc: URL. Check sourceConfigURL and sourceDbDialect.");
    }
    String text = wrap.apply(HoconText.of(path, files.require(path, MAX_BYTES)));
    try {
      var options =
          ConfigParseOptions.defaults()
              .setOriginDescription(path)
              .setIncluder(new NoIncludes(path));
      Config parsed = ConfigFactory.parseString(text, options);
      if (!parsed.isResolved()) {
        Expansion.check(path, parsed.root(), text);
      }
      ConfigObject root = parsed.resolve().root();
      check(path, root, 0);
      return root;
    } catch (ConfigException e) {
      throw new PreflightException(place(path, e.origin()) + ": " + cause(e));
    } catch (StackOverflowError e) {
      // The library recurses with no limit of its own.
      throw tooDeep(path);
    }
  }

  /** Refuses deep nesting, and names that would be one name without their letter case. */
  private static void check(String path, ConfigValue value, int depth) {
    if (depth > MAX_DEPTH) {
      throw tooDeep(place(path, value.origin()));
    }
    if (value instanceof ConfigList items) {
      items.forEach(item -> check(path, item, depth + 1));
    } else if (value instanceof ConfigObject object) {
      Map<String, ConfigValue> folded = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
      object.forEach((name, member) -> {
        check(path, member, depth + 1);
        ConfigValue other = folded.put(name, member);
        if (other != null && !other.equals(member)) {
          throw new PreflightException(
              "%s: %s is also given in other letter case, on line %d. Spell them alike, or keep one."
                  .formatted(place(path, member.origin()), name, other.origin().lineNumber()));
        }
      });
    }
  }

  private static PreflightException tooDeep(String place) {
    return new PreflightException(
        "%s: it nests braces, brackets or ${...} more than %d deep.".formatted(place, MAX_DEPTH));
  }

  private static String cause(ConfigException e) {
    if (e instanceof ConfigException.UnresolvedSubstitution) {
      return "a ${...} names neither a key of this file nor an environment variable. Define it, or put the value in double quotes.";
    }
    if (e instanceof ConfigException.WrongType) {
      return "expected an object in braces.";
    }
    return String.valueOf(e.getMessage())
            .toLowerCase(Locale.ROOT)
            .matches("(?s).*end of (file|input but).*")
        ? "malformed JSON or HOCON: the file ends before a brace, bracket or quote is closed."
        : "malformed JSON or HOCON. Check the quotes, commas, colons and braces there.";
  }

  public static String place(String path, @Nullable ConfigOrigin origin) {
    return origin == null || origin.lineNumber() < 0
        ? path
        : path + ", line " + origin.lineNumber();
  }

  /** A member of an object, in any letter case. */
  public static Optional<ConfigValue> member(ConfigObject object, String name) {
    return Optional.ofNullable(object.get(name))
        .or(() ->
            object.keySet().stream().filter(name::equalsIgnoreCase).findFirst().map(object::get));
  }

  /** A member's single value, as {@link #text} reads it; empty when there is none. */
  public static String textOf(String path, ConfigObject object, String name) {
    return member(object, name).map(value -> text(path, name, value)).orElse("");
  }

  /** A single value as it was written, so that 007 stays 007; null reads as empty. */
  public static String text(String path, String name, ConfigValue value) {
    ConfigValueType type = value.valueType();
    if (type == ConfigValueType.OBJECT || type == ConfigValueType.LIST) {
      throw new PreflightException(
          place(path, value.origin())
              + ": "
              + name
              + " must be a single value, not a list or an object.");
    }
    return type == ConfigValueType.NULL ? "" : value.atKey("value").getString("value");
  }

  /** An include could make a function read any file or URL. */
  private record NoIncludes(String path)
      implements ConfigIncluder, ConfigIncluderFile, ConfigIncluderURL, ConfigIncluderClasspath {
    @Override
    public ConfigIncluder withFallback(ConfigIncluder fallback) {
      return this;
    }

    @Override
    public ConfigObject include(ConfigIncludeContext context, String what) {
      throw new PreflightException(
          path
              + " uses include, which Tideway does not follow. Put the included text in the file.");
    }

    @Override
    public ConfigObject includeFile(ConfigIncludeContext context, File what) {
      return include(context, "");
    }

    @Override
    public ConfigObject includeURL(ConfigIncludeContext context, URL what) {
      return include(context, "");
    }

    @Override
    public ConfigObject includeResources(ConfigIncludeContext context, String what) {
      return include(context, "");
    }
  }
}
