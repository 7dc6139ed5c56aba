package dev.tideway.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.common.base.CharMatcher;
import dev.tideway.core.PreflightException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;

/** The text of a user's JSON or HOCON file, however an editor has saved it. */
final class HoconText {
  /** Strings and comments, in which anything goes, and what belongs to other languages. */
  private static final Pattern TOKEN =
      Pattern.compile(
          "\"{3}(?s:.*?)\"{3,}|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"?|(?:#|//).*+|(?<comment>/\\*)|(?<![^\\s\\[{,:=])(?<quote>['‘“„])",
          Pattern.UNIX_LINES);

  private HoconText() {}

  static String of(String path, byte[] bytes) {
    String text = decode(bytes).replaceAll("\\r\\n?", "\n");
    int damage = CharMatcher.anyOf("\uFFFD\0").indexIn(text);
    if (damage >= 0) {
      throw problem(path, text, damage, "this is not UTF-8 text. Save the file as UTF-8.");
    }
    for (Matcher token = TOKEN.matcher(text); token.find(); ) {
      if (token.group("comment") != null) {
        throw problem(path, text, token.start(), "a comment must start with # or //.");
      }
      // HOCON would take such quotes for part of the value.
      if (token.group("quote") != null) {
        throw problem(path, text, token.start(), "text must be in straight double quotes.");
      }
    }
    return text;
  }

  private static String decode(byte[] bytes) {
    try (BOMInputStream in =
        BOMInputStream.builder()
            .setByteArray(bytes)
            .setByteOrderMarks(ByteOrderMark.UTF_8, ByteOrderMark.UTF_16LE, ByteOrderMark.UTF_16BE)
            .get()) {
      String charset = requireNonNullElse(in.getBOMCharsetName(), UTF_8.name());
      return new String(in.readAllBytes(), Charset.forName(charset));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static PreflightException problem(String path, String text, int at, String cause) {
    int line = 1 + CharMatcher.is('\n').countIn(text.substring(0, at));
    return new PreflightException(path + ", line " + line + ": " + cause);
  }
}
