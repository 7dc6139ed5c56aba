package dev.tideway.sources.jdbc;

import static java.util.stream.Collectors.toSet;

import com.google.common.base.CharMatcher;
import com.google.common.collect.Lists;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Finds the tables that procedural SQL writes to, in any database's dialect. No parser reads them
 * all, so it goes by the words around each verb, and in doubt takes a name for a table.
 */
final class WrittenTables {
  private static final String PART = "(?:\"[^\"]++\"|`[^`]++`|\\[[^\\]]++\\]|[\\w$#@]++)";
  private static final String NAME = PART + "(?:\\.{1,2}" + PART + "){0,3}+";
  private static final String MODIFIERS =
      "(?:(?:into|from|table|only|ignore|quick|delayed|(?:low|high)_priority|top ?\\([^)]*\\)(?: percent)?) ){0,5}+";

  /** Quotes end with their line, as MySQL's catalog drops the escapes within them. */
  private static final Pattern PROSE =
      pattern(
          "'[^';\\n]*+'|('[^'\\n]*+')|--[^\\n]*+|(?m:^[ \\t]*+# [^\\n]*+)|(?s:/\\*(?!!).*?\\*/)");

  private static final Pattern DYNAMIC = pattern("\\b(?:exec|execute|prepare|sp_executesql)\\b");
  private static final Pattern STATEMENT =
      pattern(
          "(?<! duplicate key | no key | for )\\b(insert|replace|merge|update|delete|truncate) (?!(?:as|on|to) |\\()(?=%s([^;]{1,20000}+))"
              .formatted(MODIFIERS));
  private static final Pattern FIRST = pattern("^(" + NAME + ")");
  private static final Pattern LISTED = pattern("\\G(?:only )?(" + NAME + ")(?:\\.\\*)?(?: ?, ?)?");
  private static final Pattern INSERTS_MANY = pattern("(?:all|first) ");
  private static final Pattern INTO = pattern("\\binto (" + NAME + ")");
  private static final Pattern UPDATE = pattern("(.*?) set (.*?)(?: where | from |$)");
  private static final Pattern INNERMOST_PARENTHESES = pattern("\\([^()]*+\\)");
  private static final Pattern JOINED = pattern("(?:^|\\bjoin |, ?)(" + NAME + ")");
  private static final Pattern ASSIGNED = pattern("(?:^|, ?)(" + NAME + ") ?=");
  private static final Pattern ALIASED =
      pattern("(?:^|\\b(?:from|join|using) |, ?)(?=(%s) (?:as )?(%s))".formatted(NAME, PART));
  private static final Pattern PARTS = pattern(PART + "|(?<=\\.)(?=\\.)");

  /**
   * In lower case, and without quotes.
   *
   * @param schema empty where the code names none
   */
  record Name(String schema, String table) {}

  private WrittenTables() {}

  private static Pattern pattern(String regex) {
    return Pattern.compile(regex, Pattern.CASE_INSENSITIVE | Pattern.UNICODE_CHARACTER_CLASS);
  }

  static Set<Name> in(String code) {
    return STATEMENT
        .matcher(withoutProse(code))
        .results()
        .flatMap(found -> targets(found.group(1), found.group(2)))
        .collect(toSet());
  }

  static boolean runsText(String code) {
    return DYNAMIC.matcher(code).find();
  }

  /** Without comments and, unless it may run them, texts. On one line, in lower case. */
  static String withoutProse(String code) {
    boolean runsText = runsText(code);
    String bare =
        PROSE
            .matcher(code)
            .replaceAll(found ->
                found.group(1) != null || (runsText && found.group().startsWith("'")) ? "$0" : " ");
    return CharMatcher.whitespace().collapseFrom(bare, ' ').toLowerCase(Locale.ROOT);
  }

  private static Stream<Name> targets(String verb, String rest) {
    return switch (verb) {
      case "update" -> withTheirTables(updated(rest), rest);
      case "delete" -> withTheirTables(names(LISTED, rest), rest);
      case "truncate" -> names(LISTED, rest).stream();
      default -> names(INSERTS_MANY.matcher(rest).lookingAt() ? INTO : FIRST, rest).stream();
    };
  }

  /** Of joined tables, those whose columns are set, where each column says whose it is. */
  private static List<Name> updated(String rest) {
    Matcher clauses = UPDATE.matcher(withoutParentheses(rest));
    if (!clauses.lookingAt()) {
      return names(FIRST, rest);
    }
    List<Name> tables = names(JOINED, clauses.group(1));
    List<String> owners = Lists.transform(names(ASSIGNED, clauses.group(2)), Name::schema);
    return tables.size() == 1 || owners.isEmpty() || owners.contains("")
        ? tables
        : Lists.transform(owners, owner -> new Name("", owner));
  }

  private static String withoutParentheses(String text) {
    String shorter = INNERMOST_PARENTHESES.matcher(text).replaceAll("");
    return shorter.equals(text) ? text : withoutParentheses(shorter);
  }

  /** Without semicolons, a later statement may use an alias again. */
  private static Stream<Name> withTheirTables(List<Name> names, String rest) {
    Map<Name, Name> meanings = new HashMap<>();
    ALIASED
        .matcher(withoutParentheses(rest))
        .results()
        .forEach(found -> meanings.putIfAbsent(name(found.group(2)), name(found.group(1))));
    return names.stream().flatMap(name -> Stream.of(name, meanings.getOrDefault(name, name)));
  }

  private static List<Name> names(Pattern pattern, String text) {
    return pattern.matcher(text).results().map(found -> name(found.group(1))).toList();
  }

  private static Name name(String text) {
    List<String> parts =
        PARTS
            .matcher(text)
            .results()
            .map(part -> CharMatcher.anyOf("\"`[]").trimFrom(part.group()))
            .toList();
    return new Name(parts.size() > 1 ? parts.get(parts.size() - 2) : "", parts.getLast());
  }
}
