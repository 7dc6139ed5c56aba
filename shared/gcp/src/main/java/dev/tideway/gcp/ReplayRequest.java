package dev.tideway.gcp;

import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A message of the replay topic: a word that names the letters to try, or a notification from the
 * bucket.
 */
public record ReplayRequest(String text, Map<String, String> attributes) {
  static final ReplayRequest RETRY = new ReplayRequest("retry", Map.of());

  /** Above the longest name of a bucket and that of an object together. */
  private static final int MAX_PATH_LENGTH = 2048;

  /** A folder, a file that the template is still writing, or a way out of the directory. */
  private static final Pattern NO_LETTERS = Pattern.compile("/\\z|\\.temp|/\\.\\.?(/|\\z)");

  public boolean isNotification() {
    return attributes.containsKey("eventType");
  }

  /** The file whose arrival a notification tells of, if that lies within the directory. */
  public Optional<String> newFileIn(String directory) {
    String path = "gs://" + attributes.get("bucketId") + "/" + attributes.get("objectId");
    // A replay writes back the letters that still wait, which must not start the next one.
    boolean arrived =
        "OBJECT_FINALIZE".equals(attributes.get("eventType"))
            && !attributes.containsKey("overwroteGeneration");
    return Optional.of(path)
        .filter(
            _ -> arrived && path.length() <= MAX_PATH_LENGTH && path.startsWith(directory + "/"))
        .filter(_ -> !NO_LETTERS.matcher(path.substring(directory.length())).find());
  }
}
