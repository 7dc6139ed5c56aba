package dev.tideway.core;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.hash.Hashing;
import java.net.URLEncoder;
import java.util.List;
import java.util.UUID;

/** Names made from users' text that are safe in a path, a topic or a task id. */
public final class Names {
  private static final CharMatcher PLAIN =
      CharMatcher.inRange('a', 'z')
          .or(CharMatcher.inRange('A', 'Z'))
          .or(CharMatcher.inRange('0', '9'))
          .or(CharMatcher.is('_'));

  private static final int MAX_FOLDER_LENGTH = 200;

  private Names() {}

  /** Sixteen hex digits that differ whenever the parts do. */
  public static String fingerprint(List<String> parts) {
    var hasher = Hashing.sha256().newHasher();
    parts.forEach(part -> hasher.putInt(part.length()).putString(part, UTF_8));
    return hasher.hash().toString().substring(0, 16);
  }

  /** Readable where the text allows, and distinct for distinct texts, even without letter case. */
  public static String slug(String text) {
    String readable = Ascii.truncate(PLAIN.retainFrom(text), 32, "");
    return readable + "_" + fingerprint(List.of(text)).substring(0, 12);
  }

  public static String random() {
    return fingerprint(List.of(UUID.randomUUID().toString()));
  }

  /** Whether {@link #random} could have made it. */
  public static boolean isRandom(String name) {
    return name.matches("[0-9a-f]{16}");
  }

  /** The text as one folder's name: itself where that is safe, and percent-encoded where not. */
  public static String folder(String text) {
    String encoded =
        URLEncoder.encode(text, UTF_8)
            .replace("+", "%20")
            .replace("*", "%2A")
            .replaceFirst("^\\.", "%2E");
    return encoded.length() <= MAX_FOLDER_LENGTH ? encoded : slug(text);
  }
}
