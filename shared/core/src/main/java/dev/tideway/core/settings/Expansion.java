package dev.tideway.core.settings;

import com.google.common.base.CharMatcher;
import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import com.google.common.collect.Multisets;
import com.google.common.collect.Sets;
import com.typesafe.config.ConfigException;
import com.typesafe.config.ConfigObject;
import com.typesafe.config.ConfigRenderOptions;
import com.typesafe.config.ConfigUtil;
import com.typesafe.config.ConfigValue;
import dev.tideway.core.PreflightException;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Bounds the work of a HOCON file's substitutions. Forty lines that each repeat the last one twice
 * would fill any memory, and the library cannot be stopped once it has begun.
 */
final class Expansion {
  private static final int MAX_CHARACTERS = 64 << 20;

  /** The library's time grows with the square of their number. */
  private static final int MAX_SUBSTITUTIONS = 10_000;

  /** The library recurses once for each, and copies the list. */
  private static final int MAX_APPENDS = 100;

  private static final String SUBSTITUTION = "\\$\\{\\??([^${}\\n]++)}";
  private static final Pattern WRITTEN = Pattern.compile(SUBSTITUTION);
  private static final Pattern RENDERED =
      Pattern.compile("\"(?:[^\"\\\\]++|\\\\.)*+\"|" + SUBSTITUTION);
  private static final Pattern APPEND = Pattern.compile("\\+=");
  private static final CharMatcher SPELLING = CharMatcher.whitespace().or(CharMatcher.is('"'));

  private final ConfigObject root;
  private final IdentityHashMap<ConfigValue, Double> sizes = new IdentityHashMap<>();
  private final Set<ConfigValue> begun = Sets.newIdentityHashSet();

  /** For each path that refers to its own earlier values, how often it does. */
  private final Multiset<String> loops = HashMultiset.create();

  private Expansion(ConfigObject root) {
    this.root = root;
  }

  /** For the unresolved {@code root} that {@code text} spells. */
  static void check(String path, ConfigObject root, String text) {
    if (APPEND.matcher(text).results().count() > MAX_APPENDS) {
      throw new PreflightException(
          path + " uses += more than " + MAX_APPENDS + " times. Write one list.");
    }
    if (WRITTEN.matcher(text).results().count() > MAX_SUBSTITUTIONS
        || estimate(root, text) > MAX_CHARACTERS) {
      throw new PreflightException(
          "%s has more than %d ${...}, or they could make it larger than the limit of %d characters. Write the values out."
              .formatted(path, MAX_SUBSTITUTIONS, MAX_CHARACTERS));
    }
  }

  private static double estimate(ConfigObject root, String text) {
    Expansion expansion = new Expansion(root);
    double size = expansion.sizeOf(root);
    // Each use of an earlier value may double it. That of += does not, and is not in the text.
    Multiset<String> written =
        WRITTEN
            .matcher(text)
            .results()
            .map(use -> SPELLING.removeFrom(use.group(1)))
            .collect(Collectors.toCollection(HashMultiset::create));
    return Math.scalb(size, Multisets.intersection(expansion.loops, written).size());
  }

  private double sizeOf(ConfigValue value) {
    begun.add(value);
    String rendered = value.render(ConfigRenderOptions.concise());
    double size = rendered.length();
    for (Matcher token = RENDERED.matcher(rendered); token.find(); ) {
      if (token.group(1) != null) {
        size += sizeAt(token.group(1));
      }
    }
    sizes.put(value, size);
    return size;
  }

  private double sizeAt(String path) {
    ConfigValue value = find(path);
    if (value == null || sizes.containsKey(value)) {
      return sizes.getOrDefault(value, 0.0);
    }
    if (begun.contains(value)) {
      loops.add(SPELLING.removeFrom(path));
      return 0;
    }
    return sizeOf(value);
  }

  /** The value at a path, or the unresolved one that will hold it. */
  private @Nullable ConfigValue find(String path) {
    ConfigValue value = root;
    try {
      for (String name : ConfigUtil.splitPath(path)) {
        value = value instanceof ConfigObject object ? object.get(name) : value;
      }
      return value;
    } catch (ConfigException.NotResolved e) {
      return value;
    }
  }
}
