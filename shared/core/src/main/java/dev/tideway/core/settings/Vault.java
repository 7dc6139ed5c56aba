package dev.tideway.core.settings;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import com.google.common.base.Suppliers;
import java.time.Duration;
import java.util.Base64;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Turns references to secrets, and encrypted text, into plain text. */
public final class Vault {
  private static final Pattern SECRET_NAME =
      Pattern.compile(
          "(projects/[^/]+(?:/locations/[a-z0-9-]+)?/secrets/([\\w-]+))(?:/versions/([\\w-]+))?/?");

  /** The shortest ciphertext of Cloud KMS is longer than this, and few passwords or paths are. */
  private static final Pattern CIPHERTEXT = Pattern.compile("[A-Za-z0-9+/]{64,}+={0,2}");

  /** A rotated password is picked up after this long. */
  private static final Duration KEEP = Duration.ofMinutes(1);

  private final Secrets secrets;
  private final Optional<String> key;
  private final Map<String, Supplier<String>> revealed = new ConcurrentHashMap<>();

  public Vault(Secrets secrets, Settings settings) {
    this.secrets = secrets;
    this.key = settings.find(SourceSettings.KMS_KEY);
  }

  public static boolean isSecretName(String text) {
    return SECRET_NAME.matcher(text).matches();
  }

  /** The secret's own id, without its project or version. */
  public static String idOf(String secretName) {
    return SECRET_NAME.matcher(secretName).replaceFirst("$2");
  }

  /** The base64 command breaks its lines. */
  static boolean looksEncrypted(String text) {
    String joined = CharMatcher.whitespace().removeFrom(text);
    return joined.length() % 4 == 0 && CIPHERTEXT.matcher(joined).matches();
  }

  public byte[] read(String secretName) {
    return secrets.read(
        SECRET_NAME
            .matcher(secretName)
            .replaceFirst(name -> "$1/versions/" + (name.group(3) == null ? "latest" : "$3")));
  }

  /**
   * Text that is neither a secret's name nor encrypted stands for itself. Nothing is fetched before
   * it is needed.
   */
  public Supplier<String> reveal(String text) {
    if (isSecretName(text)) {
      return cached(text, () -> read(text));
    }
    return key.isPresent() && looksEncrypted(text)
        ? cached(text, () -> secrets.decrypt(key.get(), Base64.getMimeDecoder().decode(text)))
        : () -> text;
  }

  private Supplier<String> cached(String text, Supplier<byte[]> fetch) {
    // A secret that was made with echo ends in a line break, which is no part of it.
    return revealed.computeIfAbsent(
        text,
        _ ->
            Suppliers.memoizeWithExpiration(
                () -> new String(fetch.get(), UTF_8).replaceFirst("\\r?\\n\\z", ""), KEEP));
  }
}
