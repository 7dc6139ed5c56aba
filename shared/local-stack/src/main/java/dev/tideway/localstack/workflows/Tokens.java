package dev.tideway.localstack.workflows;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** An expression's text, cut into tokens. A dotted name such as {@code a.b.c} is one token. */
final class Tokens {
  static final String NAME = "[A-Za-z_][A-Za-z0-9_]*";
  private static final Pattern TOKEN =
      Pattern.compile(
          "\\s*(\"(?:[^\"\\\\]|\\\\.)*\"|\\d+(?:\\.\\d+)?(?:[eE][+-]?\\d+)?|"
              + NAME
              + "(?:\\."
              + NAME
              + ")*|//|[=!<>]=|[-+*/%<>()\\[\\],.])\\s*");

  private final Deque<String> remaining = new ArrayDeque<>();
  private final String text;
  private final Scope scope;

  Tokens(String text, Scope scope) {
    this.text = text;
    this.scope = scope;
    Matcher matcher = TOKEN.matcher(text);
    for (int at = 0; at < text.length(); at = matcher.end()) {
      require(matcher.region(at, text.length()).lookingAt(), "cannot read " + text.substring(at));
      String token = matcher.group(1);
      remaining.add(token.matches("AND|OR|NOT") ? token.toLowerCase(Locale.ROOT) : token);
    }
  }

  /** Empty at the end. */
  String peek() {
    return remaining.isEmpty() ? "" : remaining.getFirst();
  }

  String take() {
    require(!remaining.isEmpty(), "unexpected end");
    return remaining.removeFirst();
  }

  boolean skip(String token) {
    return peek().equals(token) && remaining.remove(token);
  }

  void expect(String token) {
    require(skip(token), "expected " + token);
  }

  void require(boolean condition, String complaint) {
    if (!condition) {
      throw refusal(complaint);
    }
  }

  RuntimeException refusal(String complaint) {
    return scope.refusal(complaint + " in ${" + text + "}");
  }
}
