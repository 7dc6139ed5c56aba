package dev.tideway.gcp;

import java.util.Map;

/**
 * A message of the replay topic: a word that names the letters to try, or a notification from the
 * bucket.
 */
public record ReplayRequest(String text, Map<String, String> attributes) {
  static final ReplayRequest RETRY = new ReplayRequest("retry", Map.of());
}
